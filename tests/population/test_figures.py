import io

import numpy as np
import pytest
from population.handmade import FLAT, GOOD, accuracy, fit, members_of, staged, tables_of

from ioihsmm.analysis.population import Unfitted
from ioihsmm.plots.population import FIGURES, population_figure, population_figures
from ioihsmm.settings.analysis import AnalysisSettings

LIMITS = AnalysisSettings()
NOT_IN_THIS_STUDY = ("asymmetry", "traits", "conditions")


@pytest.fixture(scope="module")
def tables():
    tired = [[("c", 70, GOOD), ("d", 30, accuracy(0.6, 0.8))]]
    return tables_of(
        fit(staged(2, 1, 2) + tired, subject="$x^$"),
        fit(staged(1, 0, 2), subject="m2", converged=False),
        fit(staged(4, 0, 0), subject="m3"),
        fit(staged(1, 3, 1), subject="m4"),
        members=members_of(**{"$x^$": "_wt", "m2": "$y_$", "m3": "_wt"}),
        unfitted=[Unfitted("m5", "no responses")],
    )


@pytest.mark.parametrize("name", [name for name in FIGURES if name not in NOT_IN_THIS_STUDY])
def test_a_figure_says_which_animals_it_shows_and_where_its_numbers_are(tables, name):
    figure, caption = population_figure(name, tables, LIMITS)
    figure.set_layout_engine(None)
    figure.savefig(io.BytesIO(), format="raw", dpi=30)
    stamp, verdict, footer = (text.get_text() for text in figure.texts)
    assert stamp == "Simulated data"
    assert "NOT converged for 1 of 4 animals" in verdict
    assert verdict.endswith("Preset: paper.")
    assert footer == "4 animals: 1 never reached stage 3. Left out: 1 not fitted."
    assert "Not converged: m2." in caption
    sources = caption.partition("Numbers: ")[2].removesuffix(".").split(", ")
    assert all(len(tables[source.removesuffix(".csv")]) for source in sources)


def test_each_row_of_the_heatmap_is_the_animal_that_it_names(tables):
    heat = population_figure("figure3", tables, LIMITS)[0].axes[0]
    assert [label.get_text() for label in heat.get_yticklabels()] == ["m2 †", "m3", "m4", "$x^$"]
    expected = np.ones((4, 150))
    expected[3, 125:] = 2
    np.testing.assert_array_equal(heat.images[0].get_array(), expected)


def test_every_group_is_named_and_animals_without_one_are_counted(tables):
    legend = population_figure("time_to_stage", tables, LIMITS)[0].axes[3].get_legend()
    assert [text.get_text() for text in legend.texts] == ["$y_$ (1)", "_wt (2)"]
    assert "not compared by it: 1 animal." in population_figure("groups", tables, LIMITS)[1]


def test_one_session_of_one_animal_that_did_not_learn_is_enough():
    tables = tables_of(fit([[("a", 20, FLAT)]]))
    drawn = {name: rest for name, *rest in population_figures(tables, LIMITS)}
    blank = [name for name, (figure, _) in drawn.items() if not figure.axes]
    assert blank == ["disengagement", "asymmetry", "groups"]
    assert not [caption for _, caption in drawn.values() if "nan" in caption.split()]


def test_without_a_converged_animal_the_figures_say_so():
    tables = tables_of(fit(staged(1, 1, 1), converged=False), include_unconverged=False)
    for _, figure, caption in population_figures(tables, LIMITS):
        assert not figure.axes
        assert "Left out: 1 not converged." in caption
