# Which settings each step depends on.
#
# They reach Snakemake as files named by their hash, and not as `params`, whose record lies outside
# the results: so a folder that is copied, or has lost .snakemake, still knows what is stale.

SHOWN = ("figures", "analysis.easy_strength", "analysis.in_use_share")
BLIND = (
    "seed",
    "model",
    *(f"sampler.{key}" for key in ("chains", "warmup", "max_rhat", "min_ess")),
)
RECOVERED = [f"validation.recovery.{key}" for key in ("sessions", "trials", "sweeps")]
DEPENDS = {
    "download": [
        pick("data.subjects"),
        settings.data.ibl.model_dump(mode="json", exclude={"cache", "timeout", "retries"}),
    ],
    "chain": pick(*FIT),
    "fit": pick(*FIT, "diagnostics"),
    "describe": pick(*SHOWN, "validation.predictive"),
    "population": [pick("seed", "analysis"), SUBJECTS_TABLE],
    "export": pick("neural.filter_draws"),
    "neural": [pick("neural"), SIGNALS_TABLE],
    "score": pick("seed", "regressors", "model", "sampler.warmup", "validation.crossval"),
    "recover": pick(*BLIND, *RECOVERED),
    "recovery": pick("validation.recovery"),
    "planning": pick(*BLIND, "validation.planning"),
    "report": pick(*type(settings).model_fields),
}


rule note_settings:
    """Replace a step's stamp."""
    output:
        touch(paths.settings_stamp("{step}", "{key}")),
    log:
        paths.log("settings", "{step}-{key}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        others=lambda wildcards: paths.settings_stamp(wildcards.step, ""),
    shell:
        "rm -f {params.others:q}* 2> {log:q}"


# Snakemake makes a missing input only for a job that has to run anyway, so it would take any target
# that exists for current. profiles/default therefore makes this rule a target of every run.
rule notice_changes:
    """Read the input and note the settings, if they have changed."""
    input:
        settings_of(*DEPENDS),
        paths.cohort_stamp(COHORT_KEY) if COHORT_KEY else [],
