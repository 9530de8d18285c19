# One page for the whole study.


rule report:
    """Verdicts, figures with their captions, and settings, in a file that opens offline."""
    input:
        cohort_file,
        each_animal(rules.describe.output),
        after_cohort([file for part in study.parts for file in paths.products(part)]),
        settings_of("report"),
    output:
        paths.report,
    log:
        paths.log("report"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "step report.report 2>&1 | tee {log:q}"
