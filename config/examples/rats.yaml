# Rats that learn to tell two objects apart (Masís et al. 2023, eLife), from
# github.com/jmasis/strategiclearning_and_lddm (MIT), converted to one table:
#
#   rat,session,trial,object,choice,outcome,reaction_time_ms
#
# Sessions are dates (YYMMDD, then b or c for a further one that day). Ignored trials have an empty
# choice. Object 0 and its response are called left here.
#
#   ioihsmm fit trials.csv.gz --config config/examples/rats.yaml --out fits

data:
  columns: {subject: rat, side: object, reward: outcome}
  side: {left: 0, right: 1}
  choice: {left: 0, right: 1}
  reward: {rewarded: success, unrewarded: [failure, ignore]}
  # subjects: [AK1, AL3]

regressors:
  # At one strength, `right` and `left` add up to `bias`, so the signed stimulus replaces them.
  use: [stimulus, history, choice_1, feedback, bias]
