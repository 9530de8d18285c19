"""What has a value for each option. Twelve lines could not be told apart, so each gets a row."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..data.regressors import common_columns
from ..settings.task import Task
from .animal import shortened

LEAST_RANGE = 1.0
"""Log-odds that the colours span at least on either side, so that small weights look small."""
WEIGHT_COLOURS = "green where an option is favoured and purple where it is avoided"


def split_weights(regressors: Sequence[str], task: Task) -> tuple[list[str], dict[str, list[str]]]:
    """The regressors that stand alone; and by a name such as `bias`, those of each option."""
    size, stop, groups = len(task.options), len(regressors) - task.omissions, {}
    for start in range(stop - size * common_columns(regressors, task), stop, size or 1):
        name = regressors[start].removesuffix(task.biases[0]) + "bias"
        groups[name] = list(regressors[start : start + size])
    grouped = {name for group in groups.values() for name in group}
    return [name for name in regressors if name not in grouped], groups


def options_height(options: int) -> float:
    """Inches for a row each."""
    return max(0.5, 0.115 * options)


def option_labels(names: Sequence[str], letters: int = 9) -> list[str]:
    """Short, and still distinct: long names lose what all of them start and end with."""
    if max(map(len, names), default=0) > letters:
        start, end = _shared(names), _shared([name[::-1] for name in names])
        names = [name[start : len(name) - end].strip() or name for name in names]
    labels = [shortened(name, letters) for name in names]
    return labels if len({*labels}) == len(labels) else [f"no. {n + 1}" for n in range(len(names))]


def _shared(names: Sequence[str]) -> int:
    """The length of the start that all have."""
    return len([*takewhile(lambda letters: len({*letters}) == 1, zip(*names, strict=False))])


def name_options(axes: Axes, labels: Sequence[str]) -> None:
    """Label rows 0, 1, … from the top."""
    axes.set_yticks(range(len(labels)), labels, fontsize=6)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0, pad=2)


def draw_options(
    axes: Axes,
    x: ArrayLike,
    values: pd.DataFrame,
    names: Sequence[str],
    label: str,
    *,
    signed: bool,
) -> None:
    """`values` has a row for each `x` and a column per option: weights if `signed`, or shares."""
    x, cells = np.asarray(x, float), values.to_numpy(float).T
    top = np.nanmax(abs(cells), initial=LEAST_RANGE if signed else 0.1)
    image = axes.pcolormesh(
        np.append(x - 0.5, x[-1] + 0.5),
        np.arange(len(names) + 1) - 0.5,
        cells,
        cmap="PRGn" if signed else "Greys",
        vmin=-top * signed,
        vmax=top,
        rasterized=True,
    )
    name_options(axes, option_labels(names))
    axes.spines["left"].set_visible(False)
    mark = np.floor(10 * top) / 10
    bar = axes.figure.colorbar(
        image, axes.inset_axes((1.02, 0.06, 0.015, 0.88)), ticks=[-mark * signed, mark]
    )
    bar.outline.set_linewidth(0.3)  # type: ignore[operator]
    bar.ax.tick_params(labelsize=6, length=1.5, pad=1)
    bar.ax.text(1.5, 0.5, shortened(label, 14), va="center", size=7, transform=bar.ax.transAxes)
