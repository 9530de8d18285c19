# Snakemake applies this to every run of the Snakefile beside profiles/, also with --profile.
keep-going: true # one animal's failure stops no other
rerun-incomplete: true # the chains go on from their checkpoints
nolock: true # Snakemake's lock outlives kill -9; rules/common.smk takes one that does not
show-failed-logs: true
scheduler: greedy
prioritize: [notice_changes] # see rules/settings.smk
