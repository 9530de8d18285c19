"""What one sweep does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    """How often each move is tried. None of this may depend on the chain's present draw.

    Attributes:
        relabels, swaps, splits, shifts: Collapsed moves of each kind; `splits` includes merges.
        cuts: Expected candidate boundaries per session in step 3; 0 skips its message passing.
        window: Trials over which a boundary is drawn again; 0 skips that.
        concentrations: Whether step 4 runs.
    """

    relabels: int = 20
    swaps: int = 50
    splits: int = 20
    shifts: int = 5
    cuts: float = 24
    window: int = 64
    concentrations: bool = True
