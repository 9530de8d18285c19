# One page for the whole study.


rule report:
    """Verdicts, figures with their captions, and settings, in a file that opens offline."""
    input:
        cohort_file,
        each_animal(rules.describe.output),
        [file for part in study.parts for file in getattr(rules, part).output],
        settings_of("report"),
    output:
        paths.report,
        paths.record("."),
    log:
        paths.log("report"),
    conda:
        ENVIRONMENT
    resources:
        **needs(),
    shell:
        "step report.report &> {log:q}"
