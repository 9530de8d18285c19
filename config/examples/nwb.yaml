# A bandit task of the Allen Institute for Neural Dynamics, an NWB file for each session, such as
# those of github.com/AllenNeuralDynamics/aind-dynamic-foraging-basic-analysis (MIT).
# Subject and session come from each file's metadata.
#
#   ioihsmm run FOLDER --config config/examples/nwb.yaml --out study

data:
  columns:
    stimulus: false
    choice: animal_response
    reward: [rewarded_historyL, rewarded_historyR]
  choice: {left: 0, right: 1, none: 2}
