"""What each part of the model adds to its prediction of held-out choices."""

import re

import pandas as pd

from ..data.animal import Animal
from ..data.regressors import build_animal
from ..settings import Settings
from ..settings.load import load_settings
from .crossval import score_table, trial_scores

# A lagged regressor would stand in for the one that is taken away, so it goes too.
_MEMORIES = {"history": r"history|choice_\d+", "feedback": r"feedback(_\d+)?"}


def ablate(animal: Animal, settings: Settings, cores: int = 1) -> pd.DataFrame:
    """Scores as from `crossvalidate`, for the full model (`ioihsmm`) and each of its `variants`."""
    scores = {}
    for name, variant in {"ioihsmm": settings, **variants(settings)}.items():
        rebuilt = build_animal(animal.subject, animal.trials, variant.regressors, animal.simulated)
        scores[name] = trial_scores(rebuilt, ["ioihsmm"], variant, cores)["ioihsmm"]
    return score_table(animal, scores, settings)


def variants(settings: Settings) -> dict[str, Settings]:
    """The settings with one part changed at a time, leaving out what would change nothing."""
    changes: dict[str, dict] = {
        "without_drift": {"model": {"drift_variance": 0, "infer_drift": False}},
        "one_state": {"model": {"labels": 1}},
        "geometric_durations": {"model": {"durations": {"family": "geometric"}}},
    }
    use = settings.regressors.use
    for regressor, kin in _MEMORIES.items():
        rest = [name for name in use if not re.fullmatch(kin, name)]
        if len(rest) == len(use):
            changes[f"with_{regressor}"] = {"regressors": {"use": (*use, regressor)}}
        elif rest:
            changes[f"without_{regressor}"] = {"regressors": {"use": rest}}
    changed = {name: load_settings(settings, change) for name, change in changes.items()}
    return {name: s for name, s in changed.items() if s.model_dump() != settings.model_dump()}
