# Rats that choose among six arms, with and without a lesion of the hippocampus (Kastner et al.), as
# shipped with github.com/dbkastner/CBAS (MIT), converted to one table:
#
#   subject,group,sex,cohort,session,trial,phase,choice,reward
#
# docs/guides/options.md explains these settings, and says what they find.
#
#   ioihsmm run trials.csv.gz --config config/examples/six_arms.yaml --out study

data:
  options: [0, 1, 2, 3, 4, 5]  # the arms, as they lie along the track
  repeats: false               # a rat must leave an arm before it can return
  keep: {phase: alternation}   # before that, the rats only explore
  columns: {stimulus: false, correct: reward}

regressors:
  use: [rewarded_trace, choice_2, near, onward, bias]
