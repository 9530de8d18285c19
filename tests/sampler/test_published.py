"""The authors' example mouse, against the three modes that they published."""

from pathlib import Path

import pandas as pd
import pytest

import ioihsmm
from ioihsmm.posterior.partitions import adjusted_rand
from ioihsmm.settings.load import read_config
from ioihsmm.settings.regressors import OF_THE_PAPER

CONFIG = Path(__file__).parents[2] / "config" / "examples" / "ibl_mice.yaml"
WITHOUT_WANDER = {"model": {"wander": False}, "regressors": {"use": OF_THE_PAPER}}


@pytest.mark.filterwarnings("ignore:.*converged")
@pytest.mark.parametrize(
    ("changes", "least_rand"),
    [({"model": {"preset": "paper"}}, 0.9), (WITHOUT_WANDER, 0.8), ({}, 0.75)],
    ids=["paper", "without wander", "default"],
)
def test_ks014_has_the_states_of_a_published_mode(real_data, changes, least_rand):
    """The published model has no wander, so the default is the least like it."""
    table = real_data / "ibl" / "KS014_train.csv"
    fit = ioihsmm.fit(table, read_config(CONFIG) | changes, sweeps=1000, progress=False)
    modes = pd.read_csv(real_data / "ibl" / "KS014_published_states.csv").filter(like="mode")
    assert max(adjusted_rand(modes[mode], fit.trials["state"]) for mode in modes) >= least_rand
