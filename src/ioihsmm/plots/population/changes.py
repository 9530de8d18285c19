"""How behaviour changes: suddenly or gradually, and on which side first."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...support.wording import counted
from ..style import FAINT, GREY, INK, PALETTE
from .page import (
    LIGHT,
    Page,
    beside,
    correlation_text,
    dots,
    guide,
    lettered,
    name_columns,
    p_value,
    short,
    whiskers,
    whole_ticks,
)

KINDS = {"sudden": (-0.2, "white"), "gradual": (0.2, FAINT)}
ROUTES = {
    "new_state": "New\nstate",
    "drift": "Drift",
    "from_start": "From\nthe start",
    "censored": "Never",
}


def sudden_and_gradual(page: Page) -> tuple[Figure, str]:
    """Changes of the weights by new states and by drift, and which of them reaches each type."""
    figure = page.figure(4.4, mark="orange")
    grid = figure.subplot_mosaic("ab;cd")
    for axes, quantity in ((grid["a"], "size"), (grid["b"], "change")):
        bars = _weight_changes(axes, page, quantity)
    grid["a"].set(ylabel="Absolute change of the weight", ylim=(0, None))
    kinds = ["Sudden: to a new state", "Gradual: within a state"]
    grid["a"].set_ylim(top=1.2 * grid["a"].get_ylim()[1])
    grid["a"].legend(bars, kinds, loc="upper left", ncols=2, handlelength=1, borderpad=0)
    grid["b"].set_ylabel("Change of the weight")
    guide(grid["b"], y=0)

    counts, found = page["arrival_counts"].set_index(["type", "route"]), []
    for axes, k in ((grid["c"], 2), (grid["d"], 3)):
        rows = counts.loc[k].loc[list(ROUTES)]
        axes.bar(
            list(ROUTES.values()),
            rows["animals"],
            0.6,
            color=[PALETTE[0]] * 2 + [GREY] * 2,
            alpha=0.7,
        )
        whiskers(axes, range(len(rows)), rows, "animals")
        axes.set(ylabel="Animals", ylim=(0, 1.03 * len(page.animals)))
        whole_ticks(axes.yaxis)
        new, drift = (
            f"{row.animals} ({row.animals_low} to {row.animals_high})"
            for row in rows.loc[["new_state", "drift"]].itertuples()
        )
        found.append(f"type {k} came with a new state in {new} and by drift in {drift}")
    titles = [
        "Size of changes",
        "Direction of changes",
        "First state of type 2 or better",
        "First state of type 3",
    ]
    lettered(list(grid.values()), titles)
    return figure, page.caption(
        "Sudden against gradual change, among states in use. A sudden change leads into a new "
        "state from the state before it. A gradual one is from a state's first session to its "
        "last, for states with several. (a) Absolute and (b) signed changes of each weight: a dot "
        "per animal, for the mean over its states, and a bar for the mean over animals, with its "
        "standard error. (c, d) How each type was first reached, with 95% credible intervals. Of "
        f"{counted(len(page.animals), 'animal')}, {'; '.join(found)}. The model takes a small "
        "jump between sessions for drift, and only a large one for a new state.",
        *("weight_changes", "weight_change_means", "type_arrivals", "arrival_counts"),
    )


def _weight_changes(axes: Axes, page: Page, quantity: str) -> list:
    """Returns the bars of each kind."""
    changes, means = page["weight_changes"], page["weight_change_means"]
    place = {name: i for i, name in enumerate(changes["regressor"].unique())}
    bars = []
    for kind, (offset, colour) in KINDS.items():
        mean = means[(means["kind"] == kind) & (means["quantity"] == quantity)]
        x = mean["regressor"].map(place) + offset
        bars.append(axes.bar(x, mean["mean"], 0.36, color=colour, edgecolor=INK, lw=0.6))
        animals = changes[changes["kind"] == kind]
        spread = beside(offset, len(animals), 0.22)
        dots(axes, animals["regressor"].map(place) + spread, animals[quantity], animals)
        axes.vlines(x, mean["mean"] - mean["sem"], mean["mean"] + mean["sem"], INK, lw=1, zorder=4)
    name_columns(axes, [short(name) for name in place], slanted=len("".join(place)) > 36)
    return bars


def bias(page: Page) -> tuple[Figure, str]:
    """Each animal's bias through the stages, and its early bias against the side learned first."""
    figure = page.figure(2.9, mark="orange")
    through, against = figure.subplots(1, 2)
    animals, (result,) = page["stage_bias"], page["bias_prediction"].itertuples()
    biases = animals[[f"bias_stage_{k}" for k in (1, 2, 3)]].to_numpy()
    x = np.add.outer(beside(0, len(animals), 0.16), [1, 2, 3])
    through.plot(x.T, biases.T, color=GREY, lw=0.4, alpha=0.5, zorder=0.5)
    for k in range(3):
        dots(through, x[:, k], biases[:, k], animals, ~animals["learned"])
    margin = page.thresholds.bias_margin
    through.axhspan(0.5 - margin, 0.5 + margin, color=FAINT, lw=0, zorder=0)
    through.set(xticks=[1, 2, 3], xlim=(0.7, 3.3), ylim=(0, 1), xlabel="Stage")
    through.set_ylabel("Bias: mean P(right)")

    _early_against_first(against, animals.dropna(subset=["bias_stage_1", "right_advantage"]))
    titles = ["Bias in each stage", "Early bias and the side learned first"]
    lettered([through, against], titles)
    against.text(0.02, 0.99, correlation_text(result), transform=against.transAxes, va="top")
    sided = result.same_side + result.other_side
    agreement = (
        f" Of the {counted(int(sided), 'animal')} with both an early bias and a better side, "
        f"{result.same_side} learned the preferred side first "
        f"(Fisher's test, {p_value(result.p_fisher)})."
    )
    return figure, page.caption(
        "Bias across stages. (a) The mean bias of each animal's states in each stage; the grey "
        "zone counts as unbiased, and open dots never reached stage 3. (b) The bias in stage 1 "
        "against the side that is learned first: accuracy on easy right stimuli less that on left "
        "ones, of the type 2 states in the first session of stage 2. Crosses are 95% credible "
        "intervals, and Pearson's r has its 95% confidence interval. Only animals with both stages "
        "appear in (b). A bias that simply persists also favours its own side."
        + (agreement if sided else ""),
        *("stage_bias", "bias_prediction"),
    )


def _early_against_first(axes: Axes, animals: pd.DataFrame) -> None:
    x, y = animals["bias_stage_1"], animals["right_advantage"]
    axes.hlines(
        y,
        animals["bias_stage_1_low"],
        animals["bias_stage_1_high"],
        color=LIGHT,
        lw=0.7,
        zorder=0.5,
    )
    whiskers(axes, x, animals, "right_advantage", LIGHT)
    dots(axes, x, y, animals, ~animals["learned"])
    guide(axes, 0.5, 0)
    axes.set(xlim=(0, 1), ylim=(-1, 1.3), xlabel="Bias in stage 1")
    axes.set_yticks(np.linspace(-1, 1, 5))
    axes.set_ylabel("Accuracy right − left, as stage 2 starts")
