import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.image import imread
from results.made import posterior, runs, table
from results.pages import assert_legible, texts

import ioihsmm
from ioihsmm.plots.colours import state_looks
from ioihsmm.plots.style import new_figure, save_figure
from ioihsmm.settings.analysis import AnalysisSettings
from ioihsmm.store.description import Description

TABLE = table([100, 100, 100])
THREE = runs((0, 130), (1, 40), (2, 130))
WEIGHTS = {0: (0, 0, 0, -2), 1: (0, 0, 0, 2), 2: (3, -3, 0, 0)}


@pytest.fixture(scope="module")
def fit():
    return ioihsmm.Fit(posterior(TABLE, [[(THREE, WEIGHTS)]] * 2))


def test_rows_are_sorted_and_coloured_by_bias_and_filled_where_the_state_is(fit):
    figure = fit.plot_overview()
    rows = figure.axes[1]
    assert [t.get_text() for t in rows.texts][::2] == ["State 2", "State 3", "State 1"]
    rightward, _, leftward = rows.collections[1:4]
    (filled,) = rightward.get_paths()
    inside = filled.contains_points([(x, 2.4) for x in (1.25, 1.35, 1.65, 1.75)])
    assert inside.tolist() == [False, True, True, False]
    assert np.argmax(rightward.get_facecolor()[0, :3]) == 0
    assert np.argmax(leftward.get_facecolor()[0, :3]) == 2
    assert "Chains disagree" not in texts(figure)


def test_a_new_strength_is_marked_at_its_first_trial():
    frame = TABLE.assign(stimulus=[-1, 1] * 75 + [-0.25, 1] * 75)
    upper = Description(posterior(frame, [[THREE]] * 2)).overview()[0].axes[0]
    assert {t.get_text().strip(): t.get_position()[0] for t in upper.texts} == {
        "100%": 0,
        "25%": 1.5,
    }


def test_an_unconverged_fit_says_so_on_every_figure_and_hatches_its_sessions():
    found = posterior(TABLE, [[THREE], [runs((0, 130), (1, 70), (0, 100))]], converged=False)
    description = Description(found, session=3)
    drawn = description.overview(), description.session(), description.diagnostics()
    for figure, caption in drawn:
        assert "NOT converged" in caption
        assert any(text.startswith("States NOT converged") for text in texts(figure))
        assert_legible(figure)
    (hatched,) = (patch for patch in drawn[0][0].axes[1].patches if patch.get_hatch())
    assert (hatched.get_x(), hatched.get_width()) == (1, 2)
    assert "The chains disagree on this session." in texts(drawn[1][0])


def test_the_default_session_has_most_states_in_the_overviews_colours(fit):
    figure = fit.plot_session()
    assert "m: session 2" in texts(figure)
    lines = {line.get_label(): line for line in figure.axes[1].lines}
    np.testing.assert_array_equal(lines["State 2"].get_ydata(), THREE[100:200] == 1)
    row = fit.plot_overview().axes[1].collections[1]
    assert to_rgb(lines["State 2"].get_color()) == tuple(row.get_facecolor()[0, :3])


def test_a_session_shows_each_weight_as_the_table_has_it(fit):
    figure, weights = fit.plot_session(2), fit.weights[100:200]
    for axes, name in zip(figure.axes[2:-1], fit.settings["regressors"]["use"], strict=True):
        np.testing.assert_array_equal(axes.lines[-1].get_ydata(), weights[f"weight_{name}"])


def test_any_trials_can_be_shown_with_their_responses(fit):
    dots = fit.plot_session(3, trials=(11, 40)).axes[-1]
    shown = TABLE[210:240]
    right = next(line for line in dots.lines if line.get_label() == "Right")
    assert right.get_xdata().tolist() == (shown.index[shown["choice"] == "right"] - 199).tolist()
    with pytest.raises(ioihsmm.InputError, match="run from 1 to 3"):
        fit.plot_session(4)


def test_each_figure_names_the_preset_and_carries_the_verdict_of_its_own_finding():
    chains = [[(THREE, WEIGHTS)] * 8] * 2
    fit = ioihsmm.Fit(
        posterior(
            TABLE,
            chains,
            converged=False,
            model={"preset": "flexible"},
            regressors={"use": ["right", "left", "history", "bias"]},
        )
    )
    for figure, start in (
        (fit.plot_overview(), "States NOT converged"),
        (fit.plot_psychometrics(), "States NOT converged"),
        (fit.plot_curves(), "Learning curve converged"),
    ):
        assert any(t.startswith(start) and t.endswith("preset flexible") for t in texts(figure))


def test_the_count_of_states_is_the_posterior_mean():
    fit = ioihsmm.Fit(posterior(TABLE, [[THREE, THREE, THREE, THREE.clip(0, 1)]] * 2))
    assert fit.posterior.n_states == 3
    assert "m: 2.8 states (posterior mean) in 3 sessions, 300 trials" in texts(fit.plot_overview())
    assert str(fit).startswith("m: 2.8 states")


@pytest.mark.parametrize(("bias", "channel"), [(0.3, 2), (0.7, 0)])
def test_states_of_like_bias_differ_in_colour_and_keep_to_their_side(bias, channel):
    states = pd.DataFrame({"state": range(1, 16), "trials": 10, "bias": bias})
    colours = np.array([*map(to_rgb, state_looks(states, AnalysisSettings(), 0.5)["colour"])])
    assert (colours[:, channel] > colours[:, 2 - channel]).all()
    distances = np.linalg.norm(colours[:, None] - colours, axis=2) + np.eye(15)
    assert distances[:8, :8].min() > 0.18 and distances.min() > 0.05


def test_single_panels_draw_into_the_users_axes(fit):
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert fit.plot_curves("bias", ax=left) is fit.plot_psychometrics(ax=right) is figure
    assert len(figure.axes) == 2
    np.testing.assert_allclose(left.lines[-1].get_ydata(), fit.curves["bias"])
    assert {"State 1", "State 2", "State 3"} < {line.get_label() for line in right.lines}
    with pytest.raises(ioihsmm.InputError, match="performance, bias, weights"):
        fit.plot_curves("accuracy")


def test_a_name_that_no_font_can_write_gets_a_warning():
    def drawn(subject):
        found = posterior(TABLE.assign(subject=subject), [[THREE]] * 2)
        figure = ioihsmm.Fit(found).plot_session()
        figure.draw_without_rendering()
        return figure

    with pytest.warns(UserWarning, match="missing from font"):
        drawn("m\U0003f000")  # unassigned, so no font has it


def test_a_saved_figure_cuts_off_no_name(tmp_path):
    figure = new_figure(2)
    figure.add_subplot().set_yticks([0], ["CSH_ZAD_003" * 3], fontsize=6)
    save_figure(figure, tmp_path / "names", ["png"])
    assert (imread(tmp_path / "names.png")[:, 0] == 1).all()


def test_simulated_data_is_stamped(small_fit, fit):
    assert "Simulated data" in texts(ioihsmm.Fit(small_fit).plot_session())
    assert "Simulated data" not in texts(fit.plot_session())


def test_fifteen_states_and_200_long_named_sessions_stay_legible():
    frame = table([15] * 200, subject="$x^$ " + "long " * 20)
    frame["session"] = frame["session"].map("a $rather^$ long name, day {}".format)
    frame.loc[:1000, "stimulus"] = 1
    description = Description(posterior(frame, [[np.arange(3000) % 15]] * 2))
    for figure, _ in (description.overview(), description.session(), description.diagnostics()):
        assert_legible(figure)


def silent(frame, session):
    return frame.assign(choice=frame["choice"].where(frame["session"] != session))


ODD = {
    "one session of two trials": table([2]),
    "a session without a response": silent(table([40, 2, 30, 40]), 3),
    "one side, at one strength": table([40, 40], (-1, 1), lambda stimulus: 1),
    "perfect, 0% on one side": table([40, 40], (-1, -0.5, 0, 1), lambda stimulus: stimulus >= 0),
    "5,000 trials of a continuum": table([5000], np.linspace(-0.8, 0.9, 999)),
}


@pytest.mark.filterwarnings(
    "error", "ignore::ioihsmm.ConvergenceWarning", "ignore::ioihsmm.InputWarning"
)
@pytest.mark.parametrize("name", ODD)
def test_an_odd_animal_fits_and_plots(name):
    fit = ioihsmm.fit(ODD[name], chains=2, sweeps=40, progress=False)
    assert len(fit.trials) == fit.states["trials"].sum() == len(ODD[name])
    for frame in (fit.trials, fit.states, fit.psychometrics.drop(columns="observed")):
        assert frame.notna().all(axis=None)
    assert_legible(fit.plot_overview())
    assert_legible(fit.plot_session())
    assert_legible(fit.plot_curves())
