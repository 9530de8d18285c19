# One rat in a Y-maze whose rule changes (Peyrache et al. 2009), coded as text:
#
#   TrialIndex,SessionIndex,TargetRule,Choice,CuePosition,Reward
#
# The stimulus is the lit arm. `Choice` (left, right) and `Reward` (yes, no) are found by name.
#
#   ioihsmm fit rat.csv --config config/examples/ymaze.yaml --out fits

data:
  columns: {session: SessionIndex, trial: TrialIndex, side: CuePosition}

regressors:
  use: [stimulus, history, bias]

validation:
  crossval: {hide_from_history: true}  # a held-out choice leaves no trace in later trials
