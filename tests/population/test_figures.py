import numpy as np
import pytest
from matplotlib.text import Text
from population.handmade import FLAT, GOOD, accuracy, fit, genotypes, staged, tables_of

from ioihsmm.analysis.population import Unfitted
from ioihsmm.analysis.questions import analyses
from ioihsmm.errors import InputError
from ioihsmm.plots.population import population_figure, population_figures
from ioihsmm.plots.style import lay_out
from ioihsmm.settings.analysis import AnalysisSettings

LIMITS = AnalysisSettings()
FIGURES = [name for analysis in analyses().values() for name in analysis.figures]
NAMES = ["$x^$", "m2", "m3", "m4", "m5", "m6", "m7"]


@pytest.fixture(scope="module")
def tables():
    """A study that has something to show in every figure."""
    rng, fits = np.random.default_rng(0), []
    for i, name in enumerate(NAMES):
        tired = [("c", 70, accuracy(0.9, 0.9 + i / 100)), ("d", 30, accuracy(0.6, 0.7))]
        sessions = [*staged(1 + i % 3, 1 + i // 2, 1), [("a", 100, FLAT)], tired]
        size = 100 * len(sessions)
        stimulus = rng.choice([-1, -0.125, 0.125, 1], size)
        right = np.where(np.arange(size) // 100 == len(sessions) - 2, 0.5, 0.9) > rng.random(size)
        choice = np.sign(stimulus).astype(int) * (2 * right - 1) * (rng.random(size) > 0.05)
        columns = {"stimulus": stimulus, "choice": choice, "light": rng.integers(2, size=size)}
        fits.append(fit(sessions, subject=name, converged=name != "m2", **columns))
    subjects = genotypes(**dict(zip([*NAMES, "m8"], ["_wt", "$y_$"] * 4, strict=True)))
    return tables_of(
        *fits,
        subjects=subjects.assign(age=range(8)),
        unfitted=[Unfitted("m8", "no responses")],
        without=(),
        conditions="light",
        groups={"traits": "age", "permutations": 199},
    )


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_is_whole_and_says_whom_it_shows_and_where_its_numbers_are(tables, name):
    figure, caption = population_figure(name, tables, LIMITS)
    census = "7 animals, preset paper. 1 more could not be fitted."
    assert [text.get_text() for text in figure.texts] == ["Simulated data", census]
    verdicts = {axes.texts[0].get_text() for axes in figure.axes}
    assert verdicts <= {"NOT converged for 1 of 7", "needs no fit"}
    assert ("NOT converged for m2." in caption) == (verdicts != {"needs no fit"})
    assert all(axes.has_data() for axes in figure.axes) and "nan" not in caption.split()
    lay_out(figure)
    figure.draw_without_rendering()
    for axes in figure.axes:
        labels = [axes.xaxis.label, axes.yaxis.label, *axes.get_children()]
        for text in (label for label in labels if isinstance(label, Text) and label.get_text()):
            box = text.get_window_extent()
            assert figure.bbox.padded(1).count_contains(box.corners()) == 4, text
    sources = caption.partition("Numbers: ")[2].removesuffix(".").split(", ")
    assert all(len(tables[source.removesuffix(".csv")]) for source in sources)


def test_each_row_of_the_heatmap_is_the_animal_that_it_names():
    two = [[("c", 70, GOOD), ("d", 30, FLAT)]]
    tables = tables_of(
        fit(staged(2, 1, 2) + two), fit(staged(1, 0, 2), subject="m2", converged=False)
    )
    heat = population_figure("figure3", tables, LIMITS)[0].axes[0]
    assert [label.get_text() for label in heat.get_yticklabels()] == ["m2 †", "m1"]
    expected = np.ones((2, 150))
    expected[1, 125:] = 2
    np.testing.assert_array_equal(heat.images[0].get_array(), expected)


def test_every_group_is_named_as_it_was_written(tables):
    legend = population_figure("time_to_stage", tables, LIMITS)[0].axes[3].get_legend()
    assert [text.get_text() for text in legend.texts] == ["$y_$ (3)", "_wt (4)"]


def test_a_figure_with_nothing_to_show_is_left_out_and_says_why_if_asked_for():
    tables = tables_of(fit([[("a", 20, FLAT)]]))
    drawn = [name for name, *_ in population_figures(tables, LIMITS)]
    assert drawn == ["curves", "time_to_stage", "stages", "types", "figure3"]
    with pytest.raises(InputError, match=r"nothing to show here\. None of 1 session fell"):
        population_figure("regressions", tables, LIMITS)
