"""The files of a fit's folder. Snakemake imports this, so it holds names alone."""

POSTERIOR_FILES = (
    "provenance.json",
    "posterior.nc",
    "input.parquet",
    "trials.csv",
    "diagnostics.json",
)
"""What `load` needs. None depends on the settings of analyses or figures."""
TABLES = ("states", "sessions", "psychometrics", "strategies", "curves", "weights", "cooccupancy")
FIGURES = ("overview", "session", "curves", "diagnostics")
DESCRIPTION_FILES = (
    *(f"{name}.csv" for name in TABLES),
    *(f"{name}.png" for name in FIGURES),
    "captions.txt",
)
"""What `write_description` always writes. Any further file that it writes is saved as well."""
