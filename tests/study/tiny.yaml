# The smallest study that runs every default rule.
data:
  simulation: {animals: 2, sessions: 4, trials: 80}
sampler: {chains: 2, first_sweeps: 40, max_sweeps: 60}
validation:
  crossval: {folds: 2, chains: 1, sweeps: 20, glm_hmm: {states: 2, starts: 1}}
  recovery: {cases: [one_drifting], sessions: 5, trials: 100, sweeps: 20, replay: false}
  predictive: {replicates: 20}
