# Laid over the settings of every example in the manual, so that all of them run, and quickly.
data:
  simulation: {animals: 3, sessions: 4, trials: 80}
sampler: {chains: 2, sweeps: 40}
status: {max_sweeps: 20}
validation:
  crossval: {folds: 2, chains: 1, sweeps: 20, glm_hmm: {states: [2], starts: 1}}
  recovery: {cases: [one_drifting], sessions: 5, trials: 100, sweeps: 20, replay: false}
  predictive: {replicates: 20}
  planning: {sessions: 2, trials: 100, replicates: 1, sweeps: 20}
