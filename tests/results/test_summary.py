import numpy as np
import pytest
from results.made import posterior, runs, table
from scipy.special import expit

from ioihsmm import Fit
from ioihsmm.posterior import summary
from ioihsmm.posterior.partitions import adjusted_rand

TABLE = table([100, 100])
TWO = runs((0, 130), (1, 70))


def test_states_are_numbered_by_first_appearance_whatever_their_labels():
    found = posterior(TABLE, [[runs((7, 130), (2, 70))] * 3, [runs((2, 130), (9, 70))] * 3])
    np.testing.assert_array_equal(found.state, TWO + 1)
    np.testing.assert_array_equal(found.probabilities, np.eye(3)[TWO])
    assert found.diagnostics["chain_agreement"] == {"min": 1, "mean": 1}
    assert found.diagnostics["advice"] == {}


def test_a_state_that_the_estimate_lacks_is_other():
    third = runs((0, 130), (1, 50), (2, 20))
    trials = Fit(posterior(TABLE, [[TWO, TWO, TWO, third]] * 2)).trials
    assert list(trials) == [
        *("subject", "session", "trial", "state"),
        *("p_state_1", "p_state_2", "p_other", "p_right"),
    ]
    assert trials.loc[190, ["p_state_1", "p_state_2", "p_other"]].tolist() == [0, 0.75, 0.25]


def test_a_chance_state_of_the_best_draw_is_pruned_and_a_shared_one_is_kept():
    def with_blip(at):
        labels = runs((0, 130), (1, 2), (0, 68))
        labels[at : at + 3] = 2
        return labels

    found = posterior(TABLE, [[with_blip(at) for at in (0, 20, 50, 97, 100, 197)]] * 2)
    np.testing.assert_array_equal(found.state, runs((1, 130), (2, 2), (1, 68)))
    assert Fit(found).states["p_active"].tolist() == [1, 1, 1]


@pytest.mark.parametrize("merged_draws", [0, 1])
def test_the_estimate_keeps_a_change_that_nearly_every_draw_has(merged_draws):
    """The trials between are so doubtful that one state would be nearest to all draws."""
    rng = np.random.default_rng(0)
    changing = [np.r_[[0] * 30, rng.integers(2, size=14).repeat(10), [1] * 30] for _ in range(20)]
    state = posterior(TABLE, [changing + [np.zeros(200, int)] * merged_draws] * 2).state
    assert set(state[:30]) == {1} and set(state[-30:]) == {2}


def test_weights_and_measures_follow_the_state_and_not_the_label():
    good, biased = (3, -2, 1, 0.5), (0, 0, 0, -1)
    chains = [[(TWO, {0: good, 1: biased})] * 2, [(1 - TWO, {1: good, 0: biased})] * 2]
    found = posterior(TABLE, chains)
    states = Fit(found).states
    assert states[["state", "session", "trials"]].to_numpy().tolist() == [
        [1, "1", 100],
        [1, "2", 30],
        [2, "2", 70],
    ]
    half = np.tanh(2.5) / np.tanh(5)
    expected = {
        "weight_left_low": -2,
        "lapse_left": expit(-1.5),
        "lapse_right": expit(-3.5),
        "performance": expit(np.array([3.5, 3 * half + 0.5, 1.5, 2 * half - 0.5])).mean(),
    }
    assert states.loc[0, list(expected)].to_dict() == pytest.approx(expected, abs=1e-6)
    assert states.loc[2, "bias"] == pytest.approx(expit(-1), abs=1e-6)
    logits = (found.animal.x * np.array([good, biased])[TWO]).sum(1)
    np.testing.assert_allclose(found.expected["p_right"], expit(logits), atol=1e-6)


def test_a_state_takes_no_weights_from_a_draw_that_has_only_a_sliver_of_it():
    good, biased, wild = (3, -3, 0, 0), (0, 0, 0, -1), (-6, 6, 0, 6)
    sliver = runs((0, 195), (1, 5))
    chain = [(TWO, {0: good, 1: biased})] * 3 + [(sliver, {0: good, 1: wild})]
    row = Fit(posterior(TABLE, [chain] * 2)).states.iloc[-1]
    assert row[["p_active", "weight_bias", "weight_bias_high"]].tolist() == [0.75, -1, -1]


def test_intervals_hold_95_percent_of_the_draws():
    chain = [(np.zeros(200, int), {0: (0, 0, 0, bias)}) for bias in np.linspace(0, 1, 81)]
    row = Fit(posterior(TABLE, [chain])).states.iloc[0]
    interval = row[["weight_bias_low", "weight_bias", "weight_bias_high"]].tolist()
    assert interval == pytest.approx([0.025, 0.5, 0.975])


def test_a_psychometric_function_has_only_the_stimuli_that_the_state_had_met():
    frame = TABLE.assign(stimulus=[-1, 1] * 50 + [-1, 0.25] * 50)
    curves = Fit(posterior(frame, [[TWO]] * 2)).psychometrics
    assert curves.groupby(["state", "session"])["stimulus"].agg(list).to_dict() == {
        (1, "1"): [-1, 1],
        (1, "2"): [-1, 0.25, 1],
        (2, "2"): [-1, 0.25],
    }


def test_one_dissenting_chain_is_kept_and_its_session_is_disputed():
    found = posterior(TABLE, [[TWO] * 2] * 3 + [[np.zeros(200, int)] * 2])
    assert found.probabilities[-1].tolist() == [0.25, 0.75, 0]
    assert found.diagnostics["disagreement"] == {"1": 0, "2": 0.7}
    assert Fit(found).sessions["disputed"].tolist() == [False, True]
    assert Fit(found).cooccupancy["with_1"].iloc[[0, -1]].tolist() == [1, 0.25]


def test_one_chain_claims_no_agreement():
    found = Fit(posterior(TABLE, [[TWO]], sampler={"chains": 1}))
    assert found.sessions["disagreement"].isna().all()
    assert "NOT converged" in str(found)
    assert "Run several" in str(found)


def test_thinning_for_size_keeps_every_chain_and_happens_once(small_fit, monkeypatch):
    monkeypatch.setattr("ioihsmm.posterior.thinning.KEPT_BYTES", 10_000)
    once = summary.summarise(small_fit.animal, small_fit.samples, small_fit.settings)
    twice = summary.summarise(once.animal, once.samples, once.settings)
    first, second = map(len, once.samples.draws)
    assert 1 < first == second < len(small_fit.samples.draws[0])
    np.testing.assert_array_equal(once.probabilities, twice.probabilities)


def test_a_real_fit_resembles_the_truth(small_fit, small_mouse):
    assert adjusted_rand(small_fit.state, small_mouse.state) > 0.3
    np.testing.assert_allclose(Fit(small_fit).trials.filter(regex="p_state|p_other").sum(axis=1), 1)
    assert np.corrcoef(small_fit.expected["p_right"], small_fit.animal.choice)[0, 1] > 0.4
