"""What one sweep does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    """How often each move is tried. None of this may depend on the chain's present draw.

    Attributes:
        relabels, swaps, roles, splits, shifts: Collapsed moves of each kind. `roles` are swaps
            within a role, and `splits` includes merges.
        joint_splits: Splits and merges over many sessions.
        cuts: Expected candidate boundaries per session in step 3; 0 skips its message passing.
        window: Trials over which a boundary is drawn again; 0 skips that.
    """

    relabels: int = 20
    swaps: int = 30
    roles: int = 30
    splits: int = 20
    shifts: int = 5
    joint_splits: int = 4
    cuts: float = 24
    window: int = 64
