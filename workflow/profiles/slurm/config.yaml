# snakemake --profile workflow/profiles/slurm --configfile YOURS.yaml
# Each rule asks for memory and time by its animal's size, and for more of both on a retry.
executor: slurm
jobs: 200
local-cores: 1
retries: 2
latency-wait: 60
# No jobs are grouped: Snakemake fails a group as a whole, and deletes what its other jobs made.

# Where your cluster needs them:
# default-resources:
#   slurm_account: my_lab
#   slurm_partition: short
