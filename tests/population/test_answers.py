"""Measures, curves, verdicts and sentences, as `Population` gives them."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from population.handmade import FLAT, GOOD, fit, said, staged, tables_of

import ioihsmm
from ioihsmm.analysis.checks import check_analysis
from ioihsmm.data.animal import CORRECT
from ioihsmm.plots.population import population_figures
from ioihsmm.settings import Settings

pytestmark = pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning")
SUBJECTS = pd.DataFrame(
    {"subject": [f"m{i}" for i in range(12)], "genotype": ["KO", "WT"] * 6, "Age": range(12)}
).assign(grams=[20.5, 30] * 5 + [99, None])
GROUPS = {"traits": "age", "measures": ["sessions_to_stage_3", "grams"], "permutations": 999}


@pytest.fixture(scope="module")
def population():
    """Knock-outs take two sessions longer. One animal's stages alone have converged."""
    fits = [
        fit(staged(1, 3 - 2 * (i % 2), 2), subject=f"m{i}", converged=True if i else ["stages"])
        for i in range(12)
    ]
    config = {"analysis": {"groups": GROUPS}}
    return ioihsmm.Population(map(ioihsmm.Fit, fits), config, groups=SUBJECTS)


def test_counts_of_states_are_posterior_means_without_slivers():
    one, two = [("a", 1000, FLAT)], [("a", 500, FLAT), ("b", 495, GOOD), ("c", 5, GOOD)]
    tables = tables_of(fit([one], [two], [two], [two]))
    assert tables["subjects"]["states"].item() == 1.75
    assert set(tables["timeline"]["states_in_use"]) == {1.75}
    shares = tables["timeline_shares"].groupby("states_in_use")["share"].mean()
    assert shares.to_dict() == {1: 0.25, 2: 0.75}
    assert "on average 1.8 states" in said(tables)


def test_sessions_fill_equal_shares_of_the_timeline():
    one, two = [("a", 100, FLAT)], [("a", 94, FLAT), ("b", 6, GOOD)]
    sliver = [("a", 95, FLAT), ("b", 5, GOOD)]
    tables = tables_of(fit([one, sliver, two]), fit([two], subject="m2"), timeline_points=6)
    assert tables["timeline"]["states_in_use"].tolist() == [1, 1, 1, 1, 2, 2] + [2] * 6
    means = tables["timeline_means"].query("quantity == 'states_in_use'")
    assert means["mean"].tolist() == [1.5] * 4 + [2, 2]


def test_curves_are_means_over_each_groups_animals(population):
    curves = population.tables["curves"].set_index(["over", "group"]).sort_index(kind="stable")
    assert curves.loc["sessions", "WT"]["performance"].tolist() == pytest.approx(
        [0.5, 0.7, 0.9, 0.9]
    )
    everyone = curves.loc["sessions", "all"]
    assert everyone["animals"].tolist() == [12] * 4 + [6] * 2
    assert everyone["performance"].tolist() == pytest.approx([0.5, 0.7, 0.8, 0.8, 0.9, 0.9])
    student = 2.201 * 0.1 / np.sqrt(11)  # every animal's own curve is certain
    assert student < 0.8 - everyone["performance_low"].iloc[2] < 1.1 * student
    stretched = curves.loc["timeline", "KO"]["performance"].round(6)
    assert stretched.value_counts(sort=False).to_dict() == {0.5: 25, 0.7: 75, 0.9: 50}


def test_a_users_own_measure_is_compared_and_correlated(population):
    tests = population.tables["group_tests"]
    assert tests[["grouping", "measure", "animals"]].to_numpy().tolist() == [
        ["genotype", "sessions_to_stage_3", 12],
        ["genotype", "grams", 11],
    ]
    trait = population.tables["trait_tests"].set_index("measure").loc["grams"]
    assert trait["r"] == pytest.approx(SUBJECTS["Age"].corr(SUBJECTS["grams"]))


def test_each_table_and_figure_carries_the_verdict_of_its_own_finding(population):
    tables = population.tables
    first = tables["subjects"].iloc[0]
    assert first[["converged", "converged_stages", "converged_learning_curve"]].tolist() == [
        False,
        True,
        False,
    ]
    assert set(tables["time_to_stage"]["unconverged_animals"]) == {0}
    assert set(tables["curves"]["unconverged_animals"]) == {1}
    own = tables["measures"].query("subject == 'm0'").set_index("measure")["finding_converged"]
    assert own[["sessions_to_stage_3", "grams", "states", "late_weight_right"]].tolist() == [
        True,
        True,
        False,
        False,
    ]
    verdicts = [[t.get_text() for t in axes.texts] for axes in population.plot("groups").axes]
    assert verdicts == [["converged"], ["needs no fit"]]
    assert "in use: NOT converged for m0." in population.caption("figure3")


def test_the_summary_and_the_methods_say_what_was_found_and_how(population):
    summary, methods = population.summary(), population.methods()
    assert "12 of 12 animals learned" in summary
    assert "stage 2 by session 2 (2 to 2) and stage 3 by session 3 (3 to 5)." in summary
    assert "sessions to stage 3 differed by genotype" in summary
    assert "WT less KO was −2.0" in summary
    assert "Grams was not found to go with age" in summary
    assert "Set model.preset to flexible" in summary
    assert "12 simulated animals (60 sessions, 6,000 trials)" in methods
    assert "the stages in 12" in methods and "999 shuffles" in methods


def test_a_finding_that_has_not_converged_is_withheld(population):
    assert "Mean performance" not in population.summary()
    assert "Nothing is said of mean performance: 1 of 12 animals did not" in population.summary()
    assert "Mean performance went from 50%" in said(tables_of(fit(staged(1, 1, 1))))


def test_a_panel_is_drawn_into_the_users_axes(population):
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert population.plot("stages", ax=left) is figure
    population.plot("curves", ax=right, panel="a")
    assert (len(figure.axes), len(left.patches)) == (2, 36)
    assert right.lines[0].get_ydata()[[0, -1]] == pytest.approx([0.5, 0.9])
    assert [text.get_text() for text in right.texts] == [
        "Simulated data",
        "NOT converged for 1 of 12",
    ]
    figure.draw_without_rendering()
    assert not any(text.get_window_extent().overlaps(right.bbox) for text in right.texts)
    with pytest.raises(ioihsmm.InputError, match="the last is 'c'"):
        population.plot("figure3", ax=left)


@pytest.mark.parametrize(
    ("groups", "cell", "message"),
    [
        ({"measures": "late_performanse"}, "3", "found 'late_performanse'"),
        ({"traits": "height"}, "3", "needs a column 'height'"),
        ({"traits": "age"}, "3 weeks", "found '3 weeks' for m1"),
        ({"traits": "age"}, "1,250", "decimal mark"),
    ],
)
def test_mistakes_in_measures_and_traits_are_refused_before_sampling(
    tmp_path, groups, cell, message
):
    (tmp_path / "s.csv").write_text(f'subject,sex,age\nm1,F,"{cell}"\nm2,M,4\n')
    settings = Settings(analysis={"groups": {"table": tmp_path / "s.csv", "by": "sex", **groups}})
    with pytest.raises(ioihsmm.InputError, match=message):
        check_analysis([fit(staged(1, 0, 0)).animal], ["m1", "m2"], settings)


@pytest.mark.parametrize(
    "better_side", [{}, {CORRECT: [-1, 1]}], ids=["no better side", "better side"]
)
def test_a_task_without_a_stimulus_leaves_out_what_it_cannot_define(better_side):
    settings = Settings(
        data={"columns": {"stimulus": False}},
        regressors={"use": ["history", "choice_1", "feedback", "bias"]},
    )
    sessions = [[("a", 50, np.zeros(4))], [("b", 50, np.array([0, -2, 0, 0]))]]
    tables = tables_of(fit(sessions, settings=settings, stimulus=[0], **better_side))
    shown = {name for name, *_ in population_figures(tables, settings.analysis)}
    assert "no stimulus" in tables["asymmetry_prediction"]["reason"].item()
    assert "regression" not in tables["sessions"]
    if better_side:
        assert shown == {"figure3", "curves", "time_to_stage", "stages", "types"}
        assert tables["subjects"]["final_stage"].item() == 3
    else:
        assert shown == {"figure3", "curves"} and "learned" not in tables["subjects"]
        assert tables["subjects"]["no_performance"].item() in said(tables)
