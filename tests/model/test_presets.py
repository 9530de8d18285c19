import numpy as np
import pytest

from ioihsmm.errors import InputError
from ioihsmm.model.durations import duration_grid
from ioihsmm.settings import Settings
from ioihsmm.settings.load import load_settings

FLEXIBLE = {"model": {"preset": "flexible"}}
PAPER = {"model": {"preset": "paper"}}


def model(**keys):
    return load_settings({"model": keys}).model


def test_the_default_wanders_and_has_the_last_trial():
    default = load_settings()
    assert (default.model.name, default.model.wander) == ("flexible", True)
    assert default.regressors.use == ("right", "left", "history", "choice_1", "feedback", "bias")
    assert default.validation.crossval.hide_from_history


def test_paper_is_the_papers_model():
    settings = load_settings(PAPER)
    paper = settings.model
    assert (paper.concentration_shape, paper.concentration_rate, paper.wander) == (2, 40, False)
    assert duration_grid(paper.durations).shapes[[0, -1]].tolist() == [5, 704]
    assert settings.regressors.use == ("right", "left", "history", "bias")
    assert load_settings(settings, FLEXIBLE) == load_settings(FLEXIBLE)


def test_a_model_without_wander_says_so():
    assert model(wander=False).name == "flexible without wander"
    assert model(preset="paper", wander=True, labels=3).name == "paper with wander (modified)"


def test_flexible_has_three_shapes_and_log_uniform_means():
    flexible = model(preset="flexible")
    assert (flexible.concentration_shape, flexible.concentration_rate) == (10, 2)
    grid = duration_grid(flexible.durations)
    assert grid.shapes.tolist() == [1, 2, 4]
    np.testing.assert_allclose(grid.means + 1, np.geomspace(50, 4000, 40))
    assert model(wander=False).durations.min_mean == model(preset="paper").durations.min_mean == 20
    assert load_settings(load_settings(), {"model": {"wander": "false"}}).model == model(
        wander=False
    )
    np.testing.assert_allclose(np.exp(grid.log_prior), 1 / 120)


@pytest.mark.parametrize(
    ("durations", "shapes"),
    [
        ({"shapes": [3, 9]}, [3, 9]),
        ({"min_shape": 5, "max_shape": 7}, [5, 6, 7]),
        ({"family": "geometric"}, [1]),
        ({"min_mean": 0}, [1, 2, 4]),
    ],
)
def test_a_key_that_is_set_outranks_the_preset(durations, shapes):
    chosen = model(preset="flexible", concentration_rate=40, durations=durations)
    assert (chosen.concentration_shape, chosen.concentration_rate) == (10, 40)
    assert duration_grid(chosen.durations).shapes.tolist() == shapes
    assert chosen.name == "flexible (modified)"
    assert load_settings(Settings(model=chosen)).model == chosen


def test_settings_that_were_stored_whole_follow_a_new_preset():
    for old, new in ((PAPER, FLEXIBLE), (FLEXIBLE, PAPER)):
        stored = load_settings(old, {"model": {"labels": 9}}).model_dump(mode="json")
        changed = load_settings(Settings.model_validate(stored), new)
        assert changed.model == load_settings(new, {"model": {"labels": 9}}).model


def test_an_unknown_preset_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"model\.preset: expected 'paper' or 'flexible'"):
        model(preset="flexibel")
