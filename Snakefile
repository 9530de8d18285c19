# From trial tables to fits, figures and a report: see docs/workflow.md.


include: "workflow/rules/common.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/cohort.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/validation.smk"
include: "workflow/rules/report.smk"


rule all:
    """The report, and all that it shows."""
    default_target: True
    input:
        paths.report,


rule fits:
    """Each animal's fit, tables and figures, and nothing about the population."""
    input:
        each_animal(rules.describe.output),
