"""The real animals that the benchmarks share, and variants of the model for them."""

import os
from functools import reduce
from pathlib import Path

import yaml

from ioihsmm.data.read import read_animals
from ioihsmm.errors import InputError
from ioihsmm.settings.load import load_settings

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("IOIHSMM_TEST_DATA", ROOT.parent / "shared" / "data"))
MICE = ("KS014", "CSHL_007")
PANEL = (*MICE, "AL3", "AL5", "AL7", "AL16", "AK5", "AK12")
PARTS = {
    "default": "add=",
    "infer_drift": "model.infer_drift=true",
    "published": "model.durations.min_mean=0",
    "lagged": "add=choice_1,choice_2,choice_3,feedback,feedback_2,feedback_3",
}
VARIANTS = """A variant is one or more parts joined by `+`, over the animal's example configuration:

  default                  no change
  infer_drift              a drift variance per regressor, inferred
  published                no floor on the mean duration
  lagged                   the last three choices and their feedback, as regressors
  add=A,B  drop=A,B        other regressors
  SECTION.KEY=VALUE        any setting, such as model.durations.min_mean=50
"""


def read(name, changes):
    """An animal, and the settings of its example configuration."""
    if name in MICE:
        config, table = "ibl_mice.yaml", DATA / "ibl" / f"{name}_train.csv"
    else:
        config, table = "rats.yaml", DATA / "rats" / "trials.csv.gz"
        changes = {**changes, "data": {"subjects": [name]}}
    settings = load_settings(ROOT / "config" / "examples" / config, changes)
    return read_animals(table, settings)[0], settings


def vary(settings, variant):
    for part in variant.split("+"):
        key, equals, value = PARTS.get(part, part).partition("=")
        if not equals:
            raise InputError(f"Expected one of {', '.join(PARTS)} or KEY=VALUE, found {part!r}.")
        if key in ("add", "drop"):
            use, names = settings.regressors.use, [name for name in value.split(",") if name]
            use = [*use, *names] if key == "add" else [name for name in use if name not in names]
            change = {"regressors": {"use": list(dict.fromkeys(use))}}
        else:
            change = reduce(lambda v, k: {k: v}, reversed(key.split(".")), yaml.safe_load(value))
        settings = load_settings(settings, change)
    return settings
