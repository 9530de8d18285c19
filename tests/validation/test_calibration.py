import pandas as pd
import pytest
from validation.calibration import reliability, tally_animal

from ioihsmm.settings.load import load_settings


def test_overconfidence_is_shown():
    tallies = pd.DataFrame({"bin": 5, "claims": 100, "expected": 80.0, "hits": [48, 50, 52]})
    table = reliability(tallies)
    assert table.loc[0, ["stated", "observed"]].tolist() == pytest.approx([0.8, 0.5])
    assert table.loc[0, "low"] < 0.5 < table.loc[0, "high"] < 0.6


def test_probabilities_are_calibrated_on_animals_from_the_prior():
    # Similar states that switch often, so that few animals give many uncertain trials.
    model = {"labels": 3, "initial_variance": 2, "durations": {"max_shape": 20}}
    settings = load_settings({"sampler": {"chains": 1}, "model": model})
    tallies = pd.concat(tally_animal(f"a{n}", [40] * 4, 200, settings) for n in range(40))
    likely = reliability(tallies[tallies["bin"].between(4, 6)].assign(bin=5)).iloc[0]
    assert likely["claims"] > 1000
    assert likely["observed"] == pytest.approx(likely["stated"], abs=0.1)
