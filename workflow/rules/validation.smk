# How far the model can be trusted: predictive checks, cross-validation, recovery and planning.

CROSSVAL, RECOVERY, PLANNING = (
    settings.validation.crossval,
    settings.validation.recovery,
    settings.validation.planning,
)
CROSSVAL_SWEEPS = CROSSVAL.folds * CROSSVAL.chains * CROSSVAL.sweeps
RECOVERY_FILES = ("recovery_scores.csv", "recovery_segments.csv")


rule predictive:
    """The sessions that the model does not describe, over all animals."""
    input:
        cohort_file,
        each_animal(paths.checks("{animal}") / "checks.csv"),
    output:
        paths.products("predictive"),
    log:
        paths.log("predictive"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "step checks.predictive &> {log:q}"


rule score:
    """An animal's held-out scores: of the model and its baselines, or of its ablations."""
    input:
        cohort_file,
        settings_of("score"),
    output:
        SCRATCH / "{part,crossval|ablations}.csv",
    log:
        paths.log("{part}", "{animal}"),
    conda:
        ENVIRONMENT
    resources:
        **needs(6 * CROSSVAL_SWEEPS, CROSSVAL.chains),
    shell:
        "step checks.score {wildcards.part} {wildcards.animal:q} {threads} &> {log:q}"


rule crossval:
    """Held-out scores of the model against PsyTrack and logistic regressions."""
    input:
        cohort_file,
        each_animal(SCRATCH / "crossval.csv"),
    output:
        paths.products("crossval"),
    log:
        paths.log("crossval"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "step checks.compare_models crossval &> {log:q}"


rule ablations:
    """Held-out scores of the model with one part changed at a time."""
    input:
        cohort_file,
        each_animal(SCRATCH / "ablations.csv"),
    output:
        paths.products("ablations"),
    log:
        paths.log("ablations"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "step checks.compare_models ablations &> {log:q}"


rule recover_case:
    """Fit a simulated animal whose states are known."""
    input:
        settings_of("recover"),
    output:
        [paths.case("{case}") / name for name in RECOVERY_FILES],
    log:
        paths.log("recover_case", "{case}"),
    conda:
        ENVIRONMENT
    resources:
        **needs(CHAINS * RECOVERY.sweeps, CHAINS, RECOVERY.sessions * RECOVERY.trials),
    shell:
        "step checks.recover_case {wildcards.case} {threads} &> {log:q}"


rule recover_replay:
    """Play an animal's fit again on its own stimuli, and fit that."""
    input:
        POSTERIOR,
        settings_of("recover"),
    output:
        [SCRATCH / name for name in RECOVERY_FILES],
    log:
        paths.log("recover_replay", "{animal}"),
    conda:
        ENVIRONMENT
    resources:
        **needs(CHAINS * RECOVERY.sweeps, 2 * CHAINS),
    shell:
        "step checks.recover_replay {wildcards.animal:q} {threads} &> {log:q}"


rule recovery:
    """How well known states come back."""
    input:
        cohort_file,
        after_cohort(expand(rules.recover_case.output, case=RECOVERY.names)),
        each_animal(rules.recover_replay.output if RECOVERY.replay else []),
        settings_of("recovery"),
    output:
        paths.products("recovery"),
    log:
        paths.log("recovery"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "step checks.recovery &> {log:q}"


rule planning:
    """The size of change that a planned design could detect. It needs no data."""
    input:
        settings_of("planning"),
    output:
        paths.products("planning"),
    log:
        paths.log("planning"),
    conda:
        ENVIRONMENT
    threads: CHAINS
    resources:
        **needs(
            CHAINS * PLANNING.sweeps * PLANNING.replicates * (len(PLANNING.sizes) + 1),
            CHAINS,
            PLANNING.sessions * PLANNING.trials,
        ),
    shell:
        "step checks.planning {threads} &> {log:q}"
