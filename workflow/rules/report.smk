# One page for the whole study.


rule report:
    """Verdicts, figures with their captions, and settings, in a file that opens offline."""
    input:
        each_animal(rules.describe.output),
        [paths.outputs(part) for part in study.parts],
        if_outdated("report"),
    output:
        paths.outputs("report"),
    log:
        paths.log("report"),
    localrule: True
    run:
        job(log, write_report)
