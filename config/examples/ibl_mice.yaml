# Two mice of the International Brain Laboratory, KS014 and CSHL_007, from their first session:
# KS014_train.csv and CSHL_007_train.csv of github.com/lacerbi/bamb2022-model-fitting (MIT).
# An unsigned contrast in percent, its side in another column, and choices as numbers.
#
#   ioihsmm run '*_train.csv' --config config/examples/ibl_mice.yaml --out study
#   ioihsmm fit KS014_train.csv --config config/examples/ibl_mice.yaml --out fits

data:
  columns:
    session: session_num
    trial: trial_num
    stimulus: contrast
    side: position
    choice: response_choice
    reward: trial_correct
  full_strength: 100
  choice: {left: -1, right: 1}
