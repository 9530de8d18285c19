"""Conditions within animals: sham schedules on learning, tiring animals, and planted effects."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from population.handmade import FLAT, GOOD, fit, genotypes, said, table_of, tables_of

from ioihsmm.analysis.columns import check_columns
from ioihsmm.analysis.schedules import ONE_WAY, SHARED, compare
from ioihsmm.errors import InputError
from ioihsmm.settings import Settings

SCHEDULES = {
    "own days": lambda s, t, rng: rng.random(12)[s] < 0.4,
    "own four days": lambda s, t, rng: abs(s - rng.integers(2, 9) - 0.5) < 2,
    "crossover": lambda s, t, rng: (s < 4) == (rng.random() < 0.5),
    "all on every other day": lambda s, t, rng: s % 2 == 1,
    "random trials": lambda s, t, rng: rng.random(len(t)) < 0.3,
    "all in turns of 20 trials": lambda s, t, rng: t // 20 % 2 == 1,
}


def study(schedule, rng, effect=0.0, animals=12, lengths=lambda rng: (12, 200)):
    """All animals learn along one bent curve with a step in it, and warm up and tire alike."""
    parts = []
    for subject in range(animals):
        sessions, trials = lengths(rng)
        s, t = np.indices((sessions, trials)).reshape(2, -1)
        on = 1.0 * schedule(s, t, rng)
        course = -0.4 * np.exp(-s / rng.uniform(2, 3)) + 0.05 * (s > 5)
        course -= 0.1 * np.exp(-t / 30) + 0.1 * (t / 200) ** 2
        noise = rng.normal(0, 0.03, sessions)[s] + rng.normal(0, 0.3, len(s)) * (trials > 1)
        value = course + noise + effect * on
        parts.append(
            {"subject": subject + 0 * s, "session": s, "trial": t, "on": on, "value": value}
        )
    return pd.DataFrame({key: np.concatenate([part[key] for part in parts]) for key in parts[0]})


@pytest.mark.parametrize("name", SCHEDULES)
def test_a_sham_schedule_has_no_effect_and_a_planted_one_is_found(name):
    rng, schedule = np.random.default_rng(0), SCHEDULES[name]
    repeats, trials = (30, 200) if "trials" in name else (120, 1)
    drawn = partial(study, schedule, rng, lengths=lambda _: (12, trials))
    shams = pd.DataFrame([compare(drawn()).test for _ in range(repeats)])
    assert shams["p"].count() > 0.8 * repeats
    assert (shams["p"] <= 0.05).mean() <= 0.1
    planted = pd.DataFrame([compare(drawn(0.12, 20)).test for _ in range(10)])
    assert (planted["p"] <= 0.05).mean() >= 0.8
    assert planted["difference"].mean() == pytest.approx(0.12, abs=0.015)


@pytest.mark.parametrize(
    ("schedule", "reason"),
    [
        (lambda s, t, rng: (s >= 4) & (s < 8), SHARED),
        (lambda s, t, rng: (t >= 50) & (t < 150), SHARED),
        (lambda s, t, rng: abs(t / t.max() - 0.5) < 0.17, SHARED),
        (lambda s, t, rng: abs(s - s.max() + 4) < 2, SHARED),
        (lambda s, t, rng: s > rng.integers(2, 8), ONE_WAY),
        (lambda s, t, rng: t > t.max() / 2, ONE_WAY),
    ],
    ids=["days 5-8", "trials 51-150", "middle third", "before the end", "lesion", "second half"],
)
def test_a_schedule_that_cannot_be_told_from_time_gets_no_p(schedule, reason):
    trials = study(
        schedule, np.random.default_rng(0), lengths=lambda r: r.integers((10, 200), (16, 500))
    )
    differences, test = compare(trials)
    assert differences.empty and np.isnan([test["p"], test["difference"]]).all()
    assert (test["reason"], test["animals"]) == (reason, 12)


def days(letters):
    return np.repeat([{"s": "saline", "d": "cno"}[letter] for letter in letters], 100)


def drugged(letters, lapses, subject="m1"):
    """On a drug day, so many trials are in a flat state, and wrong."""
    day = {"s": [("a", 100, GOOD)], "d": [("a", 100 - lapses, GOOD), ("b", lapses, FLAT)]}
    wrong = (days(letters) == "cno") & (np.resize(range(100), 100 * len(letters)) >= 100 - lapses)
    choice = np.where(wrong, -1, 1) * np.resize([-1, 1], len(wrong))
    return fit([day[d] for d in letters], subject=subject, drug=days(letters), choice=choice)


def test_the_tables_the_sentence_and_the_measure_give_one_difference():
    own = ["sdssds", "ssdsds", "dssdss", "sddsss", "sssdsd", "dsdsss"]
    fits = [drugged(letters, 18 + 2 * (i % 3), f"m{i}") for i, letters in enumerate(own)]
    groups = {"measures": "drug:cno-saline:accuracy", "permutations": 99}
    subjects = genotypes(**{f"m{i}": "ab"[i % 2] for i in range(7)})
    control = drugged("ssssss", 1, "m6")
    tables = tables_of(*fits, control, subjects=subjects, conditions="drug", groups=groups)
    tests = tables["condition_tests"].set_index("quantity")
    assert tests["difference"].to_dict() == pytest.approx(
        {"accuracy": -0.2, "rightward_share": 0, "share_type_1": 0.2, "share_type_3": -0.2},
        abs=0.005,
    )
    assert (tests.loc["accuracy", "animals"], tests.loc["accuracy", "p_holm"] < 0.01) == (6, True)
    means = tables["conditions"].groupby("quantity")["difference"].mean()
    pd.testing.assert_series_equal(means, tests["difference"].sort_index())
    assert "cno against saline (drug) changed accuracy (by −0.20" in said(tables)
    assert tables["group_means"]["mean"].mean() == pytest.approx(means["accuracy"])


def test_a_shared_schedule_is_explained_and_nothing_is_drawn():
    tables = tables_of(*(drugged("ssddss", 20, f"m{i}") for i in range(4)), conditions="drug")
    assert f"cannot be tested. {SHARED}" in said(tables) and "conditions" not in tables


def test_a_state_that_met_only_the_drug_is_judged_with_it():
    """The same behaviour throughout. Without the drug, the middle state's weights would be flat."""
    settings = Settings(regressors={"use": ["right", "left", "drug", "bias"]})
    ridge = np.array([0, 0, 6, -6])
    sessions = [[("a", 100, GOOD)], [("b", 100, GOOD + ridge)], [("a", 100, GOOD)]]
    posterior = fit(sessions, settings=settings, drug=days("sds"))
    assert table_of("_condition_trials", posterior, conditions="drug")["share_type_3"].all()
    assert table_of("_curves", posterior)["weight_drug=cno"].isna().all()


@pytest.mark.parametrize(
    ("analysis", "message"),
    [
        ({"conditions": "dose"}, "analysis.conditions: expected a column.*'dose'"),
        ({"conditions": "trial"}, "up to 6 values in 'trial'"),
        ({"observe": "drug"}, "expected numbers in 'drug', found 'saline'"),
    ],
)
def test_a_column_of_the_wrong_kind_is_refused(analysis, message):
    with pytest.raises(InputError, match=message):
        check_columns([drugged("sd", 5).animal], Settings(analysis=analysis))
