from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import ttest_1samp

from ioihsmm.data.read import read_animals
from ioihsmm.data.regressors import build_animal
from ioihsmm.errors import InputError
from ioihsmm.model.simulate import STANDARD, random_design, replay, trial_table
from ioihsmm.posterior.sampling import sample
from ioihsmm.settings.load import load_settings
from ioihsmm.settings.variants import variant_settings
from ioihsmm.store.archive import Archive
from ioihsmm.store.scores import KeptFolds
from ioihsmm.validation.ablations import with_ablations
from ioihsmm.validation.comparison import compare, describe
from ioihsmm.validation.crossval import crossvalidate, trial_scores
from ioihsmm.validation.held_out import assign_folds, hidden
from ioihsmm.validation.models import MODELS


def quick(**crossval):
    options = {"folds": 2, "chains": 1, "sweeps": 100, "glm_hmm": {"states": 2}, **crossval}
    return load_settings({"validation": {"crossval": options}})


@pytest.fixture(scope="module")
def switcher():
    """Leftward for the first half of each session, and rightward for the second."""
    rng = np.random.default_rng(0)
    design = random_design("a", [200] * 3, [-1, -0.25, 0.25, 1], rng)
    weights = np.repeat([[[2, -2, 0, -2.0]], [[2, -2, 0, 2.0]]], 3, axis=1)
    return replay(design, np.tile(np.repeat([1, 2], 100), 3), weights, STANDARD, rng).animal


def animal_of(choice):
    return build_animal("a", trial_table([len(choice)], 1.0, choice, 1.0), STANDARD)


def test_folds_follow_position_and_skip_missing_responses():
    animal = animal_of([1, 1, 0, 1, 1, 1, 1])
    assert assign_folds(animal, quick(folds=3)).tolist() == [0, 1, -1, 0, 1, 2, 0]
    assert assign_folds(animal, quick(block_trials=3)).tolist() == [0, 0, -1, 1, 1, 1, 0]
    with pytest.raises(InputError, match="block_trials of 7"):
        assign_folds(animal, quick(block_trials=7))


@pytest.mark.parametrize("model", MODELS)
def test_no_model_sees_a_held_out_choice(switcher, model):
    held_out, odd = np.arange(len(switcher.x)) % 3 == 0, np.arange(len(switcher.x)) % 3 == 1

    def p_right(flipped, hide):
        choice = np.where(flipped, -switcher.choice, switcher.choice)
        animal = build_animal("a", switcher.trials.assign(choice=choice), STANDARD)
        animal = animal if hide else replace(animal, x=switcher.x)
        settings = quick(sweeps=20, folds=3, hide_from_history=hide)
        p = np.exp(trial_scores(animal, [model], settings, folds=[0])[model].scores)
        return np.where(choice > 0, p, 1 - p)[held_out]

    left_in, unseen = p_right(False, hide=False), p_right(False, hide=True)
    np.testing.assert_allclose(p_right(held_out, hide=False), left_in, atol=1e-6)
    np.testing.assert_allclose(p_right(held_out, hide=True), unseen, atol=1e-6)
    assert not np.allclose(unseen, left_in)
    assert not np.allclose(p_right(odd, hide=False), left_in)


def test_a_regressor_that_hiding_silences_plays_no_part(small_mouse):
    animal, rows = small_mouse.animal, assign_folds(small_mouse.animal, quick()) == 0
    silent = ~hidden(animal, rows, quick()).x.any(axis=0)
    assert np.array(animal.regressors)[silent].tolist() == ["choice_1", "feedback"]


def test_the_score_is_the_log_of_the_mean_probability(monkeypatch):
    """Given a response: with omissions, a draw counts by how likely it is to respond."""
    weights = [np.tile(each, (3, 1)) for each in ([0.0, 2], [3.0, -1])]
    draws = [SimpleNamespace(trial_weights=lambda _, w=w: w) for w in weights]
    monkeypatch.setattr("ioihsmm.validation.models._draws", lambda *_: (draws, 1.0))
    settings = load_settings(quick(), {"model": {"omissions": True}, "regressors": {"use": "bias"}})
    animal = build_animal("a", trial_table([3], 1.0, [1, -1, 0], 1.0), settings.regressors)
    scores = trial_scores(animal, ["ioihsmm"], settings)["ioihsmm"].scores
    p = np.average([0.5, expit(3)], weights=expit([2, -1]))
    np.testing.assert_allclose(scores, np.log([p, 1 - p, np.nan]))


def test_states_predict_sudden_switches_best_whatever_the_cores(switcher):
    scores = crossvalidate(switcher, quick())
    assert list(scores) == [
        "subject",
        "model",
        "fold",
        "trials",
        "log_likelihood",
        "rhat",
        "unconverged",
    ]
    assert scores["rhat"].notna().tolist() == [True] * 2 + [False] * 10
    assert scores["trials"].tolist() == [300] * 12
    total = scores.groupby("model")["log_likelihood"].sum()
    assert total["ioihsmm"] > total["psytrack"] > total["session_glm"]
    pd.testing.assert_frame_equal(crossvalidate(switcher, quick(), cores=2), scores)


def test_chains_that_disagree_are_reported(switcher, monkeypatch):
    def disagreeing(animal, settings):
        samples = sample(animal, settings)
        samples.traces["log_likelihood"][0] += 100 * (animal.choice[0] == 0)  # in the first fold
        return samples

    monkeypatch.setattr("ioihsmm.validation.models.sample", disagreeing)
    scores = crossvalidate(switcher, quick(chains=2, sweeps=1000, models=["ioihsmm", "static_glm"]))
    assert scores["unconverged"].tolist() == [True, False, False, False]
    assert compare(scores)["unconverged_folds"].tolist() == [1, 0]
    assert "NOT converged: ioihsmm in 1 fold ('a')" in describe(compare(scores))
    assert "NOT" not in describe(compare(scores.query("fold == 1")))


def test_the_cache_is_used_only_for_the_same_data_and_settings(switcher, tmp_path):
    def new_folds(animal=switcher, **changes):
        before = set(tmp_path.rglob("*.npz"))
        settings = load_settings(quick(sweeps=20), changes)
        trial_scores(animal, ["ioihsmm", "psytrack"], settings, scorer=KeptFolds(Archive(tmp_path)))
        return {path.parent.name for path in set(tmp_path.rglob("*.npz")) - before}

    both = {"ioihsmm", "psytrack"}
    assert new_folds() == both
    assert new_folds(sampler={"chains": 3}) == set()
    assert new_folds(seed=1) == new_folds(model={"labels": 3}) == {"ioihsmm"}
    assert new_folds(validation={"crossval": {"sweeps": 21}}) == {"ioihsmm"}
    assert new_folds(validation={"crossval": {"session_steps": False}}) == {"psytrack"}
    assert new_folds(validation={"crossval": {"block_trials": 5}}) == both
    assert new_folds(validation={"crossval": {"hide_from_history": False}}) == both
    assert new_folds(validation={"crossval": {"scheme": "forecast"}}) == both
    assert new_folds(replace(switcher, x=switcher.x / 2)) == both


def test_the_regressions_score_as_known_on_ks014(real_data, pytestconfig):
    config = pytestconfig.rootpath / "config" / "examples" / "ibl_mice.yaml"
    as_published = {
        "model": {"preset": "paper"},
        "validation": {"crossval": {"hide_from_history": False}},
    }
    settings = load_settings(config, as_published)
    (animal,) = read_animals(real_data / "ibl" / "KS014_train.csv", settings)
    scores = trial_scores(animal, ["static_glm", "session_glm"], settings)
    assert scores["static_glm"].scores.mean() == pytest.approx(-0.5491, abs=1e-4)
    assert scores["session_glm"].scores.mean() == pytest.approx(-0.4728, abs=1e-4)


def test_differences_are_paired_by_fold_and_animals_count_alike():
    gains, sizes, rows = {"a": [1, 2, 6], "b": [-40, -10, -10]}, {"a": 10, "b": 100}, []
    for subject, by_fold in gains.items():
        for fold, gain in enumerate(by_fold):
            rows.append((subject, "psytrack", fold, sizes[subject], -50.0 * fold))
            rows.append((subject, "ioihsmm", fold, sizes[subject], gain - 50.0 * fold))
    scores = pd.DataFrame(rows, columns=["subject", "model", "fold", "trials", "log_likelihood"])
    rival = compare(scores).query("model == 'psytrack'")
    assert set(rival["reference"]) == {"ioihsmm"}
    assert rival["difference"].tolist() == pytest.approx([-0.3, 0.2, -0.05])
    # Folds overlap, and the mean allows for one more animal.
    for row, units, widening in (0, [-0.1, -0.2, -0.6], 2**0.5), (2, [-0.3, 0.2], 1.25**0.5):
        expected = widening * (ttest_1samp(units, 0).confidence_interval() - np.mean(units))
        ends = rival[["ci_low", "ci_high"]].iloc[row] - np.mean(units)
        assert ends.tolist() == pytest.approx(expected)
    assert "from ioihsmm" in describe(compare(scores)) and "-0.3000" in describe(compare(scores))
    assert set(compare(scores.replace("ioihsmm", "mine"))["reference"]) == {"psytrack"}


def test_the_ablation_that_hurts_is_the_part_that_the_animal_needs(switcher):
    """Without wander, which would stand in for most of a switch at the same place each day."""
    settings = with_ablations(load_settings(quick(), {"model": {"wander": False}}))
    loss = compare(crossvalidate(switcher, settings)).set_index("model")["difference"]
    assert set(loss.index) == {
        "ioihsmm", "without_drift", "one_state", "geometric_durations", "without_history",
        "without_feedback",
    }  # fmt: skip
    assert not variant_settings(with_ablations(quick()))["without_wander"].model.wander
    assert loss["one_state"] < -0.04
    assert loss.drop("one_state").abs().max() < 0.03


def test_ablations_take_lagged_regressors_along_and_skip_what_changes_nothing():
    use = ["stimulus", "choice_1", "history", "history:stimulus", "feedback_2"]
    settings = load_settings({"regressors": {"use": use}, "model": {"labels": 1}})
    found = variant_settings(with_ablations(settings))
    assert found["without_history"].regressors.use == ("stimulus", "feedback_2")
    assert found["without_feedback"].regressors.use == (
        "stimulus",
        "choice_1",
        "history",
        "history:stimulus",
    )
    assert "one_state" not in found


def test_one_state_without_drift_predicts_as_one_regression(small_mouse):
    one_state = {"model": {"labels": 1, "drift_variance": 0, "wander": False}}
    settings = load_settings(quick(chains=4, sweeps=1000), one_state)
    scores = trial_scores(small_mouse.animal, ["ioihsmm", "static_glm"], settings)
    assert np.nanmean(np.abs(scores["ioihsmm"].scores - scores["static_glm"].scores)) < 0.01


def test_a_variant_scores_as_a_run_with_its_settings_would(switcher):
    lagged = {"regressors": {"use": ["stimulus", "choice_1"]}, "model": {"preset": "flexible"}}
    settings = quick(sweeps=20, models=["static_glm", "ioihsmm"], variants={"lagged": lagged})
    scores = crossvalidate(switcher, settings)
    alone = load_settings(quick(sweeps=20, models="ioihsmm"), lagged)
    expected = crossvalidate(build_animal("a", switcher.trials, alone.regressors), alone)
    assert scores["model"].unique().tolist() == ["static_glm", "ioihsmm", "lagged"]
    assert scores["log_likelihood"][4:].tolist() == expected["log_likelihood"].tolist()
    assert set(compare(scores)["reference"]) == {"ioihsmm"}


@pytest.mark.parametrize(
    ("variants", "message"),
    [
        ({"v": {"model": {"label": 3}}}, r"variants\.v, model\.label: unknown.*labels"),
        ({"v": {"preset": "flexible"}}, r"nearest is model\.preset"),
        ({"v": {"data": {"subjects": ["b"]}}}, r"sets data\.subjects.*same trials"),
        ({"v": {"validation": {"crossval": {"folds": 3}}}}, r"sets validation\.crossval\.folds"),
        ({"v": {"sampler": {"sweeps": 50}}}, r"sets sampler\.sweeps"),
        ({"v": {"model": {"infer_drift": True}}}, "needs a drift_variance"),
        ({"psytrack": {}}, "expected names other than"),
        ({"v": "flexible"}, "dictionary"),
    ],
)
def test_a_faulty_variant_is_refused_with_the_settings(variants, message):
    crossval = {"variants": variants}
    with pytest.raises(InputError, match=message):
        load_settings({"model": {"drift_variance": 0}, "validation": {"crossval": crossval}})
