"""What each part of the model adds to its prediction of held-out choices: built-in variants."""

import re

from ..data.regressors.routes import is_route
from ..settings import Settings
from ..settings.load import load_settings
from ..settings.variants import variant_settings

# A lagged regressor would stand in for the one that is taken away, so it goes too.
_MEMORIES = {"history": r"history|choice_\d+", "feedback": r"feedback(_\d+)?"}


def with_ablations(settings: Settings) -> Settings:
    """Settings that cross-validate the model, and variants of it with one part changed each.

    A change that would change nothing is left out.
    """
    changes: dict[str, dict] = {
        "without_drift": {"model": {"drift_variance": 0, "infer_drift": False}},
        "without_wander": {"model": {"wander": False}},
        "without_omissions": {"model": {"omissions": False}},
        "one_state": {"model": {"labels": 1}},
        "geometric_durations": {"model": {"durations": {"family": "geometric"}}},
    }
    use = settings.regressors.use
    for regressor, kin in _MEMORIES.items():
        rest = [name for name in use if not any(re.fullmatch(kin, f) for f in name.split(":"))]
        if len(rest) == len(use):
            # The last choice's outcome counts for nothing where that option is not available.
            added = (
                "feedback_2" if regressor == "feedback" and not settings.task.repeats else regressor
            )
            changes[f"with_{regressor}"] = {"regressors": {"use": (*use, added)}}
        elif rest:
            changes[f"without_{regressor}"] = {"regressors": {"use": rest}}
    if rest := [n for n in use if not any(is_route(f, settings.regressors) for f in n.split(":"))]:
        changes["without_routes"] = {"regressors": {"use": rest}}

    def comparing(variants: dict[str, dict]) -> Settings:
        crossval = {"models": ["ioihsmm"], "variants": variants}
        return load_settings(settings, {"validation": {"crossval": crossval}})

    parts = {"model", "regressors"}
    return comparing(
        {
            name: changes[name]
            for name, variant in variant_settings(comparing(changes)).items()
            if variant.model_dump(include=parts) != settings.model_dump(include=parts)
        }
    )
