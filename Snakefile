# From trial tables to fits, figures and a report: see docs/guides/study.md.


include: "workflow/rules/common.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/jobs.smk"


rule all:
    """The report, and all that it shows."""
    default_target: True
    input:
        paths.report,


rule fits:
    """Each animal's fit, tables and figures, and nothing about the population."""
    input:
        all_of("describe", "checks"),
