"""All that the analyses of a population keep of one animal."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputWarning
from ..posterior.findings import findings_under
from ..posterior.posterior import Posterior
from ..posterior.psychometrics import Psychometrics
from ..settings import Settings
from . import bias, changes, conditions, disengagement, introductions, stages, timeline
from .curves import animal_curves
from .estimates import Estimates
from .measures import measures
from .psychometrics import ENDS
from .regressions import regressions
from .state_use import StateUse, state_use


@dataclass(frozen=True, eq=False)
class AnimalAnalysis:
    """The analyses of one fitted animal, far smaller than its fit.

    Attributes:
        summary: Its row of `subjects.csv`.
        parts: Its rows of the other tables, and of what they are computed from. Those that need
            a performance are absent if the task has none.
    """

    subject: str
    summary: dict[str, Any]
    parts: dict[str, Estimates]


def analyse_animal(posterior: Posterior, settings: Settings) -> AnimalAnalysis:
    """Analyse one fit with the thresholds in `settings.analysis`, whatever the fit's own were."""
    use, animal = state_use(posterior, settings), posterior.animal
    verdicts, shares = findings_under(posterior, settings), posterior.diagnostics["switch_share"]
    parts = {
        "sessions": timeline.session_table(use),
        "curves": animal_curves(use),
        "introductions": introductions.introductions(use),
        "introduction_bins": introductions.introduction_bins(use),
        "weight_changes": changes.weight_changes(use),
        "asymmetry": bias.early_and_late(use),
        "conditions": conditions.condition_effects(use),
        "condition_states": conditions.condition_states(posterior, use),
    }
    summary = {
        "subject": animal.subject,
        "sessions": len(animal.sessions),
        "trials": len(animal.trials),
        "states": posterior.n_states,
        "states_posterior": use.counted[1:].sum(1).mean(),
        "switches": posterior.diagnostics["mean_switches"],
        **{f"switch_share{end}": share for end, share in zip(ENDS, shares.values(), strict=True)},
        "converged": posterior.diagnostics["converged"],
        **{f"converged_{name}": verdict["converged"] for name, verdict in verdicts.items()},
        "simulated": animal.simulated,
        "sweeps": posterior.samples.sweeps,
        "preset": posterior.settings.model.name,
        "no_performance": use.no_performance,
    }
    if not use.no_performance:
        parts |= {
            "types": stages.state_types(posterior, use),
            "stage_lengths": stages.stage_lengths(use),
            "regressions": regressions(use),
            "disengagement": disengagement.disengagement(use),
            "disengagement_bins": disengagement.disengagement_bins(use),
            "disengagement_signs": disengagement.disengagement_signs(use),
            "type_arrivals": changes.type_arrivals(use),
            "stage_bias": bias.stage_bias(use),
        }
        stage = use.stage[0]
        summary |= {
            **{f"stage_{k}_sessions": (stage == k).sum() for k in stages.STAGES},
            "final_stage": stage[-1],
            "learned": stage[-1] == 3,
            "p_learned": np.mean(use.stage[1:, -1] == 3),
            "caution": _caution(use),
        }
    parts["measures"] = measures(use, parts)
    if summary.get("caution"):
        warnings.warn(f"{animal.subject}: {summary['caution']}", InputWarning, stacklevel=2)
    return AnimalAnalysis(animal.subject, summary, {n: p for n, p in parts.items() if len(p.rows)})


def _caution(use: StateUse) -> str | None:
    """Why the stages may say that an animal did not learn, although it did."""
    pmfs = Psychometrics(use.animal, use.settings).pmf(np.eye(len(use.animal.regressors)))
    if use.animal.has_stimulus and not np.ptp(pmfs, axis=1).any():
        return "No regressor follows the stimulus, so every state counts as flat."
    if use.judged.mean() < 0.5:
        return (
            f"{(~use.judged).sum()} of {len(use.judged)} sessions cannot start a stage: they "
            f"have under {use.thresholds.min_responses} responses (analysis.min_responses)."
        )
    return None
