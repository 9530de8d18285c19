"""All that the analyses of a population keep of one animal."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputWarning
from ..posterior.posterior import Posterior
from ..settings import Settings
from . import bias, changes, disengagement, introductions, stages, timeline
from .estimates import Estimates
from .measures import measures
from .regressions import regressions
from .state_use import StateUse, psychometrics_of, state_use


@dataclass(frozen=True, eq=False)
class AnimalAnalysis:
    """The analyses of one fitted animal, far smaller than its fit.

    Attributes:
        summary: Its row of `subjects.csv`.
        parts: Its rows of the other tables, and of what they are computed from.
    """

    subject: str
    summary: dict[str, Any]
    parts: dict[str, Estimates]


def analyse_animal(posterior: Posterior, settings: Settings) -> AnimalAnalysis:
    """Analyse one fit with the thresholds in `settings.analysis`, whatever the fit's own were."""
    use = state_use(posterior, settings)
    parts = {
        "sessions": timeline.session_table(use),
        "types": stages.state_types(posterior, use, settings),
        "stage_lengths": stages.stage_lengths(use),
        "introductions": introductions.introductions(use),
        "introduction_bins": introductions.introduction_bins(use),
        "regressions": regressions(use),
        "disengagement": disengagement.disengagement(use),
        "disengagement_bins": disengagement.disengagement_bins(use),
        "weight_changes": changes.weight_changes(use),
        "type_arrivals": changes.type_arrivals(use),
        "stage_bias": bias.stage_bias(use),
        "measures": measures(use),
    }
    animal, stage = posterior.animal, use.stage[0]
    summary = {
        "subject": animal.subject,
        "sessions": len(stage),
        "trials": len(animal.trials),
        "states": posterior.n_states,
        "converged": posterior.diagnostics["converged"],
        **{f"stage_{k}_sessions": (stage == k).sum() for k in stages.STAGES},
        "final_stage": stage[-1],
        "learned": stage[-1] == 3,
        "p_learned": np.mean(use.stage[1:, -1] == 3),
        "simulated": animal.simulated,
        "caution": _caution(posterior, use, settings),
    }
    if summary["caution"]:
        warnings.warn(f"{animal.subject}: {summary['caution']}", InputWarning, stacklevel=2)
    return AnimalAnalysis(animal.subject, summary, parts)


def _caution(posterior: Posterior, use: StateUse, settings: Settings) -> str | None:
    """Why the stages may say that an animal did not learn, although it did."""
    pmfs = psychometrics_of(posterior, settings).pmf(np.eye(len(use.animal.regressors)))
    if not np.ptp(pmfs, axis=1).any():
        return "No regressor follows the stimulus, so every state counts as flat."
    if use.judged.mean() < 0.5:
        return (
            f"{(~use.judged).sum()} of {len(use.judged)} sessions cannot start a stage: they "
            f"have under {use.thresholds.min_responses} responses (analysis.min_responses)."
        )
    return None
