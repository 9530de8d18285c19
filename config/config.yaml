# The demonstration: the whole study on a small simulated cohort, with short chains.
# It applies only where no other configuration or table is given. Every setting: docs/reference/settings.md.

data:
  source: simulated
  simulation: {animals: 6, sessions: 10, trials: 400}

sampler:
  first_sweeps: 2000
  max_sweeps: 4500

validation:
  crossval: {chains: 1, sweeps: 400}
  recovery: {sessions: 10, trials: 400, sweeps: 1000}
