"""Public tables, through the configurations that are shipped."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ioihsmm.data.checks import input_warnings
from ioihsmm.data.read import read_animals
from ioihsmm.settings.load import load_settings

EXAMPLES = Path(__file__).parents[2] / "config" / "examples"
pytestmark = pytest.mark.filterwarnings("error")


def test_ks014_has_the_published_regressors(real_data):
    settings = load_settings(EXAMPLES / "ibl_mice.yaml")
    (animal,) = read_animals(real_data / "ibl" / "KS014_train.csv", settings)
    theirs = pd.read_csv(real_data / "ibl" / "KS014_published_design.csv")
    ours = pd.DataFrame(animal.x, columns=animal.regressors)
    # The authors round contrasts to three decimals, and count leftward as positive.
    np.testing.assert_allclose(ours["right"], theirs["right_contrast"], rtol=0, atol=1e-3)
    np.testing.assert_allclose(ours["left"], theirs["left_contrast"], rtol=0, atol=1e-3)
    np.testing.assert_allclose(ours["history"], -theirs["prev_ans"], rtol=0, atol=1e-12)
    assert np.array_equal(ours["bias"], theirs["bias"])
    assert np.array_equal(animal.choice, 1 - 2 * theirs["choice"])
    assert np.array_equal(animal.session_index, theirs["session"])


@pytest.mark.parametrize(
    ("table", "example", "counts"),
    [
        ("ibl/*_train.csv", "ibl_mice", (2, 25, 14_429, 0)),
        ("ibl/KS014_biased.csv", "ibl_mice", (1, 29, 21_212, 0)),
        ("rats/trials.csv.gz", "rats", (26, 736, 585_536, 11_602)),
        ("bandit/mice.csv.gz", "bandit", (16, 469, 189_199, 0)),
        ("ymaze/rat.csv", "ymaze", (1, 14, 394, 0)),
    ],
)
def test_examples(table, example, counts, real_data):
    settings = load_settings(EXAMPLES / f"{example}.yaml")
    animals = read_animals(real_data / table, settings)
    each = [(1, len(a.sessions), len(a.x), (a.choice == 0).sum()) for a in animals]
    assert tuple(np.sum(each, axis=0)) == counts
    for animal in animals:
        assert input_warnings(animal, settings) == []
        if not animal.names_correct_side:
            seen = animal.trials.query("stimulus != 0")
            assert np.array_equal(seen["choice"] == np.sign(seen["stimulus"]), seen["reward"])


def test_native_sessions_need_no_configuration(real_data):
    (animal,) = read_animals(real_data / "ibl-native", load_settings())
    assert np.diff(animal.session_starts).tolist() == [328, 568, 617]
    second = animal.choice[animal.session_index == 1]
    assert ((second == 0).sum(), (second == 1).sum()) == (79, 8)
