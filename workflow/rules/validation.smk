# How far the model can be trusted: predictive checks, cross-validation, sensitivity to the priors,
# recovery and planning.

from ioihsmm.study import sensitivity

CROSSVAL, RECOVERY, PLANNING = (
    settings.validation.crossval,
    settings.validation.recovery,
    settings.validation.planning,
)
CROSSVAL_SWEEPS = CROSSVAL.folds * CROSSVAL.chains * CROSSVAL.sweeps
SCORED = max(6, len(CROSSVAL.names))  # models: the ablations are six
SENSITIVITY = settings.validation.sensitivity
REFIT_SWEEPS = (len(SENSITIVITY.standard) + len(SENSITIVITY.priors)) * (
    settings.sampler.sweeps or SENSITIVITY.max_sweeps
)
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
    """An animal's held-out scores: of the model, its variants and rivals, or of its ablations."""
    input:
        if_outdated("score_{part}"),
    output:
        ROWS / "{part,crossval|ablations}.csv",
    log:
        paths.log("{part}", "{animal}"),
    resources:
        **needs(SCORED * CROSSVAL_SWEEPS, CROSSVAL.chains),
    run:
        job(log, validation.score, wildcards.part, wildcards.animal, threads)


rule crossval:
    """Held-out scores of the model against its variants and rivals."""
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


rule refit:
    """Fit an animal under the other priors, and compare its findings."""
    input:
        POSTERIOR,
        if_outdated("refit"),
    output:
        ROWS / "sensitivity.csv",
    log:
        paths.log("refit", "{animal}"),
    threads: CHAINS
    resources:
        **needs(CHAINS * REFIT_SWEEPS, 2 * CHAINS),
    run:
        job(log, sensitivity.refit, wildcards.animal, threads)


rule sensitivity:
    """Which findings hold under other priors."""
    input:
        each_animal(rules.refit.output),
        if_outdated("sensitivity"),
    output:
        paths.outputs("sensitivity"),
    log:
        paths.log("sensitivity"),
    resources:
        **needs(REFIT_SWEEPS // 10, CHAINS),
    run:
        job(log, sensitivity.sensitivity)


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
