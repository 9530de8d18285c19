"""The authors' example mouse, against the three modes that they published."""

from pathlib import Path

import pandas as pd
import pytest

import ioihsmm
from ioihsmm.posterior.partitions import adjusted_rand

CONFIG = Path(__file__).parents[2] / "config" / "examples" / "ibl_mice.yaml"


@pytest.mark.filterwarnings("ignore:.*converged")
@pytest.mark.parametrize(("preset", "least_rand"), [("paper", 0.9), ("flexible", 0.8)])
def test_ks014_has_the_states_of_a_published_mode(real_data, preset, least_rand):
    table = real_data / "ibl" / "KS014_train.csv"
    fit = ioihsmm.fit(table, config=CONFIG, preset=preset, sweeps=2000, progress=False)
    modes = pd.read_csv(real_data / "ibl" / "KS014_published_states.csv").filter(like="mode")
    assert max(adjusted_rand(modes[mode], fit.trials["state"]) for mode in modes) >= least_rand
