"""The rules by which an animal is called `learning`, `ready`, `stuck` or `set_back`.

Each rests on medians over sessions, which one odd session cannot move beyond the others.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..posterior.stages import against_chance
from ..settings.status import StatusSettings

FLAGS = ("set_back", "stuck", "learning", "ready")
"""The most urgent first."""


class Flag(NamedTuple):
    """An animal's flag and its grounds.

    Attributes:
        probabilities: That each rule holds today; NaN while there are too few sessions for it.
        level, gain: (draws,) today's; NaN likewise.
    """

    name: str
    probabilities: dict[str, float]
    level: NDArray[np.floating]
    gain: NDArray[np.floating]


def flag(
    performance: NDArray[np.floating],
    accuracy: NDArray[np.floating],
    rules: StatusSettings,
    chance: float = 0.5,
    lucky: bool = False,
) -> Flag:
    """The flag after the last of these sessions, of which there must be one.

    A flag is raised when its rule is nearly sure to hold, and stays until it is as sure to
    fail. The earlier days' flags are judged from today's draws, so no earlier run enters.

    Args:
        performance: (draws, sessions).
        accuracy: (sessions,) the animal's own, on the same trials; NaN without any.
        lucky: Whether a few sessions can go badly by luck, so that a fall means nothing.
    """
    span, name = 2 * (1 - chance), "learning"  # from chance to perfect, against that of two sides
    ready, fall = against_chance(rules.ready_performance, chance), span * rules.set_back_fall
    best = np.full(len(performance), np.nan)
    scored = np.where(np.isnan(accuracy), performance.mean(0), accuracy)
    for day in range(1, len(accuracy) + 1):
        level = _level(performance[:, :day], rules)
        best = np.fmax(best, level)
        gain = _gain(performance[:, :day], level, rules)
        earned = _level(scored[None, :day], rules)[0] >= ready - fall * (name == "ready")
        probabilities = {
            "ready": _share(level - ready),
            "set_back": np.nan if lucky else _share(best - level - fall),
            "stuck": _share(span * rules.stuck_gain - gain),
        }
        held = [
            rule
            for rule, p in probabilities.items()
            if (p > 1 - rules.probability if rule == name else p >= rules.probability)
        ]
        if "ready" in held and not earned:  # it knows the task, but its habits cost it too much
            held.remove("ready")
        name = held[0] if held else "learning"
    return Flag(name, probabilities, level, gain)


def rules_in_words(rules: StatusSettings) -> dict[str, str]:
    """Each flag's rule, and what they share: the `level` and the `doubt`."""
    fall, gain = (f"{100 * share:g} points" for share in (rules.set_back_fall, rules.stuck_gain))
    return {
        "level": f"An animal's level is its median performance over {rules.level_sessions} "
        "sessions in a row, so one odd session decides nothing.",
        "doubt": f"A flag is raised when its rule holds with a probability of "
        f"{rules.probability:g}, and stays until it fails with that probability. The first that "
        "applies is shown. The numbers are for a chance level of 50%, and are scaled to any other.",
        "ready": f"Its level is {100 * rules.ready_performance:g}% or more, and so was the share "
        "of its own choices that were correct.",
        "set_back": f"Its level is over {fall} below its best earlier level.",
        "stuck": f"It gained less than {gain} over its last {rules.stuck_sessions} sessions.",
        "learning": "None of these applies, or it is too early to tell.",
    }


def _level(performance: NDArray, rules: StatusSettings) -> NDArray[np.floating]:
    if performance.shape[1] < rules.level_sessions:
        return np.full(len(performance), np.nan)
    return np.median(performance[:, -rules.level_sessions :], axis=1)


def _gain(performance: NDArray, level: NDArray, rules: StatusSettings) -> NDArray[np.floating]:
    """Along Theil and Sen's line, or the lead of today's level over the window, if that is more."""
    if performance.shape[1] < rules.stuck_sessions:
        return np.full(len(performance), np.nan)
    window = performance[:, -rules.stuck_sessions :]
    early, late = np.triu_indices(rules.stuck_sessions, 1)
    slope = np.median((window[:, late] - window[:, early]) / (late - early), axis=1)
    return np.maximum(slope * (rules.stuck_sessions - 1), level - np.median(window, axis=1))


def _share(excess: NDArray) -> float:
    """Of the draws in which it is positive; NaN if it is undefined."""
    return float(np.heaviside(excess, 0).mean())
