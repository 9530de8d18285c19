"""From a user's files to animals that can be fitted. Snakemake imports this, so it holds nothing.

`read` takes each trial once through these stages: `sources` (which files), `formats` (their cells),
`layout` (what each column and path means), `sessions` (their order), `checks` and `regressors`.
No stage guesses. One that finds several readings raises a `questions.Doubt`.
"""
