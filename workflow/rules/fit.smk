# Each animal's chains, its fit, and the tables and figures of that fit.

CHAINS = settings.sampler.chains
FIRST_SWEEPS = settings.sampler.sweeps or settings.sampler.first_sweeps
LATER_SWEEPS = 0 if settings.sampler.sweeps else settings.sampler.max_sweeps


rule chain:
    """The first stretch of one chain. Its checkpoint is no output, so a failure keeps it."""
    input:
        cohort_file,
        settings_of("chain"),
    output:
        temp(touch(SCRATCH / "chain{chain}.started")),
    log:
        paths.log("chain", "{animal}", "{chain}"),
    conda:
        ENVIRONMENT
    resources:
        **needs(FIRST_SWEEPS, chains=1),
    shell:
        "step fits.chain {wildcards.animal:q} {wildcards.chain} &> {log:q}"


rule fit:
    """Extend an animal's chains together until they converge, and save the fit."""
    input:
        cohort_file,
        [SCRATCH / f"chain{chain}.started" for chain in range(CHAINS)],
        settings_of("fit"),
    output:
        # Snakemake must not delete these first: if the draws are still right, they are reused.
        [update(FIT_FOLDER / name) for name in POSTERIOR_FILES],
    log:
        paths.log("fit", "{animal}"),
    conda:
        ENVIRONMENT
    threads: CHAINS if LATER_SWEEPS else 1
    resources:
        **needs(CHAINS * LATER_SWEEPS, CHAINS),
    shell:
        "step fits.fit {wildcards.animal:q} {threads} &> {log:q}"


rule describe:
    """An animal's states, figures and predictive checks, from its saved draws."""
    input:
        POSTERIOR,
        settings_of("describe"),
    output:
        DESCRIPTION,
        multiext(str(paths.checks("{animal}") / "checks"), ".csv", ".png"),
    log:
        paths.log("describe", "{animal}"),
    conda:
        ENVIRONMENT
    resources:
        **needs(chains=CHAINS),
    shell:
        "step animals.describe {wildcards.animal:q} &> {log:q}"
