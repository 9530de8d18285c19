# One rat in a Y-maze whose rule changes (Peyrache et al. 2009), as shipped with
# github.com/Humphries-Lab/Bayesian_Strategy_Analysis_Python (MIT). It is coded as text:
#
#   TrialIndex,SessionIndex,TargetRule,Choice,CuePosition,Reward
#
# The stimulus is the lit arm. `Choice` (left, right) and `Reward` (yes, no) are found by name.
#
#   ioihsmm run rat.csv --config config/examples/ymaze.yaml --out study

data:
  columns:
    session: SessionIndex
    trial: TrialIndex
    side: CuePosition
    correct: Reward  # the rule, and not the light, says which arm is correct: the rewarded one

regressors:
  use: [stimulus, history, bias]
