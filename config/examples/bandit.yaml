# Mice in a two-armed bandit, which has no stimulus (Bari et al. 2019, Neuron), as shipped with
# github.com/DartmouthCCNL/trepka_etal_natcomm_2021 (MIT), converted to one table:
#
#   mouse,session,choice,reward,p_left,p_right,better_side
#
# The regressors are the default for such a task: a trace of rewarded choices, the recent choices,
# win-stay and a bias. Mice of 30 sessions or more mix slowly, and can use up the whole budget of
# sweeps. For a first look, add `sampler: {first_sweeps: 2000, max_sweeps: 4500}`.
#
#   ioihsmm run mice.csv.gz --config config/examples/bandit.yaml --out study

data:
  columns: {subject: mouse, stimulus: false, correct: better_side}
  choice: {left: -1, right: 1}
