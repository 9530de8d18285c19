# The study of Bruijns, IBL and Dayan (2023), on IBL's public mice. It needs a login: docs/guides/ibl.md.
#
#   snakemake --cores 8 --configfile config/paper.yaml

data:
  source: ibl
  # The paper has 24 mice and does not name them. This takes all 156 of the authors' release:
  # for fewer, list them or cap their number.
  # subjects: [KS014, CSHL_007]
  ibl:
    release: 2023_Q4_Bruijns_et_al
    # max_subjects: 24
    # Or, with no login, the unpacked behavioural release (doi:10.6084/m9.figshare.11636748):
    # folder: FOLDER

figures:
  subject: KS014  # the authors' example, in figures 1 and 2; a cap keeps it

regressors:
  use: [right, left, history, feedback, bias]  # the paper's five

# This is the paper's kind of model, in which only a new state can change behaviour within a
# session, since its figures and claims are about such states. So it has no wander. Some of those
# states are smooth change cut into pieces: for the states that are really there, take out
# `wander: false` and the regressors, and see docs/methods/panel.md for what that changes.
#
# The priors on transitions and durations are those of `flexible`. Under the paper's own, few mice
# converge, so their states would depend on the seed: docs/guides/convergence.md. For those priors, say
# `preset: paper`, and for the authors' lack of a floor on durations add `durations: {min_mean: 0}`.
model:
  preset: flexible
  wander: false
