"""What a user should know about a fit before relying on it, and what to try."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..model.draw import Draw
from ..sampler.samples import Samples
from ..settings import Settings
from ..settings.model import MAX_LABELS
from .missing import missing_regressors
from .verdict import FINDING_NAMES

MIN_VISITS = 5
"""Segments that a state needs before their mean length says that it is brief."""
CROWDED_DRAWS = 0.05
LISTED_SESSIONS = 12


def advise(
    animal: Animal, samples: Samples, settings: Settings, diagnostics: dict[str, Any]
) -> dict[str, Any]:
    """The keys `brief_share`, `missing_regressors` and `advice` of the diagnostics."""
    limits = settings.diagnostics
    # Only some chains may have found the brief states, so take the chain that has most.
    brief = max(
        (_brief_trials(animal, chain, limits.brief_trials) for chain in samples.draws), key=np.sum
    )
    share = float(brief.sum() / len(animal.x))
    advice = {
        "convergence": _on_convergence(diagnostics, settings),
        "findings": _on_findings(diagnostics, settings),
        "preset": None if _all_converged(diagnostics) else preset_advice(settings),
        "labels": _on_labels(samples, settings),
        "no_response": _on_silence(animal),
    }
    missing = missing_regressors(animal, np.arange(len(brief)), settings)
    if share > limits.max_brief_share:
        affected = brief / np.diff(animal.session_starts) > limits.max_brief_share
        missing = missing_regressors(animal, np.flatnonzero(affected), settings) or missing
        advice["brief_states"] = _on_brief_states(share, bool(missing), settings)
    advice["regressors"] = _on_regressors(missing, settings)
    return {
        "brief_share": round(share, 4),
        "missing_regressors": missing,
        "advice": {topic: text for topic, text in advice.items() if text},
    }


def preset_advice(settings: Settings) -> str | None:
    """What to try first when chains under the `paper` preset fail their verdict."""
    if settings.model.preset != "paper" or settings.sampler.chains == 1:
        return None
    return (
        "Under the paper's priors few real animals converge, however long the chains run. Try "
        "the default, --preset flexible (model.preset: flexible)."
    )


def _all_converged(diagnostics: dict[str, Any]) -> bool:
    return all(each["converged"] is not False for each in diagnostics["findings"].values())


def _brief_trials(animal: Animal, draws: list[Draw], longest: float) -> NDArray[np.float64]:
    """(sessions,) the mean number of trials in states that return often and last only briefly."""
    total = np.zeros(len(animal.session_starts) - 1)
    for draw in draws:
        lengths, sessions = np.diff(draw.bounds), draw.segment_sessions(animal.session_starts)
        ended = np.append(sessions[1:] == sessions[:-1], False)  # by a switch, not by the session
        visits, trials = (np.bincount(draw.labels, ended * part) for part in (1, lengths))
        brief = (visits >= MIN_VISITS) & (trials < longest * visits)
        total += np.bincount(sessions, lengths * brief[draw.labels])
    return total / len(draws)


def _on_convergence(diagnostics: dict[str, Any], settings: Settings) -> str | None:
    disputed, sampler = diagnostics["disputed_sessions"], settings.sampler
    where = "No single session stands out as disputed."
    if disputed:
        where = (
            f"The chains disagree on {_sessions(disputed)} (hatched in the overview): do not rely "
            "on the states there."
        )
    if diagnostics["converged"]:
        return f"{where} Longer chains (sampler.sweeps) may settle it." if disputed else None
    if sampler.chains == 1:
        return "One chain cannot show that it has converged. Run several (sampler.chains)."
    remedy = _remedy(["states"], settings)
    return (
        f"Convergence needs R-hat up to {sampler.max_rhat:g} and ESS from {sampler.min_ess:g}; "
        f"it fails on {', '.join(diagnostics['failed'])}. {where} {remedy}"
    )


def _on_findings(diagnostics: dict[str, Any], settings: Settings) -> str | None:
    """On the findings other than the states, where their verdict differs from that one."""
    differing = [
        name
        for name, each in diagnostics["findings"].items()
        if each["converged"] not in (None, diagnostics["converged"])
    ]
    if not differing:
        return None
    names = ", ".join(FINDING_NAMES[name] for name in differing)
    if diagnostics["converged"]:
        return f"NOT converged, though the states are: {names}. {_remedy(differing, settings)}"
    return f"Converged, though the states are not: {names}."


def _remedy(failed: list[str], settings: Settings) -> str:
    sampler = settings.sampler
    if sampler.sweeps is not None:
        return "Leave out --sweeps (sampler.sweeps), so that the chains run until they converge."
    if unasked := [name for name in failed if name not in sampler.findings]:
        return f"Add {', '.join(unasked)} to sampler.findings, so that the chains run on."
    return f"Raise sampler.max_sweeps from {sampler.max_sweeps:,}."


def _on_silence(animal: Animal) -> str | None:
    responses = np.bincount(animal.session_index, animal.choice != 0)
    silent = [name for name, count in zip(animal.sessions, responses, strict=True) if not count]
    if not silent or animal.task.omissions:
        return None
    return f"There is no response in {_sessions(silent)}: the states there follow the prior alone."


def _sessions(names: list[str]) -> str:
    more = f" and {len(names) - LISTED_SESSIONS} more" * (len(names) > LISTED_SESSIONS)
    return f"session{'s' * (len(names) > 1)} {', '.join(names[:LISTED_SESSIONS])}{more}"


def _on_labels(samples: Samples, settings: Settings) -> str | None:
    labels = settings.model.labels
    used = np.array([len(np.unique(draw.labels)) for draw in samples.pooled])
    crowded = np.mean(used >= settings.diagnostics.max_label_share * labels)
    if labels == 1 or crowded <= CROWDED_DRAWS:  # one label asks for a model without states
        return None
    remedy = "Raise model.labels" if labels < MAX_LABELS else "model.labels can go no higher"
    return (
        f"{crowded:.0%} of the draws use all or nearly all of the {labels} labels, so distinct "
        f"states may have been merged. {remedy}."
    )


def _on_brief_states(share: float, explained: bool, settings: Settings) -> str:
    longest = settings.diagnostics.brief_trials
    finding = (
        f"States that last under {longest:g} trials at a time hold up to {share:.1%} of the "
        "trials. Such states usually imitate a regressor that the model lacks."
    )
    if explained:
        return finding
    floor = 2 * max(longest, settings.model.durations.min_mean)
    return (
        f"{finding} None of the last three choices or their feedback explains them: try a "
        f"column of your own, or make them rarer with model.durations.min_mean: {floor:g}."
    )


def _on_regressors(missing: dict[str, float], settings: Settings) -> str | None:
    if not missing:
        return None
    gains = ", ".join(f"{name} (+{gain:,.0f} nats)" for name, gain in missing.items())
    use = ", ".join([*settings.regressors.use, *missing])
    return f"Likely missing from the model: {gains}. Try regressors.use: [{use}]."
