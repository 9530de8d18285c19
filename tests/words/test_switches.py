import numpy as np
import pytest
from oracle import learners
from results.made import posterior, runs, table
from words.cohorts import judged_switches

import ioihsmm

WEIGHTS = {0: [0, 0, 0, -2], 1: [0, 0, 0, 2], 2: [3, -3, 0, 0]}


def fit_of(*labellings, lengths=(300, 300)):
    return ioihsmm.Fit(posterior(table(lengths), [[(own, WEIGHTS) for own in labellings]]))


def test_a_switch_has_the_share_and_the_spread_of_its_draws():
    placed = [runs((0, 400 + shift), (1, 200 - shift)) for shift in range(-20, 21)]
    fit = fit_of(*placed, *[runs((0, 300), (1, 300))] * 9)
    trial = fit.trials["trial"][400]
    assert fit.switches.to_numpy().tolist() == [
        ["m", "2", trial, trial - 19, trial + 19, 1, 2, 0.82]
    ]


def test_a_brief_visit_is_two_switches_however_unsure_its_place():
    visits = [runs((0, start), (1, 15), (0, 585 - start)) for start in range(100, 160, 3)]
    found = fit_of(*visits).switches
    assert found["p"].tolist() == [1, 1] and np.diff(found["trial"]) == 15


def test_draws_that_lack_a_switch_do_not_borrow_its_neighbour():
    both, later = runs((0, 100), (1, 20), (0, 30), (1, 450)), runs((0, 150), (1, 450))
    found = fit_of(*[both] * 6, *[later] * 4).switches
    assert found["p"].tolist() == [0.6, 0.6, 1]
    assert (found["trial_low"] == found["trial_high"]).all()


def test_neither_a_night_nor_a_minority_makes_a_switch():
    found = fit_of(*[runs((0, 300), (1, 300))] * 6, *[runs((0, 200), (1, 400))] * 4).switches
    assert found.empty and list(found)[1:3] == ["session", "trial"]


@pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning")
def test_sure_switches_of_a_simulated_animal_are_true():
    frame = learners.jumping_learner("recurring", 2.5, 100, sessions=6, trials=400)
    fit = ioihsmm.fit(frame, chains=1, sweeps=300, cores=1, progress=False)
    found, true = judged_switches(fit, frame)
    sure = found.query("p > 0.8")
    assert len(sure) >= 0.75 * true and sure["covered"].mean() >= 0.8


@pytest.mark.parametrize(("drawn", "states"), [(4, 2), (9, 3)])
def test_a_small_state_stays_only_if_the_draws_support_it(drawn, states):
    """Otherwise its trials are most often in the state of another session, or in its neighbour."""

    def with_middle(label):
        return runs((1, 600), (0, 200), (label, 10), (0, 390))

    rest = 10 - drawn
    others = [with_middle(1)] * (rest - rest // 3) + [with_middle(0)] * (rest // 3)
    fit = fit_of(*[with_middle(2)] * drawn, *others, lengths=(600, 600))
    assert fit.trials["state"][805] == (1 if states == 2 else 3)
    assert len(fit.repertoire) == states
