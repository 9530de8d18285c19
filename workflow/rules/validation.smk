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
        each_animal(paths.checks("{animal}") / "checks.csv"),
        if_outdated("predictive"),
    output:
        paths.outputs("predictive"),
    log:
        paths.log("predictive"),
    localrule: True
    run:
        job(log, validation.predictive)


rule score:
    """An animal's held-out scores: of the model and its baselines, or of its ablations."""
    input:
        if_outdated("score_{part}"),
    output:
        ROWS / "{part,crossval|ablations}.csv",
    log:
        paths.log("{part}", "{animal}"),
    resources:
        **needs(6 * CROSSVAL_SWEEPS, CROSSVAL.chains),
    run:
        job(log, validation.score, wildcards.part, wildcards.animal, threads)


rule crossval:
    """Held-out scores of the model against PsyTrack and logistic regressions."""
    input:
        each_animal(ROWS / "crossval.csv"),
        if_outdated("crossval"),
    output:
        paths.outputs("crossval"),
    log:
        paths.log("crossval"),
    localrule: True
    run:
        job(log, validation.compare_models, "crossval")


rule ablations:
    """Held-out scores of the model with one part changed at a time."""
    input:
        each_animal(ROWS / "ablations.csv"),
        if_outdated("ablations"),
    output:
        paths.outputs("ablations"),
    log:
        paths.log("ablations"),
    localrule: True
    run:
        job(log, validation.compare_models, "ablations")


rule recover_case:
    """Fit a simulated animal whose states are known."""
    input:
        if_outdated("recover_case"),
    output:
        [paths.case("{case}") / name for name in RECOVERY_FILES],
    log:
        paths.log("recover_case", "{case}"),
    resources:
        **needs(CHAINS * RECOVERY.sweeps, CHAINS, RECOVERY.sessions * RECOVERY.trials),
    run:
        job(log, validation.recover_case, wildcards.case, threads)


rule recover_replay:
    """Play an animal's fit again on its own stimuli, and fit that."""
    input:
        POSTERIOR,
        if_outdated("recover_replay"),
    output:
        [ROWS / name for name in RECOVERY_FILES],
    log:
        paths.log("recover_replay", "{animal}"),
    resources:
        **needs(CHAINS * RECOVERY.sweeps, 2 * CHAINS),
    run:
        job(log, validation.recover_replay, wildcards.animal, threads)


rule recovery:
    """How well known states come back."""
    input:
        expand(rules.recover_case.output, case=RECOVERY.names),
        each_animal(rules.recover_replay.output if RECOVERY.replay else []),
        if_outdated("recovery"),
    output:
        paths.outputs("recovery"),
    log:
        paths.log("recovery"),
    localrule: True
    run:
        job(log, validation.recovery)


rule planning:
    """The size of change that a planned design could detect. It needs no data."""
    input:
        if_outdated("planning"),
    output:
        paths.outputs("planning"),
    log:
        paths.log("planning"),
    threads: CHAINS
    resources:
        **needs(
            CHAINS * PLANNING.sweeps * PLANNING.replicates * (len(PLANNING.sizes) + 1),
            CHAINS,
            PLANNING.sessions * PLANNING.trials,
        ),
    run:
        job(log, validation.planning, threads)
