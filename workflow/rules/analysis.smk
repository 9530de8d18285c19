# From the fits to findings.


rule figures:
    """Figures 1 and 2: the example animal, and one of its sessions."""
    input:
        example_fit,
        if_outdated("figures"),
    output:
        paths.outputs("figures"),
    log:
        paths.log("figures"),
    resources:
        **needs(chains=CHAINS),
    run:
        job(log, analyses.example)


rule population:
    """Figure 3, learning stages, groups and conditions."""
    input:
        each_animal(POSTERIOR),
        if_outdated("population"),
    output:
        paths.outputs("population"),
    log:
        paths.log("population"),
    resources:
        **needs(chains=CHAINS),
    run:
        job(log, analyses.population)


rule export:
    """An animal's state probabilities under the user's own keys, as predictors of neural data."""
    input:
        POSTERIOR,
        if_outdated("export"),
    output:
        paths.outputs("export"),
    log:
        paths.log("export", "{animal}"),
    resources:
        **needs(chains=CHAINS),
    run:
        job(log, fits.export, wildcards.animal)


rule neural:
    """The exports, and the test of `neural.signals` against the states."""
    input:
        each_animal([POSTERIOR, *rules.export.output]),
        if_outdated("neural"),
    output:
        paths.outputs("neural"),
    log:
        paths.log("neural"),
    resources:
        **needs(1000, CHAINS),
    run:
        job(log, analyses.neural)
