"""The look that all figures share, and how they are saved."""

import functools
import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import matplotlib
from matplotlib.figure import Figure

from ..support.files import atomic

WIDTH = 7.2
"""Inches across a journal's page."""
INK = "#222222"
GREY = "#8a8a8a"
FAINT = "#e4e4e4"
ALERT = "#d55e00"
"""For what the reader should not take on trust, such as chains that disagree."""
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000", "#f0e442")
"""Okabe and Ito's colours, which colour-blind readers can tell apart."""

_LOOK: dict[Any, Any] = {
    "text.parse_math": False,  # a subject may be called $x^$
    "text.usetex": False,
    "text.color": INK,
    "font.family": "DejaVu Sans",
    "font.size": 7.5,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "figure.titlesize": 9,
    "figure.labelsize": 7.5,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.labelcolor": INK,
    "axes.edgecolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.use_mathtext": False,
    "axes.prop_cycle": f"cycler(color={PALETTE})",
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "pdf.fonttype": 42,  # text that journals can edit
    "savefig.dpi": 200,
    **{
        f"{axis}tick.{key}": value
        for axis in "xy"
        for key, value in {"labelsize": 7, "major.size": 2.5, "major.width": 0.6}.items()
    },
}

_SAVING: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"CreationDate": None}},
}

P = ParamSpec("P")
R = TypeVar("R")


def styled(function: Callable[P, R]) -> Callable[P, R]:
    """Run a function that draws under the shared look, leaving the caller's settings alone."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        with matplotlib.rc_context(_LOOK):
            return function(*args, **kwargs)

    return wrapper


class _StyledFigure(Figure):
    """Keeps the look for ticks, which are made while drawing, and shows itself in a notebook."""

    draw = styled(Figure.draw)
    savefig = styled(Figure.savefig)

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=130)
        return buffer.getvalue()


def new_figure(
    height: float, width: float = WIDTH, *, simulated: bool = False, constrained: bool = True
) -> Figure:
    """An empty figure, sized in inches, and stamped if it will show simulated data."""
    figure = _StyledFigure((width, height), layout="constrained" if constrained else None)
    if simulated:
        top = 1 - 0.03 / height
        figure.text(0.995, top, "Simulated data", ha="right", va="top", color=GREY, style="italic")
    return figure


def save_figure(figure: Figure, stem: Path, formats: Sequence[str] = ("png", "pdf")) -> None:
    """Write `stem.png` and `stem.pdf`, each whole or not at all, and without a date in them."""
    for suffix in formats:
        with atomic(stem.with_name(f"{stem.name}.{suffix}")) as path:
            figure.savefig(path, format=suffix, **_SAVING[suffix])
