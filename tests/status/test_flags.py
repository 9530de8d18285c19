"""The rules, on draws that need no sampler."""

import numpy as np
import pandas as pd
import pytest
from oracle.trainees import KINDS, counted_draws, trainee

from ioihsmm.analysis.flags import flag
from ioihsmm.settings.status import StatusSettings

RULES = StatusSettings()
RISING = list(np.linspace(0.5, 0.76, 12))


def flag_of(curve, sd=0.01, accuracy=None, rules=RULES, **task):
    draws = np.random.default_rng(0).normal(curve, sd, (200, len(curve)))
    return flag(draws, np.array(accuracy or curve, float), rules, **task).name


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        ([0.95], "learning"),
        ([0.6, 0.85, 0.85], "ready"),
        ([0.6] * 9, "learning"),
        ([0.6] * 10, "stuck"),
        ([0.9] * 12, "ready"),
        ([0.6] * 12 + [0.74] * 2, "learning"),
        ([*RISING, 0.55, 0.55], "set_back"),
        ([0.6, 0.65, 0.77, 0.77, 0.6, 0.6], "set_back"),
        ([0.9] * 4 + [0.7] * 12, "set_back"),
        ([0.9] * 4 + [0.7] * 3 + [0.9] * 2, "ready"),
        ([0.99] * 4 + [0.85] * 3, "ready"),
    ],
)
def test_each_rule(curve, expected):
    assert flag_of(curve) == expected


@pytest.mark.parametrize("odd", [0.4, 1.0])
@pytest.mark.parametrize(
    ("curve", "expected"), [(RISING, "learning"), ([0.65] * 12, "stuck"), ([0.9] * 12, "ready")]
)
def test_one_odd_day_changes_no_flag(curve, expected, odd):
    for day in range(len(curve)):
        assert flag_of([*curve[:day], odd, *curve[day + 1 :]]) == expected


def test_doubt_neither_raises_a_flag_nor_lowers_one():
    assert flag_of([0.815] * 3) == "ready"
    assert flag_of([0.815] * 3, sd=0.1) == "learning"
    assert flag_of([0.9] * 3 + [0.795] * 3, sd=0.03) == "ready"
    assert flag_of([0.82] * 3 + [0.77] * 3) == "learning"


def test_an_animal_whose_own_choices_fall_short_is_not_ready():
    assert flag_of([0.88] * 3, accuracy=[0.7] * 3) == "learning"
    assert flag_of([0.88] * 3, accuracy=[np.nan] * 3) == "ready"


def test_the_rules_follow_the_settings_the_chance_level_and_luck():
    fallen = [0.7] * 3 + [0.57] * 3
    assert flag_of([0.72] * 3, rules=StatusSettings(ready_performance=0.7)) == "ready"
    assert (flag_of([0.72] * 3), flag_of([0.72] * 3, chance=0.2)) == ("learning", "ready")
    assert flag_of(fallen) == "set_back"
    assert flag_of(fallen, lucky=True) == "learning"
    assert flag_of([each - 0.1 for each in fallen], chance=0.2) == "learning"


def test_most_flags_are_right_in_animals_with_noisy_days():
    rows = []
    for kind, number in ((kind, number) for kind in KINDS for number in range(10)):
        animal = trainee(kind, number)
        draws, accuracy = counted_draws(animal, draws=50)
        for day in range(6 + number % 2, 19, 2):
            found = flag(draws[:, :day], accuracy[:day], RULES).name
            rows.append((kind, animal.truth(day), found))
    days = pd.DataFrame(rows, columns=["kind", "truth", "flag"])
    right = days["flag"] == days["truth"]
    assert right[days["flag"] != "learning"].mean() >= 0.9
    assert right.groupby(days["truth"]).mean().min() >= 0.7
    assert days.query("kind == 'steady'")["flag"].isin(["stuck", "set_back"]).mean() <= 0.05
