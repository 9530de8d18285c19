"""The training room's table: a row per animal, on where it stands after its last session."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.animal import Animal
from ..posterior.psychometrics import Psychometrics
from ..posterior.stages import against_chance, easy_accuracy, judged_sessions
from ..posterior.standing import Standing, sessions_in_stage
from ..settings import Settings
from ..support.wording import counted
from .flags import flag
from .intervals import ENDS, summaries
from .luck import lucky_performance

DECIMALS = 4
TYPES = {
    "subject": "str",
    "session": "str",
    "stage": "Int64",
    "sessions_in_stage": "Int64",
    **{name + end: "float64" for name in ("performance", "change") for end in ENDS},
    "bias": "float64",
    "criterion": "float64",
    "flag": "str",
    "converged": "boolean",
    "reason": "str",
    **{name + end: "float64" for name in ("level", "gain") for end in ENDS},
    **dict.fromkeys(("p_ready", "p_set_back", "p_stuck", "chance", "ready_at"), "float64"),
    "lucky": "boolean",
    **dict.fromkeys(("sessions", "trials", "responses", "sweeps"), "Int64"),
    **dict.fromkeys(("rhat", "ess_bulk"), "float64"),
}
"""The columns of `status.csv`."""


class AnimalStatus(NamedTuple):
    """An animal's row and, unless it was not fitted, its performance by session."""

    row: dict[str, Any]
    curve: pd.DataFrame | None = None


def status_table(statuses: Sequence[AnimalStatus]) -> pd.DataFrame:
    """`status.csv`."""
    table = pd.DataFrame([status.row for status in statuses], columns=list(TYPES))
    return table.astype(TYPES).round(DECIMALS)


def no_status(animal: Animal, settings: Settings) -> str | None:
    """Why sampling could give this animal no row; or None."""
    psychometrics = Psychometrics(animal, settings)
    if psychometrics.no_performance:
        return f"it has no performance, because {psychometrics.no_performance}"
    if not _counting(animal, psychometrics, settings).any():
        least = settings.analysis.min_responses
        return f"no session has {least} responses (analysis.min_responses), and some to score"
    return None


def without_status(animal: Animal, reason: str) -> AnimalStatus:
    """The row of an animal that was not fitted."""
    return AnimalStatus(_facts(animal) | {"reason": reason})


def status_of(animal: Animal, standing: Standing, settings: Settings) -> AnimalStatus:
    """Sessions with too few responses are passed over, since their performance is mostly prior."""
    psychometrics, rules = Psychometrics(animal, settings), settings.status
    counts, chance = _counting(animal, psychometrics, settings), psychometrics.chance
    performance = np.where(counts, standing.performance.astype(float), np.nan)
    accuracy, judged = easy_accuracy(animal, psychometrics.scored_side), performance[:, counts]
    lucky = lucky_performance(animal, psychometrics) is not None
    found = flag(judged, accuracy[counts], rules, chance, lucky)
    draws = {"performance": performance[:, -1], "level": found.level, "gain": found.gain}
    if judged.shape[1] > 1:
        draws["change"] = performance[:, -1] - judged[:, -2]
    stage = np.bincount(standing.stage[:, -1]).argmax()
    lengths = sessions_in_stage(standing.stage)[standing.stage[:, -1] == stage]
    estimates = summaries({name: values[:, None] for name, values in draws.items()})
    row = _facts(animal) | {name: value[0] for name, value in estimates.items()}
    row |= {f"p_{rule}": p for rule, p in found.probabilities.items()}
    row |= {
        "stage": stage,
        "sessions_in_stage": np.quantile(lengths, 0.5, method="lower"),
        "flag": found.name,
        "chance": chance,
        "lucky": lucky,
        "ready_at": against_chance(rules.ready_performance, chance),
        **{name: getattr(standing, name) for name in ("converged", "sweeps", "rhat", "ess_bulk")},
    }
    if counts[-1]:
        row["criterion" if animal.task.go_nogo else "bias"] = standing.lean.mean(dtype=float)
    else:
        row["reason"] = (
            f"the last session has too little to score ({counted(row['responses'], 'response')}), "
            "so the flag rests on earlier ones"
        )
    curve: dict[str, Any] = {"subject": animal.subject, "session": animal.sessions}
    curve |= summaries({"performance": performance}) | {"easy_accuracy": accuracy}
    return AnimalStatus(row, pd.DataFrame(curve).round(DECIMALS))


def _counting(
    animal: Animal, psychometrics: Psychometrics, settings: Settings
) -> NDArray[np.bool_]:
    """(sessions,) those that are judged, and have a performance."""
    scored = ~np.isnan(easy_accuracy(animal, psychometrics.scored_side))
    return judged_sessions(animal, settings.analysis) & (scored | (not psychometrics.by_trial))


def _facts(animal: Animal) -> dict[str, Any]:
    today = animal.choice[animal.session_starts[-2] :]
    return {
        "subject": animal.subject,
        "session": animal.sessions[-1],
        "sessions": len(animal.sessions),
        "trials": len(today),
        "responses": np.count_nonzero(today),
    }
