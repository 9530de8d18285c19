"""Scores, forecasts and checks for five choices, go/no-go and omissions, on simulated animals."""

import numpy as np
import pandas as pd
import pytest
from oracle.responders import CONFIGS, HOLES, TASKS

import ioihsmm
from ioihsmm.analysis.neural.covariates import covariates_of
from ioihsmm.data.read import read_animals
from ioihsmm.data.regressors import build_animal
from ioihsmm.errors import InputError
from ioihsmm.model.simulate import trial_table
from ioihsmm.plots.animal import Heading
from ioihsmm.plots.comparison import plot_crossval
from ioihsmm.plots.predictive import plot_checks
from ioihsmm.posterior.partitions import adjusted_rand
from ioihsmm.settings.load import load_settings
from ioihsmm.settings.variants import variant_settings
from ioihsmm.validation.ablations import with_ablations
from ioihsmm.validation.cases import simulate_case
from ioihsmm.validation.crossval import crossvalidate, trial_scores
from ioihsmm.validation.held_out import held_out_rows, hidden, inner_folds
from ioihsmm.validation.predictive import check_predictions
from ioihsmm.validation.recovery import fit_blind, recover_replay
from ioihsmm.validation.sensitivity import Findings

pytestmark = pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning")
CROSSVAL = {"folds": 3, "chains": 1, "sweeps": 100, "glm_hmm": {"states": 4, "starts": 2}}
MAZE = {"data": {"options": list("abcd"), "repeats": False, "columns": {"stimulus": False}}}


def quick(config, **crossval):
    return load_settings(config, {"validation": {"crossval": CROSSVAL | crossval}})


@pytest.fixture(scope="module", params=TASKS)
def study(request):
    """A fit of four sessions with planted states, their table, and that of a fifth."""
    trials = 400 if request.param == "go_nogo" else 250  # with fewer, its states get near copies
    table = TASKS[request.param]("planted", sessions=5, trials=trials)
    past, later = table[table["session"] < 5], table[table["session"] == 5]
    fit = ioihsmm.fit(past, CONFIGS[request.param], chains=2, sweeps=300, progress=False)
    return fit, past, later


def test_models_with_states_predict_planted_states_best(study):
    posterior = study[0].posterior
    models = ["ioihsmm", "glm_hmm", "dynamic_glm_hmm", "static_glm"]
    scores = trial_scores(posterior.animal, models, quick(posterior.settings), folds=[0])
    ours, static, dynamic, one = (np.nanmean(scores[model].scores) for model in models)
    assert min(ours, static, dynamic) > one + 0.01
    assert abs(ours - static) < 0.04


def test_later_sessions_are_predicted_and_simulated(study):
    fit, _, later = study
    task, predicted = fit.posterior.animal.task, fit.predict(later)
    columns = [*task.columns, *["p_no_response"] * task.omissions]
    assert list(predicted)[2 : 3 + len(columns)] == [*columns, "p_state_1"]
    if task.options:
        np.testing.assert_allclose(predicted[columns].sum(axis=1), 1)
        made = predicted[columns].to_numpy()[later[["choice"]].to_numpy() == HOLES]
        gain = pd.Series(np.log(5 * made)).groupby(later["truth"].to_numpy() > 0).mean()
        assert abs(gain[False]) < 0.15 and gain[True] > 0.3  # the first state guesses
    elif task.omissions:  # which alone tell the first two states apart
        by_state = predicted["p_no_response"].groupby(later["truth"].to_numpy() == 1).mean()
        assert by_state[False] < 0.15 and by_state[True] > 0.4
    else:
        assert np.corrcoef(predicted["p_go"], later["choice"] == "lick")[0, 1] > 0.5

    played = fit.simulate(later, seed=0)
    assert set(played["choice"].dropna()) <= set(study[1]["choice"].dropna())
    assert played["choice"].isna().any() == task.omissions
    assert not played["choice"].equals(later["choice"])


def test_filtered_states_follow_the_truth_and_the_export_names_the_responses(study):
    fit, past, _ = study
    table, names = fit.predictors(), fit.posterior.animal.task.names
    assert adjusted_rand(past["truth"].to_numpy(), table["state"].to_numpy()) > 0.6
    assert set(table["choice"].dropna()) == set(names)
    assert table["choice"].isna().tolist() == past["choice"].isna().tolist()


def test_a_signal_of_the_responses_is_all_in_the_covariates(study):
    fit, past, _ = study
    signal = pd.get_dummies(past["choice"], dummy_na=True).to_numpy(float)
    known = np.c_[covariates_of(fit.posterior.animal, ()).behaviour, np.ones(len(past))]
    np.testing.assert_allclose(known @ np.linalg.lstsq(known, signal)[0], signal, atol=1e-6)


def test_the_checks_suit_the_task_and_pass_an_animal_that_the_model_describes(study):
    fit, past, _ = study
    checks, task = (
        check_predictions(fit.posterior, fit.posterior.settings),
        fit.posterior.animal.task,
    )
    assert 0.5 < checks["z"].std() < 1.25
    assert checks.groupby("session")["flagged"].any().sum() <= 1
    counts = (checks["observed"] * checks["trials"]).groupby(checks["statistic"]).sum().round()
    if task.options:
        assert counts["p_choice_c"] == (past["choice"] == "c").sum()
        assert counts["p_cued"] == counts["accuracy"] == past["reward"].sum()
    elif task.omissions:
        assert counts["p_no_response"] == past["choice"].isna().sum() > counts["omits_again"] > 0
    else:
        assert counts["p_go"] == (past["choice"] == "lick").sum()
        assert counts["accuracy"] == (past["choice"] == past["tone"]).sum()
    figure, _ = plot_checks(checks, Heading.of(fit.posterior))
    labels = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert len(set(labels)) == len(checks.drop_duplicates(["statistic", "stimulus"]))


def test_a_replay_is_recovered_and_findings_have_the_tasks_measures(study):
    posterior = study[0].posterior
    small = {"sweeps": 600, "sessions": 5, "trials": 100}
    settings = load_settings(posterior.settings, {"validation": {"recovery": small}})
    scores = recover_replay(posterior, settings).scores.iloc[0]
    assert scores["adjusted_rand"] > 0.7 and scores["coverage"] > 0.8
    measures = {name.split()[0] for name in Findings.of(posterior, settings).curve.index}
    assert len(measures - {"performance", "bias"}) == len(settings.task.columns)

    invented = simulate_case("one_drifting_1", settings).animal
    assert invented.task.has_sides and invented.omitted.any() == settings.task.omissions
    assert fit_blind(invented, settings, 20).settings.task == invented.task


def test_psytrack_is_left_out_with_its_reason():
    table, config = TASKS["five_choice"]("steady", sessions=2, trials=50), CONFIGS["five_choice"]
    found = ioihsmm.crossvalidate(table, config, models="static_glm,psytrack", progress=False)
    assert set(found.scores["model"]) == {"static_glm"}
    reason = "PsyTrack is left out: it is defined for two responses, and this task has 5."
    assert reason in str(found)
    assert reason in plot_crossval(found.differences, load_settings(config))[1]
    with pytest.raises(InputError, match=reason):
        ioihsmm.crossvalidate(table, config, models="psytrack", progress=False)


@pytest.mark.parametrize("scheme", ["interleaved", "forecast"])
def test_omissions_are_held_out_too_and_the_same_choices_are_scored(scheme):
    variants = {"without": {"model": {"omissions": False}}}
    models = ["static_glm", "session_glm", "psytrack", "ioihsmm"]
    settings = quick(
        CONFIGS["omitting"], scheme=scheme, sweeps=20, models=models, variants=variants
    )
    (animal,) = read_animals(TASKS["omitting"]("planted", sessions=2, trials=90), settings)
    rows = held_out_rows(animal, settings, 0)
    assert rows.sum() == (60 if scheme == "interleaved" else 90) > (animal.choice[rows] != 0).sum()
    blind = hidden(animal, rows, settings)
    assert (np.sum(inner_folds(blind, settings), axis=0) == ~rows).all()
    scores = crossvalidate(animal, settings)
    assert scores.groupby("fold")["trials"].nunique().eq(1).all()

    # A regression learns nothing about the choices from the omissions.
    plain = load_settings(
        settings,
        {"model": {"omissions": False}, "validation": {"crossval": {"models": models[:2]}}},
    )
    same = crossvalidate(build_animal(animal.subject, animal.trials, plain.regressors), plain)
    both = [each[each["model"].isin(models[:2])]["log_likelihood"] for each in (scores, same)]
    np.testing.assert_allclose(*both, atol=1e-2)


def test_the_option_that_cannot_be_repeated_does_not_give_a_held_out_choice_away():
    settings = quick(MAZE, folds=2, block_trials=2)

    def blind(choice):
        animal = build_animal("a", trial_table([6], 0.0, choice, 1.0), settings.regressors)
        return hidden(animal, held_out_rows(animal, settings, 1), settings)

    one, other = blind([1, 2, 3, 4, 1, 2]), blind([1, 2, 4, 3, 1, 2])
    np.testing.assert_array_equal(one.available[4:], other.available[4:])
    assert (~one.available).tolist() == (np.c_[[0, 1, 2, 3, 0, 1]] == [1, 2, 3, 4]).tolist()
    np.testing.assert_array_equal(one.x, other.x)


def test_in_a_maze_only_what_could_be_chosen_is_checked():
    settings, rng = load_settings(MAZE, {"sampler": {"chains": 1}}), np.random.default_rng(0)
    choice = 1 + rng.integers(1, 4, 300).cumsum() % 4
    animal = build_animal("a", trial_table([300], 0.0, choice, 1.0), settings.regressors)
    checks = check_predictions(fit_blind(animal, settings, 100), settings).set_index("statistic")
    assert "choice_1" not in checks.index and not checks["flagged"].any()
    assert checks.loc["p_choice_a", "trials"] == 300 - (choice[:-1] == 1).sum()
    assert checks.loc["choice_2", "observed"] == pytest.approx(np.mean(choice[2:] == choice[:-2]))


def test_ablations_and_priors_suit_the_task():
    omitting = load_settings(CONFIGS["omitting"])
    assert not variant_settings(with_ablations(omitting))["without_omissions"].task.omissions
    maze = load_settings(MAZE, {"regressors": {"use": "bias"}})
    assert variant_settings(with_ablations(maze))["with_feedback"].regressors.use[1] == "feedback_2"
    routeless = variant_settings(with_ablations(load_settings(MAZE)))["without_routes"]
    assert routeless.regressors.use == ("rewarded_trace", "choice_2", "bias")
    with pytest.raises(InputError, match="which is no prior"):
        load_settings({"validation": {"sensitivity": {"priors": {"p": CONFIGS["omitting"]}}}})
