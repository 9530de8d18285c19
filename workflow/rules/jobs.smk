# The first two jobs are local, so that nodes need no network. The others follow from their records
# in ioihsmm/store/kinds.py.

STARTED = paths.work / "animals" / "{animal}" / "chain{chain}.started"


rule download:
    """Fetch IBL's mice through ONE."""
    input:
        lambda wildcards: unless_current("download"),
    output:
        [update(path) for path in paths.outputs("download")],
    log:
        paths.log("download"),
    localrule: True
    run:
        job(log, Study.run, "download")


checkpoint cohort:
    """Read and check the input, and retire every result that is not current."""
    input:
        rules.download.output if settings.data.source == "ibl" else [],
        # A dry run would list no job beyond a checkpoint that has to run.
        lambda wildcards: ancient(NOW) if planned else unless_current("cohort"),
    output:
        update(paths.roster),
    log:
        paths.log("cohort"),
    localrule: True
    run:
        job(log, Study.run, "cohort")


rule chain:
    """One chain, up to the first verdict. Its checkpoint is no output, so a failure keeps it."""
    input:
        await_cohort,
    output:
        temp(touch(STARTED)),
    log:
        paths.log("chain", "{animal}", "{chain}"),
    resources:
        **needs(Cost(settings.sampler.sweeps or settings.sampler.first_sweeps, chains=1)),
    run:
        job(log, Study.start_chain, wildcards.animal, int(wildcards.chain))


for kind in JOBS:
    each = f"{{{KINDS[kind].each}}}" if KINDS[kind].each else ""
    cost = KINDS[kind].cost(settings) if KINDS[kind].cost else Cost()
    chains = range(settings.sampler.chains if kind == "fit" else 0)

    rule:
        name:
            kind
        input:
            expand(STARTED, chain=chains, allow_missing=True),
            inputs_of(kind),
        output:
            # Snakemake deletes outputs before a job that is forced, but a fit's draws are reused.
            [update(path) if kind == "fit" else path for path in paths.outputs(kind, each)],
        log:
            paths.log(kind, each),
        localrule: not KINDS[kind].cost
        threads: cost.threads
        resources:
            **needs(cost),
        run:
            job(log, Study.run, rule, name_in(wildcards), threads)
