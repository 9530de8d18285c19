"""What must hold after any sweep, for any shape of data and on any instruction set."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle.chains import names, random_responses, sweeper_at, two_sides

from ioihsmm.model.prior import draw_prior
from ioihsmm.sampler.inputs import ChainInputs, instruction_sets
from ioihsmm.sampler.plan import Plan
from ioihsmm.sampler.samples import QUANTITIES
from ioihsmm.sampler.starts import dispersed_start
from ioihsmm.sampler.state import State
from ioihsmm.settings.model import ModelSettings

MODELS = st.builds(
    ModelSettings,
    preset=st.sampled_from(["paper", "flexible"]),
    wander=st.booleans(),
    labels=st.sampled_from([1, 2, 3, 15, 17, 64]),
    concentration_rate=st.sampled_from([0.5, 40, 4000]),
    initial_variance=st.sampled_from([0.01, 8, 1000]),
    drift_variance=st.sampled_from([1e-6, 0.04, 5]),
    infer_drift=st.booleans(),
    max_gap=st.sampled_from([1, 2, 10**6]),
    durations=st.sampled_from(
        [{}, {"min_mean": 0}, {"min_mean": 3999}, {"family": "geometric", "min_mean": 0}]
    ),
)
CHOICES = {"mixed": [-1, 1], "gaps": [-1, 0, 1], "one side": [1], "none": [0]}
OPTIONS = [(2, 0, True), (2, 1, False), (3, 2, True), (5, 1, False), (12, 1, True), (4, 0, False)]
"""How many there are, the columns with a weight for each, and whether omissions count."""


def measured(draw, trials, starts):
    """`QUANTITIES`, the plain way."""
    sizes = np.sort(np.bincount(draw.trial_labels(), minlength=2))[::-1]
    log_likelihood = trials.log_likelihood(draw.trial_weights(starts)).sum()
    large = [np.sum(sizes * parts > starts[-1]) for parts in (5, 10)]
    counts = [len(draw.labels), np.count_nonzero(sizes)]
    return [*sizes[:2], *large, log_likelihood, *counts, draw.alpha, draw.gamma]


@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(
    lengths=st.lists(st.sampled_from([1, 2, 3, 15, 16, 17, 64, 333]), min_size=1, max_size=40),
    regressors=st.sampled_from([1, 2, 4, 5, 6, 9]),
    scale=st.sampled_from([0, 1, 30]),
    choices=st.sampled_from([*CHOICES, *OPTIONS]),
    model=MODELS,
    instruction_set=st.sampled_from(instruction_sets()),
    chain=st.integers(0, 1000),
)
def test_a_sweep_leaves_a_valid_draw_and_measures_it(
    lengths, regressors, scale, choices, model, instruction_set, chain
):
    rng, starts = np.random.default_rng(chain), np.cumsum([0, *lengths])
    if choices in CHOICES:
        x = scale * rng.normal(size=(starts[-1], regressors))
        trials = two_sides(x, rng.choice(CHOICES[choices], len(x)))
    else:
        trials = random_responses(starts[-1], choices[0], regressors, *choices[1:], rng, scale)
    start = dispersed_start(chain, starts, names(trials.x.shape[2]), model, rng)
    sweeper = sweeper_at(start, trials, starts, model, Plan(), rng, instruction_set)
    sweeper.settle()
    for _ in range(3):
        (row,) = sweeper.run(0, 2, 2)
        draw = sweeper.state.draw()
        sessions = draw.segment_sessions(starts)
        assert np.diff(draw.bounds).min() > 0 and set(starts) <= set(draw.bounds)
        assert np.diff(draw.labels)[np.diff(sessions) == 0].all()
        active = np.zeros(draw.weights.shape, bool)
        active[draw.labels, sessions] = True
        assert np.array_equal(np.isfinite(draw.weights), active)
        assert np.exp(draw.log_popularity).sum() == pytest.approx(1)
        assert row == pytest.approx(measured(draw, trials, starts), rel=1e-4, abs=1e-2)


@pytest.mark.parametrize("instruction_set", instruction_sets()[:-1])
@pytest.mark.parametrize("preset", ["paper", "flexible"])
def test_instruction_sets_differ_only_by_rounding(small_mouse, preset, instruction_set):
    animal, model, alike = small_mouse.animal, ModelSettings(preset=preset), []
    data = two_sides(animal.x, animal.choice), animal.session_starts
    for chain in range(12):
        rows = []
        for name in (instruction_set, "baseline"):
            rng = np.random.default_rng(chain)
            start = dispersed_start(chain, data[1], animal.regressors, model, rng)
            rows.append(sweeper_at(start, *data, model, Plan(), rng, name).run(0, 5))
        assert rows[0].shape == (5, len(QUANTITIES))
        alike.append(np.allclose(*rows, rtol=1e-4))
    assert sum(alike) >= 10  # rounding can tip a decision, and the chains then part


@pytest.mark.parametrize("instruction_set", instruction_sets())
@pytest.mark.parametrize(("options", "shared", "common"), [(5, 4, 1), (3, 1, 2), (4, 0, 1)])
def test_the_options_own_weights_move_as_any_features_would(
    options, shared, common, instruction_set
):
    """The chains part at once unless the slopes and curvatures of the two layouts agree."""
    starts, model, alike = np.array([0, 70, 100, 230]), ModelSettings(), []
    for chain in range(8):
        trials = random_responses(230, options, shared, common, True, np.random.default_rng(chain))
        rows = []
        for layout in (trials, replace(trials, common=0)):
            rng = np.random.default_rng(chain)
            start = dispersed_start(chain, starts, names(trials.x.shape[2]), model, rng)
            plan = Plan(wanders=1)
            rows.append(
                sweeper_at(start, layout, starts, model, plan, rng, instruction_set).run(0, 3)
            )
        alike.append(np.allclose(*rows, rtol=1e-3))
    assert sum(alike) >= 7


@pytest.mark.parametrize(
    "change",
    [
        {"bounds": np.array([0, 4, 11])},
        {"bounds": np.array([0, 5, 10])},
        {"labels": np.array([0, 15])},
        {"labels": np.array([0])},
        {"dwell": np.full(15, 10**6)},
        {"weights": np.full((15, 2, 1), np.nan)},
        {"wander": None},
    ],
    ids=["too long", "across sessions", "label", "too few labels", "dwell", "weights", "wander"],
)
def test_a_draw_of_another_animal_is_refused(change):
    rng, starts, model = np.random.default_rng(0), np.array([0, 4, 10]), ModelSettings()
    state = State(
        ChainInputs(two_sides(np.ones((10, 1)), np.ones(10)), starts, names(1), model), rng
    )
    draw = draw_prior(starts, names(1), model, rng)
    draw = replace(draw, bounds=starts, labels=np.array([0, 1]), weights=np.zeros((15, 2, 1)))
    state.restore(draw)
    with pytest.raises(ValueError, match="expected"):
        state.restore(replace(draw, **change))
