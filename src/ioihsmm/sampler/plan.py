"""What one sweep does."""

from dataclasses import dataclass, replace
from math import ceil

PLANNED_SESSIONS = 16
"""The counts of collapsed moves are for so many sessions, and go in proportion to them."""
MOST_TIMES = {"relabels": 4, "swaps": 4, "splits": 4, "shifts": 4, "roles": 1, "joint_splits": 1}
"""How far each count may grow. The last two moves already cost in proportion to the sessions."""


@dataclass(frozen=True)
class Plan:
    """How often each move is tried. None of this may depend on the chain's present draw.

    The defaults gave real mice the most effective samples per CPU second (docs/sampler.md).

    Attributes:
        reflected: The chance that step 1 reflects a state's weights, in place of a slice step.
        newton: The chance that it first proposes them from the expansions at the present ones.
        drifts: The chance that it then moves a drift variance, per unit of their priors' spreads.
        wanders: The chance that a sweep has step 5.
        days: Its moves of a day effect's variance.
        step, leaps: The length and the number of its leapfrog steps.
        relabels, swaps, roles, splits, shifts: Collapsed moves of each kind. `roles` are swaps
            within a role, and `splits` includes merges.
        joint_splits: Splits and merges over many sessions.
        reach: Scales the nats that each test of delayed acceptance leaves to the later ones.
        cuts: Expected candidate boundaries per session in step 3; 0 skips its message passing.
        window: Trials over which a boundary is drawn again; 0 skips that.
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
    reach: float = 0.8
    cuts: float = 32
    window: int = 32

    def for_sessions(self, count: int) -> "Plan":
        """This plan for an animal with so many sessions."""
        times = {move: min(count / PLANNED_SESSIONS, most) for move, most in MOST_TIMES.items()}
        return replace(self, **{move: ceil(n * getattr(self, move)) for move, n in times.items()})


ONE_LABEL = Plan(newton=1, drifts=0.3, wanders=1)
"""With no labels to move, the weights and the wander get all the time."""
