"""Tasks in which a performance includes luck, as in a bandit."""

from dataclasses import replace

from ..data.animal import CORRECT, Animal
from ..posterior.psychometrics import Psychometrics


def lucky_performance(animal: Animal, psychometrics: Psychometrics) -> str | None:
    """Why the performance of two sessions or states could differ by luck alone; or None."""
    if psychometrics.no_performance or not psychometrics.by_trial:
        return psychometrics.no_performance
    cued = replace(animal, trials=animal.trials.drop(columns=CORRECT, errors="ignore"))
    scored = psychometrics.scored_side
    if (cued.correct_side == scored)[scored != 0].all():
        return None
    return (
        "no stimulus tells the correct response, so a stretch of trials can go well or badly "
        "by luck, which the model's intervals do not show"
    )
