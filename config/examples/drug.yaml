# A simulated drug study. Every other session is a drug day, on which a mouse ignores the stimulus
# for a quarter of the trials and leans to the right throughout.
#
#   ioihsmm run --config config/examples/drug.yaml --out drug
#
# For a real one, replace `source` and `simulation` by `table`, with a column that names the drug.

data:
  source: simulated
  simulation:
    animals: 10
    sessions: 10
    trials: 400
    non_learners: 0
    reaction_times: true
    drug: {every: 2, lapses: 0.25, bias: 0.5}

regressors:
  # What the drug does within a state. Without it here, it can only act by changing the state.
  use: [right, left, history, bias, drug]

analysis:
  conditions: [drug]
  observe: [reaction_time]

workflow:
  analyses: []  # no cross-validation or recovery
