import numpy as np
import pandas as pd
import pytest
from oracle.learners import smooth_learner
from validation.calibration import prior_animal
from validation.misfits import copies_earlier_choices, errs_on_easy_trials

from ioihsmm.data.animal import CORRECT
from ioihsmm.data.read import read_animals
from ioihsmm.data.regressors import build_animal
from ioihsmm.model.simulate import STANDARD, trial_table
from ioihsmm.plots.animal import Heading
from ioihsmm.plots.predictive import plot_checks, plot_flagged
from ioihsmm.settings.load import load_settings
from ioihsmm.support.files import read_table, write_table
from ioihsmm.validation.predictive import check_predictions
from ioihsmm.validation.recovery import fit_blind

SETTINGS = load_settings({"sampler": {"chains": 1}})
HEADING = Heading("$x^$", False, "paper", "States", False, "NOT converged")


def checks_of(animal):
    return check_predictions(fit_blind(animal, SETTINGS, 200), SETTINGS)


def test_on_animals_from_the_model_the_checks_are_neither_strict_nor_lenient():
    """Without allowing for what the fit absorbs, the z of accuracy has an SD of about one half."""
    checks = pd.concat(
        checks_of(prior_animal(f"a{n}", [200] * 15, SETTINGS).animal) for n in range(8)
    )
    assert 0.01 < checks.groupby(["subject", "session"])["flagged"].any().mean() < 0.1
    assert checks.groupby("statistic")["z"].std().between(0.75, 1.2).all()


@pytest.mark.parametrize(
    ("kind", "misfit", "statistic"),
    [
        ("win_stay", lambda table, rng: table, "feedback"),
        ("steady", copies_earlier_choices, "choice_2"),
        ("steady", errs_on_easy_trials, "p_right"),
    ],
)
def test_a_habit_that_the_model_lacks_is_flagged_and_named(kind, misfit, statistic):
    table = misfit(smooth_learner(kind, sessions=6, trials=800), np.random.default_rng(0))
    checks = checks_of(*read_animals(table, load_settings({"regressors": {"use": STANDARD.use}})))
    count = checks.loc[checks["flagged"], "session"].nunique()
    assert count >= 3

    assert f"in {count} of 6 sessions: " in plot_checks(checks, HEADING)[1]
    figure, caption = plot_flagged(checks, 0.05, False, "paper", [f"{kind}_0"])
    assert f"in {count} of 6 sessions, where chance would flag about 0.3." in caption
    assert "NOT converged in 1 of 1 animal" in caption
    (note,) = figure.axes[0].child_axes[0].get_yticklabels()
    assert note.get_text() == f"{count} of 6; worst on {statistic}"


def test_what_is_observed_is_the_share_of_choices_that_follow_each_rule():
    choice, better = [1, 1, -1, 0, -1, -1, -1], [1, 1, 1, 1, -1, -1, 0]
    trials = trial_table([7], 0.0, choice, [1, 0, 0, 0, 0, 0, 1]).assign(**{CORRECT: better})
    checks = checks_of(build_animal("a", trials, STANDARD)).set_index("statistic")
    rules = ["accuracy", "choice_1", "feedback", "p_right"]
    assert checks.loc[rules, "trials"].tolist() == [5, 4, 4, 6]
    assert checks.loc[rules, "observed"].tolist() == pytest.approx([4 / 5, 3 / 4, 2 / 4, 2 / 6])


def test_odd_sessions_are_checked_and_drawn(tmp_path):
    trials = trial_table([1, 3, 30], np.linspace(-1, 1, 34), [1, 0, 0, 0, *[1] * 30], np.nan)
    write_table(checks_of(build_animal("$x^$", trials, STANDARD)), tmp_path / "checks.csv")
    checks = read_table(tmp_path / "checks.csv")
    assert checks["session"].unique().tolist() == ["1", "3"]  # the second has no response
    assert checks["p"].notna().all() and not checks["flagged"].any()
    plot_checks(checks, HEADING)[0].savefig(tmp_path / "checks.png")
    plot_flagged(checks, 0.05, False, "paper", [])[0].savefig(tmp_path / "flagged.png")
