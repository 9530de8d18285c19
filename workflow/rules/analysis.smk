"""From the fits to findings."""


rule figures:
    """Figures 1 and 2: the example animal, and one of its sessions."""
    input:
        example_fit,
    output:
        paths.products("figures"),
    log:
        paths.log("figures"),
    conda:
        ENVIRONMENT
    resources:
        **needs(chains=CHAINS),
    params:
        pick("figures", "analysis.easy_strength", "analysis.in_use_share"),
    shell:
        "step findings.example &> {log:q}"


rule population:
    """Figure 3, learning stages and groups; again without the animals that have not converged."""
    input:
        ROSTER,
        each_animal(POSTERIOR),
    output:
        paths.products("population"),
    log:
        paths.log("population"),
    conda:
        ENVIRONMENT
    resources:
        **needs(chains=CHAINS),
    params:
        pick("seed", "analysis"),
        SUBJECTS_TABLE,
    shell:
        "step findings.population &> {log:q}"


rule export:
    """An animal's state probabilities under the user's own keys, as predictors of neural data."""
    input:
        POSTERIOR,
    output:
        [paths.export("{animal}") / name for name in ("states.csv", "states_filtered.csv")],
    log:
        paths.log("export", "{animal}"),
    conda:
        ENVIRONMENT
    resources:
        **needs(chains=CHAINS),
    params:
        pick("neural.filter_draws"),
    shell:
        "step animals.export {wildcards.animal:q} &> {log:q}"


rule neural:
    """The exports, and the test of `neural.signals` against the states."""
    input:
        ROSTER,
        each_animal([POSTERIOR, *rules.export.output]),
    output:
        paths.products("neural"),
    log:
        paths.log("neural"),
    conda:
        ENVIRONMENT
    resources:
        **needs(settings.neural.surrogates, CHAINS),
    params:
        settings.neural.model_dump(exclude={"signals"}),
        SIGNALS_TABLE,
    shell:
        "step findings.neural &> {log:q}"
