"""The look that all figures share, and how they are saved."""

import functools
import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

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

_FONTS = ("DejaVu Sans", "Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
"""Matplotlib takes each letter from the first that has it. Linux, macOS and Windows have some."""
_LOOK: dict[Any, Any] = {
    "text.parse_math": False,  # a subject may be called $x^$
    "text.usetex": False,
    "text.color": INK,
    "font.family": [name for name in _FONTS if name in get_font_names()],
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

    savefig = styled(Figure.savefig)
    draw = styled(Figure.draw)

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
        figure.text(0.995, top, "Simulated data", ha="right", va="top", color=GREY)
    return figure


def single_axes(
    ax: Axes | None, height: float, width: float = WIDTH / 2, *, simulated: bool = False
) -> tuple[Figure, Axes]:
    """The user's axes and their figure or, if `ax` is None, a new figure with one axes.

    Either is stamped, outside the axes, if it will show simulated data.
    """
    if ax is None:
        figure = new_figure(height, width, simulated=simulated)
        return figure, figure.add_subplot()
    if simulated:
        stamp: dict[str, Any] = {"color": GREY, "fontsize": 6.5, "transform": ax.transAxes}
        ax.text(1.01, 0, "Simulated data", rotation=270, ha="left", va="bottom", **stamp)
    return cast(Figure, ax.get_figure(root=True)), ax


@styled
def lay_out(figure: Figure) -> None:
    """Fix the layout. With an engine, each format would be laid out anew, and drawn twice."""
    if engine := figure.get_layout_engine():
        shown, figure.dpi = figure.dpi, _LOOK["savefig.dpi"]  # the width of text depends on it
        if figure.axes:
            engine.execute(figure)
        figure.dpi = shown
        figure.set_layout_engine(None)


def save_figure(figure: Figure, stem: Path, formats: Sequence[str] = ("png", "pdf")) -> None:
    """Write `stem.png` and `stem.pdf`, each whole or not at all, and without a date in them."""
    lay_out(figure)
    for suffix in formats:
        with atomic(stem.with_name(f"{stem.name}.{suffix}")) as path:
            figure.savefig(path, format=suffix, **_SAVING[suffix])
