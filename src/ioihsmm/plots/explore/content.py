"""What the page is told: the fit's tables by column, and how this task's are to be shown."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...analysis.choice_tables import OMITS, has_pmf
from ...analysis.columns import condition_levels, observed
from ...analysis.questions.curves import UNBOUNDED
from ...data.animal import CUE, Animal
from ...posterior.posterior import Posterior
from ...posterior.tables import observed_rates
from ...settings.task import Task
from ..animal import MUTED, OTHER, Heading, StimulusScale, percent
from ..colours import ink_on
from ..curves import LABELS, about_performance, shown_curves
from ..options import split_weights
from ..overview import shown_scores
from ..profiles import MEASURES
from ..session import DETECTIONS, MIN_PROBABILITY, RESPONSES
from ..style import ALERT, FAINT, GREY, INK

PAGE_TABLES = (
    "behaviour", "weights", "switches", "sessions", "curves", "repertoire", "states",
    "psychometrics", "strategies",
)  # fmt: skip
DECIMALS = 3
"""Of all that is fitted. The page shows every one of them, so nothing is rounded twice."""
MOST_TICKS = 11


def content(
    posterior: Posterior, tables: Mapping[str, pd.DataFrame], looks: pd.DataFrame, heading: Heading
) -> dict[str, Any]:
    """All that the script needs, as JSON can hold it."""
    animal, settings, chance = posterior.animal, posterior.settings, heading.chance
    curves = tables["curves"].assign(**observed_rates(animal))
    inks = {"ink": INK, "muted": MUTED, "grey": GREY, "faint": FAINT, "other": OTHER}
    return {
        "simulated": animal.simulated,
        "colours": inks | {"alert": ALERT},
        "chance": chance,
        "minProbability": MIN_PROBABILITY,
        "starts": animal.session_starts.tolist(),
        "sessions": _columns(tables["sessions"]),
        "scores": {name: label for name, (label, *_) in shown_scores(tables["sessions"]).items()},
        "curves": _columns(curves),
        "aboutCurves": about_performance(heading) if curves["performance"].count() else "",
        "measures": _measures(curves, animal, chance),
        "weights": _weights(animal),
        "trials": _columns(_trials(animal, tables)),
        "switches": _records(tables["switches"]),
        "responses": _responses(animal, tables["behaviour"]),
        "expected": [[name, _label(name, animal)] for name in posterior.expected],
        "observed": [
            {"name": name, "values": _values(column)}
            for name, column in observed(animal, settings.analysis).items()
        ],
        "conditions": [_condition(posterior, name) for name in settings.analysis.conditions],
        "states": [_state(state, look, animal, tables) for state, look in looks.iterrows()],
        "pmf": _pmf_axes(animal),
    }


def _trials(animal: Animal, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Responses are positions in `task.names`, or −1."""
    behaviour, trials = tables["behaviour"], animal.trials
    table = behaviour.filter(regex="^(trial$|state$|p_)")
    return table.join(tables["weights"].filter(regex="^weight_")).assign(
        choice=animal.chosen,
        reward=trials["reward"],
        correct=animal.positions(animal.correct_side),
        **({"cue": animal.positions(trials[CUE].to_numpy())} if CUE in trials else {}),
    )


def _responses(animal: Animal, behaviour: pd.DataFrame) -> dict[str, Any]:
    """The panel of responses: its `title`, `ticks` and `limits`, and each trial's `height`."""
    task, stimulus = animal.task, behaviour["stimulus"]
    axis, height = _by_stimulus(animal) if has_pmf(animal) else _by_choice(animal)
    return axis | {
        "height": height.round(DECIMALS).tolist(),
        "names": task.names,
        "colours": [RESPONSES[name][0] if task.has_sides else INK for name in task.names],
        "stimulus": _values(stimulus) if animal.has_stimulus else None,
        "graded": not task.has_sides and stimulus.abs().nunique() > 1,
    }


def _by_stimulus(animal: Animal) -> tuple[dict[str, Any], NDArray[np.float64]]:
    """The two responses sit a little apart, so that neither hides the other."""
    scale = StimulusScale(stimulus := animal.trials["stimulus"])
    spacing = 0.2 if scale.continuum else 2 / max(len(scale.levels) - 1, 1)
    height = scale(stimulus) + animal.choice * spacing / 7 * (not scale.continuum)
    limits = -1 - 0.6 * spacing, 1 + 0.6 * spacing
    return _stimulus_axis(scale, animal.task) | {"limits": limits}, height


def _by_choice(animal: Animal) -> tuple[dict[str, Any], NDArray[np.float64]]:
    """A row for each response, or for hits and their like. `due` is the correct one's height."""
    task, chosen = animal.task, animal.chosen
    rows, correct = list(task.names), animal.positions(animal.correct_side)
    axis: dict[str, Any] = {"title": "Choice"}
    if task.go_nogo and (correct >= 0).all():
        rows, pairs = list(DETECTIONS.values()), list(DETECTIONS)
        row = np.array([[pairs.index((due, done)) for done in task.names] for due in task.names])
        chosen = np.where(chosen < 0, -1, row[correct, chosen])
    else:
        axis["due"] = _values(pd.Series(correct).where(correct >= 0))
    height = np.where(chosen < 0, len(rows), chosen).astype(float)
    if task.has_sides:  # whose two rows would be too crowded to tell the rewards
        height += np.where(animal.trials["reward"] == 0, -0.22, 0.22) * (chosen >= 0)
    rows += ["None"] * bool((chosen < 0).any())
    limits = -0.6, len(rows) - 0.4
    axis |= {"ticks": [*enumerate(rows)], "limits": limits if task.has_sides else limits[::-1]}
    return axis, height


def _stimulus_axis(scale: StimulusScale, task: Task) -> dict[str, Any]:
    levels = scale.levels
    if len(levels) > MOST_TICKS:
        levels = levels[np.linspace(0, len(levels) - 1, 7).round().astype(int)]
    ticks = [*zip(scale(levels).tolist(), map(percent, levels), strict=True)]
    return {"title": f"Stimulus (%{', left negative' * task.has_sides})", "ticks": ticks}


def _pmf_axes(animal: Animal) -> dict[str, Any] | None:
    """None where a psychometric function says no more than hits and false alarms do."""
    stimulus, task = animal.trials["stimulus"], animal.task
    if task.options or not animal.has_stimulus or (task.go_nogo and stimulus.nunique() < 3):
        return None
    (column,) = task.columns
    axis = _stimulus_axis(StimulusScale(stimulus), task)
    return axis | {"column": column, "label": _label(column, animal)}


def _measures(curves: pd.DataFrame, animal: Animal, chance: float) -> list[dict[str, Any]]:
    """A panel for each curve but those of weights. One with `rows` has a column for each."""
    panels: list[dict[str, Any]] = [
        {
            "title": LABELS[name],
            "column": name,
            "level": {"performance": chance, "bias": 0.5}.get(name, 0),
            "bounded": name not in UNBOUNDED,
            "observed": "easy_accuracy" if name == "performance" else f"observed_{name}",
        }
        for name in shown_curves(curves)
    ]
    if options := animal.task.options:
        rows = [*zip(animal.task.columns, options, strict=True)]
        panels.append({"title": "P(choice)", "rows": rows, "bounded": True})
    return panels


def _weights(animal: Animal) -> list[dict[str, Any]]:
    """As `_measures`."""
    single, groups = split_weights(animal.regressors, animal.task)
    panels: list[dict[str, Any]] = [
        {"title": name, "column": f"weight_{name}", "level": 0} for name in single
    ]
    for name, group in groups.items():
        rows = [[f"weight_{own}", o] for own, o in zip(group, animal.task.options, strict=True)]
        panels.append({"title": name, "rows": rows})
    return [panel | {"weight": True} for panel in panels]


def _condition(posterior: Posterior, name: str) -> dict[str, Any]:
    """Each trial's level, as a position in `levels`, or −1."""
    levels = condition_levels(posterior.animal, name, posterior.settings)
    codes = np.full(len(posterior.state), -1)
    for code, trials in enumerate(levels.values()):
        codes[trials] = code
    return {"name": name, "levels": list(levels), "codes": codes.tolist()}


def _state(
    state: Any, look: pd.Series, animal: Animal, tables: Mapping[str, pd.DataFrame]
) -> dict[str, Any]:
    def own(name: str) -> pd.DataFrame:
        return tables[name][tables[name]["state"] == state]

    pmf, strategies = own("psychometrics"), own("strategies")
    if len(pmf):
        pmf = pmf.assign(
            place=StimulusScale(animal.trials["stimulus"])(pmf["stimulus"]),
            stimulus=pmf["stimulus"].map(percent),
        )
    labels = [_label(measure, animal) for measure in strategies["measure"]]
    return {
        "number": int(state),
        "colour": look["colour"],
        "ink": ink_on(look["colour"]),
        "words": own("repertoire")["description"].item(),
        "overall": _columns(own("repertoire")),
        "sessions": _columns(own("states").set_index("session").reindex(animal.sessions)),
        "pmf": _columns(pmf),
        "strategies": _columns(strategies.assign(measure=labels)),
    }


def _label(measure: str, animal: Animal) -> str:
    """A probability's name."""
    if measure in animal.task.columns:
        return f"P({animal.task.names[animal.task.columns[measure]]})"
    return "P(no response)" if measure == OMITS else MEASURES[measure][0].replace("\n", " ")


def _columns(table: pd.DataFrame) -> dict[str, list]:
    """Medians are in the user's units, which may be tiny, so they are not rounded."""
    return {
        name: _values(table[name], rounded=not name.startswith("median_"))
        for name in table.columns
        if name != "subject"
    }


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    columns = _columns(table)
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _values(column: pd.Series, *, rounded: bool = False) -> list:
    """With None for what is missing or infinite."""
    if column.dtype.kind != "f":
        return column.to_numpy(object, na_value=None).tolist()
    values = column.to_numpy().round(DECIMALS) if rounded else column.to_numpy()
    return np.where(np.isfinite(values), values.astype(object), np.array(None)).tolist()
