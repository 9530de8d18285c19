# snakemake --profile workflow/profiles/slurm --configfile YOURS.yaml
# Each rule asks for memory and time by its animal's size, and for more of both on a retry.
executor: slurm
jobs: 200
local-cores: 1
retries: 2
latency-wait: 60

# Where your cluster needs them:
# default-resources:
#   slurm_account: my_lab
#   slurm_partition: short

# Jobs of seconds share an allocation, in which they run side by side.
groups:
  chain: chains
  describe: descriptions
  export: exports
  recover_case: cases
  recover_replay: replays
group-components:
  chains: 8
  descriptions: 8
  exports: 8
  cases: 8
  replays: 8
