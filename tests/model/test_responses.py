"""Options, go/no-go and omissions: their regressors, their likelihood, and what a fit finds."""

import numpy as np
import pandas as pd
import pytest
from oracle import responders
from scipy.special import log_expit

import ioihsmm
from ioihsmm.data.read import read_animals
from ioihsmm.model.response import Responses
from ioihsmm.model.simulate import play_session
from ioihsmm.posterior.partitions import adjusted_rand
from ioihsmm.settings.load import load_settings

pytestmark = pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning")
MAZE = {"options": list("abcd"), "repeats": False, "columns": {"stimulus": False}}


def read(table, config):
    settings = load_settings(config)
    return read_animals(table, settings)[0], settings


def maze(use, choices="abcbab d", **config):
    table = pd.DataFrame({"session": 1, "choice": list(choices), "reward": 1, "drug": 0.5})
    return read(table, {"data": MAZE, "regressors": {"use": use}} | config)


def fit(table, config, sweeps=200):
    table = table.drop(columns="truth", errors="ignore")
    return ioihsmm.fit(table, config, chains=2, sweeps=sweeps, cores=1, progress=False)


def test_an_options_features_follow_its_own_past():
    animal, _ = maze(["choice_2", "near", "onward", "sequel_1", "sequel_2"])
    choice_2, near, onward, sequel_1, sequel_2 = np.moveaxis(animal.x, 2, 0)
    assert choice_2[[1, 2, 4]].tolist() == [[0, 0, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0]]
    assert near[[0, 1, 2, 7]].tolist() == [[0, 0, 0, 0], [0, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 0]]
    assert onward[[1, 2, 4]].tolist() == [[0, 0, 0, 0], [0, 0, 1, 1], [1, 0, 0, 0]]
    new, kept = 1 - np.exp(-0.25), np.exp(-0.25)
    assert sequel_1[6] == pytest.approx([new, 0, new * kept, 0])  # after b came c, then a
    assert sequel_2[6] == pytest.approx([0, 0, new, 0])  # after a and b came c


def test_what_is_the_same_for_all_options_gets_a_weight_for_each():
    animal, _ = maze(["drug", "bias", "history"], model={"omissions": True})
    own = [f"{stem}bias_{option}" for stem in ("drug:", "") for option in "abcd"]
    assert animal.regressors == ("history", *own, "respond")
    assert animal.x[0, :, 1:].tolist() == np.c_[np.eye(4) / 2, np.eye(4), np.zeros(4)].tolist()
    assert Responses.of(animal).groups == [slice(5, 9), slice(1, 5)]


def test_a_held_out_trial_is_no_omission_and_still_bars_its_option():
    animal, _ = maze(["bias"], model={"omissions": True})
    held = animal.holding_out(np.arange(8) == 1).holding_out(np.arange(8) == 2)
    assert Responses.of(held).responded.tolist() == [1, 0, 0, 1, 1, 1, -1, 1]
    assert held.available.argmin(axis=1)[1:].tolist() == [0, 1, 2, 1, 0, 1, 1]
    terms = Responses.of(held).log_likelihood(np.tile([0, 0, 0, 0, np.log(4)], (8, 1)))
    assert np.exp(terms[[0, 1, 3, 6]]) == pytest.approx([0.8 / 4, 1, 0.8 / 3, 0.2])


def test_two_options_have_the_likelihood_of_two_sides():
    table = responders.omitting("steady", sessions=2, trials=60)
    sides, _ = read(table, {})
    cued = table.assign(
        cued=np.where(table["stimulus"] > 0, "right", "left"), stimulus=table["stimulus"].abs()
    )
    options, _ = read(cued, {"data": {"options": ["left", "right"], "columns": {"side": "cued"}}})
    cue, *lags, left, right = weights = np.random.default_rng(0).normal(size=6)
    logit = sides.x @ [cue, -cue, *lags, right - left]
    found = Responses.of(options).log_likelihood(np.tile(weights, (120, 1)))
    assert found == pytest.approx(log_expit(sides.choice * logit) * abs(sides.choice))


def test_the_simulator_draws_from_the_likelihood():
    """Each choice less its probability is uncorrelated with every feature, routes included."""
    use = ["choice_2", "sequel_1", "onward", "bias"]
    animal, settings = maze(use, "abcd" * 1000, model={"omissions": True})
    weights = np.tile([-1, 3, 1.5, 0.5, 0, -0.5, 1, 1], (4000, 1))
    rng = np.random.default_rng(0)
    choice, _ = play_session(animal, 0, weights[:, None], settings.regressors, rng)
    played = Responses.of(maze(use, np.array(list(" abcd"))[choice[:, 0]])[0])
    missed = (played.observed - played.probabilities(weights[:, :-1])) * (played.chosen >= 0)
    terms = np.einsum("kt,tkd->td", missed, played.x)
    assert np.abs(terms.sum(0) / np.sqrt((terms**2).sum(0))).max() < 3.5
    assert np.mean(choice == 0) == pytest.approx(1 / (1 + np.e), abs=0.025)


@pytest.mark.parametrize("task", responders.TASKS)
def test_planted_states_are_found_and_tiring_makes_none(task):
    simulate, config = responders.TASKS[task], responders.CONFIGS[task]
    table = simulate("planted", sessions=6)
    assert adjusted_rand(fit(table, config).posterior.state, table["truth"].to_numpy()) > 0.9
    tires = simulate("tires", trials=300)  # learning it all in fewer sessions would be a jump
    assert fit(tires, config, 300).diagnostics["mean_states"] < 1.5


def test_the_order_of_the_options_changes_nothing():
    table = responders.five_choice("steady", sessions=3, trials=150)
    one, other = (
        fit(table, {"data": {"options": list(order), "columns": {"side": "lit"}}}, 400)
        for order in ("abcde", "dbeac")
    )
    columns = one.trials.filter(like="p_choice").columns
    assert (one.trials[columns] - other.trials[columns]).abs().mean(axis=None) < 0.005
    biases = one.curves.filter(regex="^weight_bias_.$")
    assert (biases - other.curves[biases.columns]).abs().max(axis=None) < 0.08
    assert biases.sum(axis=1).abs().max() < 1e-3
