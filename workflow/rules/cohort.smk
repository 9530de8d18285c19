# From the source to a table per animal. Both jobs are local: nodes need no network.

DOWNLOAD = [paths.download / "trials.parquet", paths.download / "manifest.json"]


rule download:
    """Fetch IBL's mice through ONE."""
    input:
        settings_of("download"),
    output:
        DOWNLOAD,
    log:
        paths.log("download"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "step cohort.download 2>&1 | tee {log:q}"


checkpoint cohort:
    """Read and check the input, and move aside the fits that no longer belong to it."""
    input:
        DOWNLOAD if settings.data.source == "ibl" else [],
    output:
        touch(paths.cohort_stamp("{key}")),
    log:
        paths.log("cohort", "{key}"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "step cohort.cohort 2>&1 | tee {log:q}"
