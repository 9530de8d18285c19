"""How behaviour changes: suddenly or gradually."""

from matplotlib.axes import Axes

from ...support.wording import counted
from ..style import FAINT, GREY, INK
from .marks import BLUE, beside, dots, guide, name_columns, short, whiskers, whole_ticks
from .page import Page

KINDS = {"sudden": (-0.2, "white"), "gradual": (0.2, FAINT)}
ROUTES = {
    "new_state": "New\nstate",
    "drift": "Drift",
    "from_start": "From\nthe start",
    "censored": "Never",
}


def sudden_and_gradual(page: Page) -> str:
    """Changes of the weights by new states and by drift, and which of them reaches each type."""
    counts = page["arrival_counts"]
    titles = ["Size of changes", "Direction of changes"]
    titles += ["First state of type 2 or better", "First state of type 3"] * (not counts.empty)
    size, direction, *arrivals = page.panels(2.2, titles, 2)
    bars = _weight_changes(size, page, "size", "")
    size.set(ylabel="Absolute change of the weight", ylim=(0, 1.2 * size.get_ylim()[1]))
    kinds = ["Sudden: to a new state", "Gradual: within a state"]
    size.legend(bars, kinds, loc="upper left", ncols=2, handlelength=1, borderpad=0)
    _weight_changes(direction, page, "change", "_posterior")
    direction.set_ylabel("Change of the weight")
    guide(direction, y=0)

    found = []
    for axes, k in zip(arrivals, (2, 3), strict=False):
        rows = counts[counts["type"] == k].set_index("route").loc[list(ROUTES)]
        colours = [BLUE] * 2 + [GREY] * 2
        axes.bar(list(ROUTES.values()), rows["animals_posterior"], 0.6, color=colours, alpha=0.7)
        whiskers(axes, range(len(rows)), rows, "animals")
        axes.set(ylabel="Animals", ylim=(0, 1.03 * len(page.animals)))
        whole_ticks(axes.yaxis)
        new, drift = (
            f"{row.animals_posterior:.1f} ({row.animals_low} to {row.animals_high})"
            for row in rows.loc[["new_state", "drift"]].itertuples()
        )
        found.append(f"type {k} came with a new state in {new} and by drift in {drift}")
    routes = (
        " (c, d) How each type was first reached: posterior means, with 95% credible intervals. Of "
        f"{counted(len(page.animals), 'animal')}, {'; '.join(found)}."
    )
    return page.caption(
        "Sudden against gradual change, among states in use. A sudden change leads into a new "
        "state from the state before it. A gradual one is from a state's first session to its "
        "last, for states with several. (a) Absolute and (b) signed changes of each weight: a dot "
        "per animal, for the mean over its states, and a bar for the mean over animals, with its "
        "standard error. (b) shows posterior means. (a) is of the point estimate's mean weights, "
        f"since the noise in a draw would add to every size.{routes * bool(found)} The model takes "
        "a small jump between sessions for drift, and only a large one for a new state.",
        *["weight_changes", "weight_change_means", "type_arrivals", "arrival_counts"][
            : len(titles)
        ],
    )


def _weight_changes(axes: Axes, page: Page, quantity: str, suffix: str) -> list:
    """Returns the bars of each kind."""
    changes, means = page["weight_changes"], page["weight_change_means"]
    place = {name: i for i, name in enumerate(changes["regressor"].unique())}
    bars = []
    for kind, (offset, colour) in KINDS.items():
        rows = means[(means["kind"] == kind) & (means["quantity"] == quantity)]
        x, mean, error = (
            rows["regressor"].map(place) + offset,
            rows["mean" + suffix],
            rows["sem" + suffix],
        )
        bars.append(axes.bar(x, mean, 0.36, color=colour, edgecolor=INK, lw=0.6))
        animals = changes[changes["kind"] == kind]
        spread = beside(offset, len(animals), 0.22)
        dots(axes, animals["regressor"].map(place) + spread, animals[quantity + suffix], animals)
        axes.vlines(x, mean - error, mean + error, INK, lw=1, zorder=4)
    name_columns(axes, [short(name) for name in place], slanted=len("".join(place)) > 32)
    return bars
