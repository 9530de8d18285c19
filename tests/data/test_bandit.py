"""A simulated bandit animal, from its table to its states."""

import numpy as np
import pandas as pd
import pytest

import ioihsmm


def switching_animal(seed, sessions=6, trials=300):
    """Mostly stays after a win and leaves after a loss, or else mostly goes right, by turns."""
    rng, rows = np.random.default_rng(seed), []
    for session in range(sessions):
        cuts = np.sort(rng.choice(np.arange(60, trials - 59, 60), 2, replace=False))
        choice, reward, better = rng.choice([-1, 1]), 0, rng.choice([-1, 1])
        for trial in range(trials):
            biased = (session + (trial >= cuts).sum()) % 2
            likely = 1 if biased else choice * (2 * reward - 1)
            choice = likely if rng.random() < 0.9 else -likely
            better *= -1 if rng.random() < 0.02 else 1
            reward = int(rng.random() < (0.7 if choice == better else 0.2))
            rows.append((session, choice, reward, better, biased))
    return pd.DataFrame(rows, columns=["session", "choice", "reward", "better", "biased"])


@pytest.mark.filterwarnings("ignore::ioihsmm.errors.ConvergenceWarning")
def test_win_stay_and_a_side_bias_are_told_apart():
    table = switching_animal(0)
    data = {"columns": {"stimulus": False, "correct": "better"}, "choice": {"left": -1, "right": 1}}
    fit = ioihsmm.fit(
        table, {"data": data}, preset="flexible", chains=2, sweeps=600, cores=1, progress=False
    )
    state = fit.join(table)["state"]
    staying, biased = (state[table["biased"] == each].mode()[0] for each in (0, 1))
    assert (state == np.where(table["biased"], biased, staying)).mean() > 0.9
    covered = [
        (rows[f"weight_{name}_low"] < truth) & (truth < rows[f"weight_{name}_high"])
        for number, used in ((staying, "feedback"), (biased, "bias"))
        for rows in [fit.states[fit.states["state"] == number]]
        for name in fit.posterior.animal.regressors
        for truth in [np.log(9) * (name == used)]
    ]
    assert np.concatenate(covered).mean() > 0.85
