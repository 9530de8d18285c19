# From the fits to findings.


rule figures:
    """Figures 1 and 2: the example animal, and one of its sessions."""
    input:
        example_fit,
        settings_of("describe"),
    output:
        paths.products("figures"),
    log:
        paths.log("figures"),
    conda:
        ENVIRONMENT
    resources:
        **needs(chains=CHAINS),
    shell:
        "step findings.example &> {log:q}"


rule population:
    """Figure 3, learning stages and groups; again without the animals that have not converged."""
    input:
        cohort_file,
        each_animal(POSTERIOR),
        settings_of("population"),
    output:
        paths.products("population"),
    log:
        paths.log("population"),
    conda:
        ENVIRONMENT
    resources:
        **needs(chains=CHAINS),
    shell:
        "step findings.population &> {log:q}"


rule export:
    """An animal's state probabilities under the user's own keys, as predictors of neural data."""
    input:
        POSTERIOR,
        settings_of("export"),
    output:
        [paths.export("{animal}") / name for name in ("states.csv", "states_filtered.csv")],
    log:
        paths.log("export", "{animal}"),
    conda:
        ENVIRONMENT
    resources:
        **needs(chains=CHAINS),
    shell:
        "step animals.export {wildcards.animal:q} &> {log:q}"


rule neural:
    """The exports, and the test of `neural.signals` against the states."""
    input:
        cohort_file,
        each_animal([POSTERIOR, *rules.export.output]),
        settings_of("neural"),
    output:
        paths.products("neural"),
    log:
        paths.log("neural"),
    conda:
        ENVIRONMENT
    resources:
        **needs(settings.neural.surrogates, CHAINS),
    shell:
        "step findings.neural &> {log:q}"
