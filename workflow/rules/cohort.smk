# From the source to a table per animal. Both jobs are local: nodes need no network.


rule download:
    """Fetch IBL's mice through ONE."""
    input:
        if_outdated("download"),
    output:
        [update(path) for path in paths.outputs("download")],
    log:
        paths.log("download"),
    localrule: True
    run:
        job(log, cohort.download)


checkpoint cohort:
    """Read and check the input, and put aside the fits that no longer belong to it."""
    input:
        rules.download.output if settings.data.source == "ibl" else [],
        if_outdated("cohort"),
    output:
        update(paths.roster),
    log:
        paths.log("cohort"),
    localrule: True
    run:
        job(log, cohort.cohort)
