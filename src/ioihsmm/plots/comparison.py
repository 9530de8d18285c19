"""Held-out scores against a reference: the rivals, the variants and the ablations."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

from ..settings import Settings
from ..support.wording import counted
from ..validation.comparison import OURS, left_out_note, unconverged_note
from .animal import shortened
from .style import ALERT, GREY, INK, PALETTE, new_figure, styled

_LINEAR = 0.01
"""Nats per trial beyond which the axis is logarithmic, since one GLM is far behind all others."""
_TICKS = np.array([0.005, 0.01, 0.03, 0.1, 0.3, 1])
_TITLES = {
    "psytrack": "PsyTrack",
    "session_glm": "A GLM per session",
    "static_glm": "One GLM",
    "glm_hmm": "GLM-HMM",
    "dynamic_glm_hmm": "Dynamic GLM-HMM",
}


def plot_crossval(
    differences: pd.DataFrame, settings: Settings, simulated: bool = False
) -> tuple[Figure, str]:
    """Each model's difference from the reference, from the table of `compare`."""
    name = differences["reference"].iloc[0]
    reference = f"ioiHSMM ({settings.model.name})" if name == OURS else _title(name)
    caption = _caption(differences, settings, "under a model", reference)
    caption = f"Cross-validation. {caption} {left_out_note(settings)}".strip()
    return _forest(differences, reference, simulated), caption


def plot_ablations(
    differences: pd.DataFrame, settings: Settings, simulated: bool = False
) -> tuple[Figure, str]:
    """Each ablation's difference from the full model, from the table of `compare`."""
    reference = f"the full model ({settings.model.name})"
    caption = _caption(differences, settings, "with one part of the model changed", reference)
    return _forest(differences, reference, simulated), f"Ablations. {caption}"


def _caption(differences: pd.DataFrame, settings: Settings, rival: str, reference: str) -> str:
    crossval, animals = settings.validation.crossval, differences["animals"].max()
    history = "hidden from" if crossval.hide_from_history else "left in"
    scheme = f"Held-out choices were {history} the history of later trials."
    if crossval.scheme == "forecast":
        scheme = "Whole sessions were forecast, each trial from the earlier choices alone."
    if settings.task.omissions:
        scheme += " Omissions were held out too, but only choices are scored, given a response."
    marks = "Diamonds have 95% intervals over the paired folds."
    if animals > 1:
        marks = f"Dots are the {animals} animals. Diamonds are their means, with 95% intervals."
    return (
        f"{scheme} A row shows the mean log probability of a held-out choice {rival}, less that "
        f"under {reference}: left of the line, it predicts worse. {marks} The axis is "
        f"logarithmic beyond ±{_LINEAR}. {unconverged_note(differences)}"
    ).strip()


def _title(model: str) -> str:
    return _TITLES.get(model, shortened(model.replace("_", " "), 30))


@styled
def _forest(differences: pd.DataFrame, reference: str, simulated: bool) -> Figure:
    others = differences[differences["model"] != differences["reference"]]
    if others.empty:  # a model on its own
        others = differences
    means = others.drop_duplicates("model", keep="last")  # over animals, or of the only one
    figure = new_figure(1.1 + 0.36 * len(means), simulated=simulated)
    figure.suptitle(f"Held-out score against {reference}", x=0.01, ha="left")
    axes, y = figure.subplots(), np.arange(len(means))
    axes.set_xscale("symlog", linthresh=_LINEAR)
    axes.axvline(0, color=GREY, linewidth=0.6)
    for row, model in enumerate(means["model"]):
        own = others.loc[(others["model"] == model) & ~others.index.isin(means.index), "difference"]
        spread = np.linspace(0.12, 0.4, len(own) + 2)[1:-1]
        axes.scatter(own, row + spread, 7, PALETTE[0], alpha=0.7, linewidths=0)
    axes.hlines(y, means["ci_low"], means["ci_high"], INK, linewidth=1)
    axes.plot(means["difference"], y, "D", color=INK)
    axes.update_datalim([(-_LINEAR / 2, 0), (_LINEAR / 2, 0)])
    axes.set_yticks(y, map(_title, means["model"]))
    axes.set(
        ylim=(len(y) - 0.4, -0.5), xlabel="Difference (nats per held-out trial); higher is better"
    )
    axes.xaxis.set_major_locator(FixedLocator([*-_TICKS, 0, *_TICKS]))
    axes.xaxis.set_major_formatter(lambda x, _: f"{x:g}".replace("-", "−"))
    numbers = means[["difference", "ci_low", "ci_high"]].to_numpy()
    right = axes.secondary_yaxis("right")
    right.set_yticks(y, [_numbers(*row) for row in numbers])
    right.tick_params(length=0)
    right.spines["right"].set_visible(False)
    if failed := differences.dropna(subset="subject")["unconverged_folds"].sum():
        warning = f"Chains NOT converged in {counted(failed, 'fold')}"
        figure.supxlabel(warning, x=0.01, ha="left", size=7, color=ALERT)
    return figure


def _numbers(difference: float, low: float, high: float) -> str:
    interval = f" ({low:+.4f} to {high:+.4f})" * bool(np.isfinite(low))
    return f"{difference:+.4f}{interval}".replace("-", "−")
