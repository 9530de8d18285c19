"""All that the analyses of a population keep of one animal."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputWarning
from ..posterior.posterior import Posterior
from ..settings import Settings
from . import bias, changes, disengagement, introductions, stages, timeline
from .course import Course, course_of, psychometrics_of
from .estimates import Estimates
from .measures import measures
from .regressions import regressions


@dataclass(frozen=True, eq=False)
class Findings:
    """The analyses of one fitted animal, far smaller than its fit.

    Attributes:
        summary: Its row of `subjects.csv`.
        parts: Its rows of the other tables, and of what they are computed from.
    """

    subject: str
    summary: dict[str, Any]
    parts: dict[str, Estimates]


def findings_of(posterior: Posterior, settings: Settings) -> Findings:
    """Analyse one fit with the thresholds in `settings.analysis`, whatever the fit's own were."""
    course = course_of(posterior, settings)
    parts = {
        "sessions": timeline.session_table(course),
        "types": stages.state_types(posterior, course, settings),
        "stage_lengths": stages.stage_lengths(course),
        "introductions": introductions.introductions(course),
        "introduction_bins": introductions.introduction_bins(course),
        "regressions": regressions(course),
        "disengagement": disengagement.disengagement(course),
        "disengagement_bins": disengagement.disengagement_bins(course),
        "weight_changes": changes.weight_changes(course),
        "type_arrivals": changes.type_arrivals(course),
        "stage_bias": bias.stage_bias(course),
        "measures": measures(course),
    }
    animal, stage = posterior.animal, course.stage[0]
    summary = {
        "subject": animal.subject,
        "sessions": len(stage),
        "trials": len(animal.trials),
        "states": posterior.n_states,
        "converged": posterior.diagnostics["converged"],
        **{f"stage_{k}_sessions": (stage == k).sum() for k in stages.STAGES},
        "final_stage": stage[-1],
        "learned": stage[-1] == 3,
        "p_learned": np.mean(course.stage[1:, -1] == 3),
        "simulated": animal.simulated,
        "caution": _caution(posterior, course, settings),
    }
    if summary["caution"]:
        warnings.warn(f"{animal.subject}: {summary['caution']}", InputWarning, stacklevel=2)
    return Findings(animal.subject, summary, parts)


def _caution(posterior: Posterior, course: Course, settings: Settings) -> str | None:
    """Why the stages may say that an animal did not learn, although it did."""
    pmfs = psychometrics_of(posterior, settings).pmf(np.eye(len(course.animal.regressors)))
    if not np.ptp(pmfs, axis=1).any():
        return "No regressor follows the stimulus, so every state counts as flat."
    if course.judged.mean() < 0.5:
        return (
            f"{(~course.judged).sum()} of {len(course.judged)} sessions cannot start a stage: they "
            f"have under {course.thresholds.min_responses} responses (analysis.min_responses)."
        )
    return None
