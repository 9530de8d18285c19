import numpy as np

from ioihsmm.data.animal import CORRECT
from ioihsmm.data.regressors import build_animal
from ioihsmm.model.simulate import STANDARD, random_design, replay, trial_table
from ioihsmm.settings.regressors import RegressorSettings


def test_each_state_and_session_uses_its_own_weights():
    rng = np.random.default_rng(0)
    design = random_design("a", [4, 4], [-1, 0, 1], rng)
    weights = np.zeros((2, 2, 4))
    weights[..., 3] = [[50, -50], [-50, 50]]
    played = replay(design, np.array([1, 1, 2, 2, 1, 2, 2, 2]), weights, STANDARD, rng).animal
    assert played.choice.tolist() == [1, 1, -1, -1, -1, 1, 1, 1]
    assert (played.trials["reward"] == (played.choice == design.choice)).all()


def test_new_choices_and_rewards_are_fed_back():
    rng, settings = np.random.default_rng(0), RegressorSettings(use=("feedback",))
    design = random_design("a", [200], [-1, 1], rng)
    design = build_animal("a", design.trials, settings)
    played = replay(design, np.ones(200, int), np.full((1, 1, 1), 50.0), settings, rng).animal
    # Win-stay, lose-switch always picks the side that was rewarded last.
    assert (played.choice[1:] == design.choice[:-1]).all()


def test_missing_responses_and_unknown_rewards_stay_so():
    trials = trial_table([3], [1, 0, -1], [0, -1, -1], [0, np.nan, 1])
    weights = np.array([[[0, 0, 0, 50.0]]])
    animal, rng = build_animal("a", trials, STANDARD), np.random.default_rng(0)
    played = replay(animal, np.ones(3, int), weights, STANDARD, rng).animal
    assert played.simulated
    assert played.choice.tolist() == [0, 1, 1]
    np.testing.assert_array_equal(played.trials["reward"], [0, np.nan, 0])


def test_in_a_bandit_the_other_choice_is_rewarded_as_often_as_its_like():
    rng, settings = np.random.default_rng(0), RegressorSettings(use=("bias",))
    better, choice = rng.choice([-1, 1], (2, 4000))
    reward = rng.random(4000) < np.where(choice == better, 0.4, 0.1)
    table = trial_table([4000], 0.0, choice, reward).assign(**{CORRECT: better})
    animal = build_animal("a", table, settings)
    played = replay(animal, np.ones(4000, int), np.full((1, 1, 1), 50.0), settings, rng).animal
    earned = played.trials["reward"].to_numpy()
    assert (earned == reward)[choice == 1].all()
    rates = [earned[(choice == -1) & (better == side)].mean() for side in (1, -1)]
    np.testing.assert_allclose(rates, [0.4, 0.1], atol=0.05)
