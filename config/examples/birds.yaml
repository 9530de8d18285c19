# Grackles that learn go/no-go (Logan et al. 2021, doi 10.31234/osf.io/vpc39, CC BY 4.0), from
# github.com/corinalogan/grackles, converted to a row per trial:
#
#   subject,session,trial,stimulus,choice
#
# docs/guides/go-nogo.md says what these settings find.
#
#   ioihsmm run trials.csv.gz --config config/examples/birds.yaml --out study

data:
  choice: {go: go, nogo: nogo}
  columns: {side: stimulus}  # it says go or nogo too
