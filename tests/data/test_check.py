"""`ioihsmm check`, and the warnings that `fit` shares."""

import numpy as np
import pandas as pd
import pytest

from ioihsmm.cli.check import check
from ioihsmm.data.checks import input_warnings
from ioihsmm.data.read import read_animals
from ioihsmm.errors import InputError, InputWarning
from ioihsmm.settings.load import load_settings


def learner(early=0.5, late=0.85, strengths=(-1, -0.25, 0.25, 1), trials=800):
    rng = np.random.default_rng(1)
    stimulus = rng.choice(strengths, trials)
    correct = rng.random(trials) < np.linspace(early, late, trials)
    choice = np.where(correct == (stimulus > 0), "right", "left")
    return pd.DataFrame({"session": 1, "stimulus": stimulus, "choice": choice})


def one_sided_beginner(trials=800):
    """It ignores the stimulus and mostly goes right, and the rig repeats a trial after an error."""
    rng = np.random.default_rng(1)
    choice = np.where(rng.random(trials) < 0.85, 1, -1)
    stimulus = rng.choice([-1, -0.25, 0.25, 1], trials)
    for t in range(1, trials):
        if choice[t - 1] * stimulus[t - 1] < 0:
            stimulus[t] = stimulus[t - 1]
    assert np.mean(choice * stimulus > 0) < 0.3
    return pd.DataFrame({"session": 1, "stimulus": stimulus, "choice": choice}).replace(
        {"choice": {1: "right", -1: "left"}}
    )


def warnings_of(table, *more):
    settings = load_settings({"regressors": {"use": ["right", "left", "history", "bias", *more]}})
    return input_warnings(read_animals(table, settings)[0], settings)


@pytest.mark.parametrize(
    "table",
    [learner(), learner(late=0.5), learner(early=0.2), learner(0.3, 0.3, trials=20)],
    ids=["learns", "never learns", "starts below chance", "too few trials to tell"],
)
def test_ordinary_animals_get_no_warning(table):
    assert warnings_of(table) == []


def test_a_beginner_whose_errors_are_repeated_has_not_swapped_sides():
    assert warnings_of(one_sided_beginner()) == []


@pytest.mark.parametrize(
    ("table", "more", "expected"),
    [
        (learner(late=0.15), [], "probably swapped"),
        (learner(strengths=(-1, 1)), [], "[stimulus, history, bias]"),
        (learner(strengths=(-0.01, -0.005, 0.01)), [], "data.full_strength"),
        (learner().assign(z=1), ["z"], "'z' is constant, at 1"),
        (learner().assign(z=lambda t: t["stimulus"]), ["stimulus", "z"], "with 'stimulus', so"),
        (learner().assign(z=np.arange(800)), ["z"], "'z' reaches 799"),
        (learner().assign(bias=0.3), [], "not your column"),
        (pd.concat([learner()] * 2), [], "second half of the session '1' repeats"),
        (pd.concat([learner(), learner().assign(session=2)]), [], "'1' and '2' have the same"),
    ],
)
def test_one_warning_for_each_mistake(table, more, expected):
    (warning,) = warnings_of(table, *more)
    assert warning.startswith("animal: ")
    assert expected in warning


@pytest.mark.parametrize("sessions", [[1], [1, 2]])
def test_two_animals_with_the_same_trials(sessions, read):
    first = learner().assign(subject="a", session=np.repeat([1, 2], 400))
    copy = first[first["session"].isin(sessions)].assign(subject="b")
    with pytest.warns(InputWarning, match=f"'a' and 'b' have the same {len(copy)} trials"):
        read(pd.concat([first, copy]))


@pytest.mark.parametrize("name", ["m1 - Copy", "m1 (1)", "m1 copy 2", "Kopie von m1"])
def test_a_copied_file_is_named_whatever_the_system_calls_it(name, save, read, tmp_path):
    first, other = (learner(late=n).assign(session=np.repeat([1, 2], 400)) for n in (0.85, 0.7))
    for subject, table in {"m1": first, name: first, "m2": other}.items():
        save(table.to_csv(index=False), f"study/{subject}.csv")
    with pytest.warns(InputWarning, match="have the same 800 trials") as warned:
        read(tmp_path / "study")
    assert all(repr(each) in str(warned[0].message) for each in ("m1", name))


def test_an_unsigned_stimulus():
    side, constant = warnings_of(learner(strengths=(0.25, 1)))
    assert "data.columns.side" in side
    assert "'left' is constant, at 0" in constant


def test_the_command(clean, save, capsys):
    with pytest.warns(InputWarning, match="only . responses"):
        check(str(save(clean)))
    out = capsys.readouterr().out
    assert (
        "007\n"
        "  sessions  2, in the order 2, 10\n"
        "  trials    5, 2–3 a session\n"
        "  choices   2 left, 2 right, 1 without a response\n"
        "  stimuli   5: -1, -0.125, 0, 0.25, 1\n"
        "  accuracy  100% early, 100% late\n"
    ) in out
    assert "accuracy  100% early, 0% late" in out
    assert "2 animals, 3 sessions, 7 trials." in out


def test_the_command_refuses_what_fit_would(save):
    with pytest.raises(InputError, match="no trial has a response"):
        check(str(save("session,stimulus,choice\n1,1,\n")))
