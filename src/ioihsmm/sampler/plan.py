"""What one sweep does.

These designs lose at equal CPU time:

- Messages over every trial double step 3's cost, for boundaries that mix well already.
- Birth and death of a fast-switching pair: none of 750 proposals was accepted.
- An annealed warm-up put all of one mouse's chains in a minor mode.
- Parallel tempering on a bonus per state gives a tenth of the ESS.
- One Hamiltonian move for each session, and another for the course and the SDs, mix the scales
  several times more slowly.
- Ten times as much of step 5 gives some mice two to four times the ESS a sweep, at 2.4 times the
  cost.

These gain nothing: a warm-up that accepts too readily; four to eight times as many joint moves,
splits, steps 1 or steps 4; step 3 repeated without new weights; overrelaxed durations; swaps in a
role over a few sessions; a longer reach; with wander, fewer collapsed moves; under `paper`, fewer
cuts.
"""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from numpy.typing import NDArray

PLANNED_SESSIONS = 16
"""The counts of collapsed moves are for so many sessions, and go in proportion to them."""
MOST_TIMES = {"relabels": 4, "swaps": 4, "splits": 4, "shifts": 4}
MOST_TIMES |= {"roles": 1, "joint_splits": 1, "deals": 1}
"""How far each count may grow. The last three moves already cost in proportion to the sessions."""
SHORT_SESSION = 200


@dataclass(frozen=True)
class Plan:
    """How often each move is tried. None of this may depend on the chain's present draw.

    The defaults gave real mice the most effective samples of occupancy per CPU second. The counts
    of collapsed moves were chosen without wander.

    Attributes:
        reflected: The chance that step 1 reflects a state's weights, in place of a slice step.
            Reflection gains most when it runs for several sweeps between fresh draws.
        newton: The chance that it first proposes them from the expansions at the present ones.
            The other moves are cheaper, and usually enough.
        drifts: The chance that it then moves a drift variance, per unit of their priors' spreads.
        wanders: The chance that a sweep has step 5. Having it in every sweep gains nothing.
        days: Its moves of a day effect's variance.
        step, leaps: The length and the number of its leapfrog steps. About 85% of trajectories are
            accepted, and each carries an SD across much of its posterior.
        relabels, swaps, roles: Collapsed moves; `roles` are swaps within a role. They move whole
            states, and most end at the first test, in under a microsecond a label.
        splits, shifts: Collapsed moves, merges included. Step 3 does most of their work.
        joint_splits: Splits and merges over many sessions. Only they find a second state inside
            all of a state's sessions, but each costs as much as dozens of other moves.
        deals: Deals of whole sessions, where those are short. They give a rat with 70 trials a
            session up to three times the ESS.
        reach: Scales the nats that each test of delayed acceptance leaves to the later ones.
        cuts: Expected candidate boundaries per session in step 3; 0 skips its message passing.
            With 12, states that take turns mix more slowly, and 80 do not repay their cost.
        window: Trials over which a boundary is drawn again, which is about the doubt in one
            between unlike states; 0 skips that.
    """

    reflected: float = 0.85
    newton: float = 0.1
    drifts: float = 0.1
    wanders: float = 0.4
    days: int = 3
    step: float = 0.3
    leaps: int = 9
    relabels: int = 50
    swaps: int = 200
    roles: int = 120
    splits: int = 4
    shifts: int = 2
    joint_splits: int = 2
    deals: int = 20
    reach: float = 0.8
    cuts: float = 32
    window: int = 32

    def for_sessions(self, session_starts: NDArray[np.int64]) -> "Plan":
        """This plan for an animal with these sessions."""
        count = len(session_starts) - 1
        times = {move: min(count / PLANNED_SESSIONS, most) for move, most in MOST_TIMES.items()}
        times["deals"] *= session_starts[-1] < SHORT_SESSION * count
        return replace(self, **{move: ceil(n * getattr(self, move)) for move, n in times.items()})


ONE_LABEL = Plan(newton=1, drifts=0.3, wanders=1)
"""With no labels to move, the weights and the wander get all the time."""
