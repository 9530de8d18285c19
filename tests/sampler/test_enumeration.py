"""Long-run frequencies against the enumerated posterior: each move alone, and the whole sweep.

The enumeration fails if any of these is removed: a reflection's test, or its link to the previous
session; `log_reverse_over_forward`; `before` in delayed acceptance; the change in `residual` or in
`dwell_evidence`; `log_popularity_weight`; `P(cut)`; each of the joint move's factors for its clock,
its labels and its cuts; the gap in a splice's message; the off-diagonal of a message for four
regressors; the factor `1 / ρ`; `_log_presence`; the stages; the censoring; the Newton move's
reverse evidence; the day effect's noise in a collapsed move, or its draw for an absent label; the
centre in a bridge; the offset in the messages; a deal's choice of labels.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from oracle.chains import TOLERANCE, names, only, standard_scores, sweeper_at, two_sides, visits
from oracle.enumeration import canonical, enumerate_posterior, runs
from scipy.stats import ortho_group

from ioihsmm.model.prior import draw_prior
from ioihsmm.sampler.plan import Plan
from ioihsmm.sampler.state import Move
from ioihsmm.settings.model import ModelSettings

# Strong drift, short durations and few cuts, or their terms would hardly matter in so few trials.
PRIORS = {
    "wander": False,
    "labels": 3,
    "concentration_shape": 4,
    "concentration_rate": 2,
    "initial_variance": 6,
    "drift_variance": 2,
    "max_gap": 1,
    "durations": {"shapes": (1, 2, 4), "min_mean": 1.5, "max_mean": 12},
}
STRENGTH = np.array([1.5, 2, 1, 2, 1.5, 2, 1, 2])
CHOICE = np.array([1, 1, 0, -1, -1, -1, 1, 1])
FEATURE = np.array([[0, 1, -1, 0.5], [1, 0, 0, -1]] * 4)
CHOSEN = np.array([1, 0, -1, 1, 2, 3, 1, 0])
OPEN = np.c_[[-1, -1, -1, 3, -1, -1, 3, -1]] != np.arange(4)
RESPONDED = np.array([1, 1, -1, -1, 0, 1, -1, 1])
START = (0, 1, 1, 0, 0, 2, 1, 2)
CUTS = 1.5


def model(**changes):
    return ModelSettings(**PRIORS | changes)


@dataclass(frozen=True)
class Case:
    """Eight trials, each along the axis of one regressor."""

    model: ModelSettings = model()  # noqa: RUF009
    starts: tuple = (0, 5, 6, 8)
    axes: tuple = (0,) * 8
    options: bool = False
    omissions: bool = False

    def responses(self, turn):
        """With the regressors turned by a matrix, and then that of responding."""
        x = STRENGTH[:, None] * turn[list(self.axes)]
        x = np.pad(x, ((0, 0), (0, 1 * self.omissions)))
        found = two_sides(x, CHOICE)
        if self.options:
            found = replace(found, x=FEATURE[..., None] * x[:, None], chosen=CHOSEN, available=OPEN)
        if self.omissions:
            chosen = np.where(RESPONDED > 0, found.chosen, -1)
            found = replace(found, chosen=chosen, responded=RESPONDED, omissions=True)
        return found

    def boundaries(self, sequence):
        return [[length for _, length in session] for session in runs(sequence, self.starts)]

    def patterns(self, sequence):
        return [canonical(part) for part in np.split(np.array(sequence), self.starts[1:-1])]

    def order(self, sequence):
        return [[label for label, _ in session] for session in runs(sequence, self.starts)]

    def nothing(self, sequence):
        return None


PLAIN = Case()
WANDERING = Case(
    model(wander=True, state_variance=1.5, day_variance=2, drift_variance=1, drift_leeway=0)
)
CENTRE = 0.8
# Each move, and what it cannot change.
MOVES = {
    "relabel": (only(relabels=4), Case.boundaries),
    "swap": (only(swaps=4), Case.patterns),
    "role": (only(roles=8), Case.boundaries),
    "deal": (only(deals=4, swaps=1), Case.patterns),
    "split": (only(splits=12), Case.nothing),
    "shift": (only(shifts=6), Case.order),
    "session": (only(cuts=CUTS), Case.nothing),
    "reflection": (only(reflected=0.95, cuts=CUTS), Case.nothing),
    "newton": (only(newton=1, cuts=CUTS), Case.nothing),
    "boundary": (only(window=2), Case.order),
}
SWEEP = replace(Plan(), relabels=2, swaps=2, roles=2, splits=2, deals=2, cuts=CUTS, wanders=0)
COLLAPSED = only(
    relabels=3, swaps=3, roles=3, splits=6, shifts=1, joint_splits=2, deals=3, reach=0.1
)


@cache
def posterior(case):
    trials, given = case.responses(np.eye(max(case.axes) + 1)), ()
    if case.model.wander:
        given = start_of(case, trials.x.shape[2]).added(np.array(case.starts))[..., None], CENTRE
    return enumerate_posterior(trials, case.starts, case.model, *given)


def start_of(case, regressors):
    """Any wander is strong, and stays as it is under a plan that does not move it."""
    starts, zeros = np.array(case.starts), np.zeros((3, len(case.starts) - 1, regressors))
    segments = [run for session in runs(START, starts) for run in session]
    draw = draw_prior(starts, names(regressors), case.model, np.random.default_rng(0))
    wander = draw.wander and replace(
        draw.wander,
        trend=zeros,
        centre=np.full(regressors, CENTRE),
        modes=np.full_like(draw.wander.modes, -1.5),
        day_variance=np.full(regressors, case.model.day_variance),
    )
    bounds = np.cumsum([0, *(length for _, length in segments)])
    labels = np.array([label for label, _ in segments])
    return replace(draw, bounds=bounds, labels=labels, weights=zeros, wander=wander)


@cache
def features(case, sequence):
    """Which pairs of trials share a state, and how many states and segments there are."""
    segments = sum(map(len, case.order(sequence)))
    return [
        *(a == b for a, b in combinations(sequence, 2)),
        *(max(sequence) == k for k in range(3)),
        *(segments == n for n in range(3, 9)),
        segments,
    ]


def run(case, plan, regressors=1, draws=20_000):
    """The sequences that a chain visits, and its tally.

    The prior is the same in every direction. So turning the regressors leaves the posterior of the
    sequences as it is, and gives the kernels full matrices.
    """
    rng, starts = np.random.default_rng(0), np.array(case.starts)
    trials = case.responses(ortho_group.rvs(regressors, random_state=rng))
    sweeper = sweeper_at(start_of(case, trials.x.shape[2]), trials, starts, case.model, plan, rng)
    sweeper.run(0, 200)
    seen = [canonical(draw.trial_labels().tolist()) for draw in visits(sweeper, draws)]
    return seen, np.asarray(sweeper.state.tally)


def assert_exact(case, seen, reachable=None):
    masses = {s: p for s, p in posterior(case).items() if reachable is None or reachable(s)}
    exact = np.array(list(masses.values())) / sum(masses.values())
    expected = exact @ np.array([features(case, sequence) for sequence in masses])
    assert set(seen) <= set(masses)
    assert standard_scores([features(case, s) for s in seen], expected).max() < TOLERANCE
    index = {sequence: i for i, sequence in enumerate(masses)}
    frequency = np.bincount([index[s] for s in seen], minlength=len(exact)) / len(seen)
    assert np.abs(frequency - exact).sum() / 2 < 0.1


@pytest.mark.parametrize("move", MOVES)
def test_each_move_alone(move):
    plan, invariant = MOVES[move]
    kept = invariant(PLAIN, START)
    assert_exact(PLAIN, run(PLAIN, plan)[0], lambda sequence: invariant(PLAIN, sequence) == kept)


@pytest.mark.parametrize(
    "plan",
    [MOVES["reflection"][0], MOVES["newton"][0], COLLAPSED, SWEEP],
    ids=["reflection", "newton", "collapsed", "sweep"],
)
def test_day_effects_beneath_a_given_wander(plan):
    assert_exact(WANDERING, run(WANDERING, plan, draws=60_000)[0])


def test_the_joint_move_alone():
    """It cannot reach every sequence, so it is judged on those that it does reach."""
    seen, _ = run(PLAIN, only(joint_splits=40, reach=0.3), draws=40_000)
    reached = set(seen)
    assert sum(posterior(PLAIN)[sequence] for sequence in reached) > 0.8
    assert_exact(PLAIN, seen, reached.__contains__)


@pytest.mark.parametrize("changes", [{}, {"infer_drift": True, "drift_spread": 0.8}], ids=str)
def test_the_whole_sweep(changes):
    case = Case(model(**changes))
    assert_exact(case, run(case, SWEEP)[0])


def test_delayed_acceptance_whose_first_stage_rejects():
    seen, tally = run(PLAIN, COLLAPSED)
    proposed, passed = tally[Move.EVIDENCE_STAGE]
    assert passed < 0.9 * proposed
    assert_exact(PLAIN, seen)


@pytest.mark.parametrize("regressors", [3, 4, 5, 6])
def test_several_regressors(regressors):
    """Four to six have kernels of their own."""
    case = Case(axes=(0, 1, 2, 0, 1, 0, 0, 1))
    plan = replace(COLLAPSED, reflected=0.5, cuts=CUTS, window=2)
    assert_exact(case, run(case, plan, regressors)[0])


@pytest.mark.parametrize(
    "plan", [only(cuts=CUTS, window=2), COLLAPSED], ids=["session", "collapsed"]
)
@pytest.mark.parametrize(
    ("case", "regressors"),
    [
        (Case(axes=(0, 1, 2, 0, 1, 0, 0, 1), options=True), 4),
        (Case(omissions=True), 1),
        (replace(WANDERING, options=True, omissions=True), 1),
    ],
    ids=["options", "omissions", "both, beneath wander"],
)
def test_options_and_omissions(case, regressors, plan):
    assert_exact(case, run(case, plan, regressors, 40_000)[0])


def test_spliced_evidence_and_far_partners_across_absent_sessions():
    case = Case(model(max_gap=3, drift_variance=3, initial_variance=1), (0, 2, 3, 4, 5, 6, 8))
    assert_exact(case, run(case, replace(COLLAPSED, reflected=0.5))[0])


def test_popularity_that_is_proposed_with_a_move():
    """As under the paper's small concentrations. γ / L falls on both sides of `SPARSE`."""
    case = Case(model(concentration_shape=12, concentration_rate=100))
    assert_exact(case, run(case, COLLAPSED)[0])


@pytest.mark.parametrize("plan", [MOVES["session"][0], COLLAPSED], ids=["session", "collapsed"])
def test_durations_of_too_many_stages_for_the_linear_messages(plan):
    case = Case(model(durations={"min_shape": 2, "max_shape": 6, "min_mean": 0}))
    assert_exact(case, run(case, plan)[0])
