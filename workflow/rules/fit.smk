# Each animal's chains, its fit, and the tables and figures of that fit.

FIRST_SWEEPS = settings.sampler.sweeps or settings.sampler.first_sweeps
LATER_SWEEPS = 0 if settings.sampler.sweeps else settings.sampler.max_sweeps


rule chain:
    """One chain, up to the first verdict. Its checkpoint is no output, so a failure keeps it."""
    input:
        await_cohort,
    output:
        temp(touch(ROWS / "chain{chain}.started")),
    log:
        paths.log("chain", "{animal}", "{chain}"),
    resources:
        **needs(FIRST_SWEEPS, chains=1),
    run:
        job(log, fits.chain, wildcards.animal, int(wildcards.chain))


rule fit:
    """Extend an animal's chains together until they converge, and save the fit."""
    input:
        [ROWS / f"chain{chain}.started" for chain in range(CHAINS)],
        if_outdated("fit"),
    output:
        # Snakemake must not delete these first: if the draws are still right, they are reused.
        [update(path) for path in paths.outputs("fit")],
    log:
        paths.log("fit", "{animal}"),
    threads: CHAINS if LATER_SWEEPS else 1
    resources:
        **needs(CHAINS * LATER_SWEEPS, CHAINS),
    run:
        job(log, fits.fit, wildcards.animal, threads)


rule describe:
    """An animal's states, figures and predictive checks, from its saved draws."""
    input:
        POSTERIOR,
        if_outdated("describe"),
    output:
        paths.outputs("description"),
        paths.outputs("checks"),
    log:
        paths.log("describe", "{animal}"),
    resources:
        **needs(chains=CHAINS),
    run:
        job(log, fits.describe, wildcards.animal)
