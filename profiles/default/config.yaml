# Snakemake's defaults for this workflow. The results are the same with --workflow-profile none.
keep-going: true # one animal's failure stops no other
rerun-incomplete: true # the chains go on from their checkpoints
nolock: true # Snakemake's lock outlives kill -9; the study takes one that does not
force-use-threads: true # jobs share workers, instead of each starting Snakemake again
show-failed-logs: true
scheduler: greedy
