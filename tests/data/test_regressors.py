"""The regressors against their definitions."""

import numpy as np
import pandas as pd
import pytest

from ioihsmm.data.regressors import RunningHistory, stimulus_design
from ioihsmm.settings.load import load_settings
from ioihsmm.store.trials import read_trials, write_trials

USE = ["right", "left", "stimulus", "bias", "history", "feedback", "choice_2", "feedback_3", "z"]
SETTINGS = load_settings({"regressors": {"use": USE}})


@pytest.fixture
def animal(read):
    rng = np.random.default_rng(0)
    table = {
        "session": np.repeat([1, 2, 3, 4], [30, 1, 2, 27]),
        "stimulus": rng.choice([-1, -0.25, 0, 0.125, 1], 60),
        "choice": rng.choice(["left", "right", ""], 60),
        "reward": rng.choice([0, 1, np.nan], 60),
        "z": rng.normal(size=60),
    }
    return read(pd.DataFrame(table), use=USE)[0]


def test_against_a_plain_loop(animal):
    expected = []
    for _, session in animal.trials.groupby("session"):
        history, choices, feedback = 0.0, [0] * 3, [0] * 3
        for trial in session.itertuples():
            right, left = (np.tanh(5 * max(0, s * trial.stimulus)) / np.tanh(5) for s in (1, -1))
            remembered = [history, feedback[-1], choices[-2], feedback[-3]]
            expected.append([right, left, trial.stimulus, 1, *remembered, trial.z])
            history = (1 - np.exp(-0.25)) * trial.choice + np.exp(-0.25) * history
            choices.append(trial.choice)
            feedback.append(trial.choice * {1: 1, 0: -1}.get(trial.reward, 0))
    np.testing.assert_allclose(animal.x, expected, atol=1e-14)


def test_a_simulator_sees_the_same_regressors(animal):
    first = animal.trials[: animal.session_starts[1]]
    history = RunningHistory(USE, SETTINGS.regressors)
    for row, trial in enumerate(first.itertuples()):
        x = history.fill(stimulus_design(trial.stimulus, USE, SETTINGS.regressors))
        np.testing.assert_allclose(x[:-1], animal.x[row, :-1], atol=1e-14)
        history.record(trial.choice, trial.reward)


def test_the_store_loses_nothing(animal, tmp_path):
    write_trials(animal, tmp_path / "t.parquet")
    again = read_trials(tmp_path / "t.parquet", SETTINGS)
    assert again.digest() == animal.digest()
    pd.testing.assert_frame_equal(again.trials, animal.trials)
