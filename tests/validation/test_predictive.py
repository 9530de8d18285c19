import numpy as np
import pytest

from ioihsmm.data.animal import CORRECT
from ioihsmm.data.regressors import build_animal
from ioihsmm.errors import InputError
from ioihsmm.model.simulate import STANDARD, random_design, trial_table
from ioihsmm.plots.animal import Heading
from ioihsmm.plots.predictive import plot_checks, plot_flagged
from ioihsmm.settings.load import load_settings
from ioihsmm.support.files import read_table, write_table
from ioihsmm.validation.predictive import check_predictions
from ioihsmm.validation.recovery import fit_blind

SETTINGS = load_settings(
    {"sampler": {"chains": 1}, "model": {"labels": 1, "drift_variance": 8}}
)  # a GLM per session
HEADING = Heading("$x^$", False, "paper", "States", False, "NOT converged")


def checks_of(trials):
    animal = build_animal("$x^$", trials, STANDARD)
    return check_predictions(fit_blind(animal, SETTINGS, 200), SETTINGS)


def test_sessions_that_the_model_made_are_seldom_flagged(small_fit):
    checks = check_predictions(small_fit, SETTINGS)
    assert checks.groupby("session")["flagged"].any().sum() <= 1
    responded = small_fit.animal.trials.query("choice != 0")
    accuracy = responded.groupby("session", sort=False)["reward"].mean()
    np.testing.assert_allclose(checks.query("statistic == 'accuracy'")["observed"], accuracy)


def test_each_misfit_flags_its_session_and_statistic():
    rng = np.random.default_rng(0)
    stimulus = random_design("a", [400] * 4, [-1, -0.5, 0.5, 1], rng).trials["stimulus"].to_numpy()
    choice = rng.choice([-1, 1], 1600)
    choice[:400] = np.cumprod(rng.choice([-1, 1], 400, p=[0.85, 0.15]))
    choice[800:1200] = np.where(np.abs(stimulus[800:1200]) == 1, 1, -1)
    checks = checks_of(trial_table([400] * 4, stimulus, choice, choice == np.sign(stimulus)))
    flags = set(checks.loc[checks["flagged"], ["session", "statistic"]].itertuples(index=False))
    assert flags == {("1", "lag1_correlation"), ("3", "p_right")}
    assert "2 of 4 sessions: 1, 3." in plot_checks(checks, HEADING)[1]
    assert plot_checks(checks, HEADING)[1].endswith("States NOT converged; preset paper.")
    caption = plot_flagged(checks, False, "paper", ["$x^$"])[1]
    assert "2 flagged sessions of 4" in caption and "NOT converged in 1 of 1 animal" in caption


def test_in_a_bandit_accuracy_is_the_share_of_choices_of_the_better_side():
    rng = np.random.default_rng(0)
    choice = rng.choice([-1, 1], 300, p=[0.2, 0.8])
    trials = trial_table([300], 0.0, choice, rng.random(300) < 0.3).assign(**{CORRECT: 1})
    settings = load_settings({"sampler": {"chains": 1}, "model": {"preset": "flexible"}})
    fitted = fit_blind(build_animal("a", trials, STANDARD), settings, 100)
    accuracy = check_predictions(fitted, settings).iloc[0]
    assert accuracy["observed"] == np.mean(choice == 1)
    assert accuracy["expected"] == pytest.approx(accuracy["observed"], abs=0.03)


def test_odd_sessions_are_kept_and_drawn(tmp_path):
    choice = [1, 0, 0, 0, *[1] * 30]
    trials = trial_table([1, 3, 30], np.linspace(-1, 1, 34), choice, np.nan)
    write_table(checks_of(trials), tmp_path / "checks.csv")
    checks = read_table(tmp_path / "checks.csv")
    assert checks["session"].unique().tolist() == ["1", "2", "3"]
    assert checks.loc[checks["trials"] == 0, ["observed", "p_value"]].isna().all(axis=None)
    assert not checks["flagged"].any()
    plot_checks(checks, HEADING)[0].savefig(tmp_path / "checks.png")


def test_a_level_that_could_flag_nothing_is_refused():
    with pytest.raises(InputError, match="can flag nothing"):
        load_settings({"validation": {"predictive": {"replicates": 50, "level": 0.01}}})
