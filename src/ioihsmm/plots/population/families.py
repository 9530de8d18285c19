"""The cohort's states side by side, and the families among them."""

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch
from numpy.typing import NDArray

from ...analysis.questions.curves import EVERYONE
from ...analysis.questions.families import AT, COMMON_TRIALS
from ...settings.task import Task
from ..animal import percent
from ..profiles import ProfileScale
from ..style import ALERT
from .curves import CHOICE
from .marks import TIMELINE, guide, key, percent_ticks, short
from .page import Page, Panel

_COLOURS = (
    "#332288", "#44aa99", "#cc6677", "#ccb84a", "#88ccee", "#117733",
    "#aa4499", "#661100", "#6699cc", "#999933", "#222222", "#f4b6d2",
)  # fmt: skip
_NONE = "#b4b4b4"
_AGES = matplotlib.colormaps["viridis"]


def families(page: Page) -> str:
    """A map of the states, what each does, and each family's share over training."""
    states, shares = page["families"], page.tables.get("family_shares")
    pmf = states.filter(regex=f"^{AT}")
    groups = {} if shares is None else dict(list(shares.groupby(["grouping", "group"], sort=False)))
    titles = [
        f"Map: {states['family'].nunique() or 'no'} families",
        *["Psychometric functions"] * (pmf.shape[1] > 1),
        "Habits",
    ]
    upper = len(titles)
    titles += [
        ("All animals" if by == EVERYONE else f"{short(str(by), 12)}: {short(str(group), 12)}")
        + f" ({rows['animals'].max()})"
        for (by, group), rows in groups.items()
    ]
    panels = page.panels(2.3, [Panel(title, "states") for title in titles], upper)

    colours = _AGES(states["position"].to_numpy())
    if groups:
        colours = to_rgba_array(
            [_NONE if pd.isna(n) else _COLOURS[n - 1] for n in states["family"]]
        )
    _map(panels[0], states, colours, page.doubtful(states, "states"), bool(groups))
    if upper == 3:
        _lines(panels[1], np.arange(pmf.shape[1]), pmf, states["family"], colours)
        ticks = np.unique(np.linspace(0, pmf.shape[1] - 1, 5).round().astype(int))
        names = [percent(float(name.removeprefix(AT))) for name in pmf.columns[ticks]]
        panels[1].set_xticks(ticks, names)
        panels[1].set(xlabel="Stimulus (%)", ylabel="P(right)")
    _habits(panels[upper - 1], states, colours)
    for axes, rows in zip(panels[upper:], groups.values(), strict=True):
        mean = rows.pivot(index="family", columns="position", values="mean")
        layers, fills = [*mean.to_numpy(), 1 - mean.sum()], [*_COLOURS[: len(mean)], _NONE]
        axes.stackplot(mean.columns, layers, colors=fills, step="mid", lw=0)
        axes.set(xlim=(0, 1), ylim=(0, 1), xlabel=TIMELINE.partition(" (")[0], ylabel="Trials")
        percent_ticks(axes.xaxis, axes.yaxis)
    if groups:
        for axes in panels if page.alone else [panels[upper - 1]]:
            _name_families(axes, states)

    found = (
        "Colours are families, numbered from early to late in training, with their stability: "
        "their mean overlap with what is found when the animals are resampled. Grey states are "
        "not surely in any. Thick marks are the families' means. Below is the mean share of "
        "trials in each family, with each animal's sessions stretched onto one timeline."
        if groups
        else "No families were found, so colours show when in training a state was used."
    )
    return page.caption(
        f"Every animal's states, played on the same {COMMON_TRIALS} or so trials. On the map, "
        "states that respond alike lie close, and a distance is about their difference in the "
        "probability of a choice. Larger dots hold more of their animal's trials, and open ones "
        f"are too uncertain to shape a family. Beside it, each state is a line or a dot. {found}",
        *("families", "family_shares")[: 1 + bool(groups)],
    )


def _map(
    axes: Axes, states: pd.DataFrame, colours: NDArray, doubtful: pd.Series, parted: bool
) -> None:
    faces = np.where(states["well_known"].to_numpy()[:, None], colours, 1.0)
    edges = np.where(doubtful.to_numpy()[:, None], to_rgba_array(ALERT), colours)
    sizes = 5 + 35 * states["share"]
    axes.scatter(
        states["map_x"], states["map_y"], sizes, faces, edgecolors=edges.tolist(), lw=0.6, alpha=0.8
    )
    axes.set(xlabel="First principal axis", ylabel="Second principal axis")
    axes.set_aspect("equal", "datalim")
    if not parted:
        bar = axes.inset_axes((1.02, 0, 0.04, 1))
        scale = ScalarMappable(cmap=_AGES)
        axes.figure.colorbar(scale, cax=bar, label="When in training")
        percent_ticks(bar.yaxis)


def _lines(
    axes: Axes, x: NDArray, values: pd.DataFrame, family: pd.Series, colours: NDArray
) -> None:
    for own, colour in zip(values.to_numpy(), colours, strict=True):
        axes.plot(x, own, color=colour, lw=0.5, alpha=0.3 if family.count() else 0.6)
    for colour, mean in zip(_COLOURS, values.groupby(family).mean().to_numpy(), strict=False):
        axes.plot(x, mean, color=colour, lw=2)
    guide(axes, y=0.5)
    axes.set_ylim(-0.03, 1.03)


def _habits(axes: Axes, states: pd.DataFrame, colours: NDArray) -> None:
    """A column of dots for each measure, by family or else from early to late."""
    options = tuple(name.removeprefix(CHOICE) for name in states.filter(regex=f"^{CHOICE}"))
    scale = ProfileScale(pd.Series([np.nan]), states.columns, Task(options))
    places = pd.Series(scale(pd.DataFrame({"measure": states.columns})), states.columns).dropna()
    family, room = states["family"].astype(float), 1.5 / max(len(places), 1)
    order = (family - 0.5) / family.max() if family.count() else states["position"]
    shift = room * (order.fillna(1.1) - 0.5)
    for name, place in places.items():
        axes.scatter(place + shift, states[name], 4, colours, lw=0, alpha=0.6)
        if family.count():
            means = states[name].groupby(family).mean()
            x, own = place + shift.groupby(family).first(), list(_COLOURS[: len(means)])
            axes.scatter(x, means, 40, own, marker="_", lw=2)
    scale.label(axes, 5)
    axes.set(ylim=(-0.03, 1.03), ylabel="Probability")


def _name_families(axes: Axes, states: pd.DataFrame) -> None:
    steady = states.groupby("family")["stability"].first()
    names = {f"{n} ({overlap:.0%})": _COLOURS[int(str(n)) - 1] for n, overlap in steady.items()}
    names |= {"None": _NONE} if states["family"].isna().any() else {}
    key(axes, {name: Patch(color=colour) for name, colour in names.items()})
    if legend := axes.get_legend():
        legend.set_title("Family (stability)")
        legend.get_title().set_fontsize(6.5)
