"""What one sweep does."""

from dataclasses import dataclass, replace
from math import ceil

FULL_SESSIONS = 16
"""With fewer sessions there are fewer different moves to try, and a sweep tries fewer."""
COLLAPSED = ("relabels", "swaps", "roles", "splits", "shifts", "joint_splits")


@dataclass(frozen=True)
class Plan:
    """How often each move is tried. None of this may depend on the chain's present draw.

    The defaults gave real mice the most effective samples per CPU second (docs/sampler.md).

    Attributes:
        relabels, swaps, roles, splits, shifts: Collapsed moves of each kind. `roles` are swaps
            within a role, and `splits` includes merges.
        joint_splits: Splits and merges over many sessions.
        reach: Scales the nats that each test of delayed acceptance leaves to the later ones.
        sessions: The share of the sessions whose segments step 3 draws again.
        cuts: Expected candidate boundaries per session in step 3; 0 skips its message passing.
        window: Trials over which a boundary is drawn again; 0 skips that.
    """

    relabels: int = 100
    swaps: int = 200
    roles: int = 150
    splits: int = 10
    shifts: int = 2
    joint_splits: int = 4
    reach: float = 1
    sessions: float = 0.5
    cuts: float = 32
    window: int = 64

    def for_sessions(self, count: int) -> "Plan":
        """This plan for an animal with so many sessions."""
        share = min(1, count / FULL_SESSIONS)
        return replace(self, **{move: ceil(share * getattr(self, move)) for move in COLLAPSED})
