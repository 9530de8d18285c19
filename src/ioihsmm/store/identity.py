"""What each kind of result depends on. Two results are the same if their keys are.

The commands, the Python functions and the workflow's rules all ask `key`.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from .. import __version__
from ..settings import Settings
from .provenance import FIRST_DEFAULTS


@dataclass(frozen=True)
class Dependence:
    """What decides one kind of result.

    Attributes:
        settings: Dotted names of settings, or of whole sections.
        inputs: What `key` is given hashes of, in order. Of an animal: its `trials` as the sampler
            sees them, its whole `table`, and the `run` of the chains in its saved fit. Of a study:
            its `roster`, and the files of `input`, `subjects` and `signals`. Or another kind.
        unless: Settings within `settings` that do not count.
        revision: Of the algorithm. What is cheap is made again by each version of the package.
            What is sampled has a number: raise it when stored results must no longer be used.
    """

    settings: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    revision: int | str = __version__


_PLACES = (
    "data.table",
    "data.ibl.cache",
    "data.ibl.folder",
    "analysis.groups.table",
    "neural.signals",
    "workflow.results",
)
"""Paths never count, so that a study can be moved. Their files count by content."""
_EVERYTHING = tuple(Settings.model_fields)
_FITTED = ("fit", "run")
_SHOWN = ("figures", "analysis")
_BLIND = (
    "seed",
    "model",
    "sampler.chains",
    "sampler.warmup",
    "sampler.max_rhat",
    "sampler.min_ess",
)
_SCORED = (
    "seed",
    "regressors",
    "model",
    "sampler.warmup",
    "sampler.max_rhat",
    "validation.crossval",
)
_RIVALS = tuple(
    f"validation.crossval.{n}" for n in ("models", "variants", "session_steps", "glm_hmm")
)


def _fold(*settings: str, crossval: tuple[str, ...] = (), revision: int = 2) -> Dependence:
    """One model's scores on the `held_out` trials of one fold."""
    own = (f"validation.crossval.{name}" for name in ("scheme", "hide_from_history", *crossval))
    return Dependence(("regressors", *settings, *own), ("trials", "held_out"), revision=revision)


DEPENDS = {
    "download": Dependence(
        ("data.subjects", "data.ibl"), ("input",), ("data.ibl.timeout", "data.ibl.retries"), 1
    ),
    "simulation": Dependence(("seed", "data.simulation", "regressors", "model.wander")),
    "cohort": Dependence(_EVERYTHING, ("input", "subjects", "signals")),
    # The distribution that is sampled. A quicker sampler of the same one keeps this revision.
    "posterior": Dependence(("seed", "model"), ("trials",), revision=1),
    # The way that the chains take through it. Any change of a move raises this revision.
    "chains": Dependence(inputs=("posterior",), revision=4),
    # All else in a fit. Whether its chains are long enough is for `SavedFit.answers` to say.
    "fit": Dependence(
        ("regressors", "sampler", "diagnostics"), ("posterior", "table"), ("sampler.max_sweeps",)
    ),
    "describe": Dependence((*_SHOWN, "validation.predictive"), _FITTED, ("analysis.groups",)),
    "figures": Dependence(_SHOWN, _FITTED, ("analysis.groups",)),
    "population": Dependence(("analysis",), (*_FITTED, "roster", "subjects")),
    "export": Dependence(("neural.filter_draws",), _FITTED),
    "neural": Dependence(("neural",), (*_FITTED, "signals")),
    "predictive": Dependence(("validation.predictive",), _FITTED),
    "fold_ioihsmm": _fold("seed", "model", "sampler.warmup", crossval=("chains", "sweeps")),
    "fold_psytrack": _fold(crossval=("session_steps",)),
    "fold_session_glm": _fold(),
    "fold_static_glm": _fold(),
    "fold_glm_hmm": _fold("seed", crossval=("glm_hmm", "block_trials")),
    "fold_dynamic_glm_hmm": _fold("seed", crossval=("glm_hmm", "block_trials")),
    "score_crossval": Dependence(_SCORED, ("table",), revision=1),
    "score_ablations": Dependence(_SCORED, ("table",), _RIVALS, revision=2),
    "crossval": Dependence(inputs=("score_crossval",)),
    "ablations": Dependence(inputs=("score_ablations",)),
    "refit": Dependence(
        ("sampler", "analysis", "validation.sensitivity"), _FITTED, ("analysis.groups",)
    ),
    "sensitivity": Dependence(("analysis",), ("refit", "roster", "subjects")),
    "recover_case": Dependence(
        (*_BLIND, *(f"validation.recovery.{name}" for name in ("sessions", "trials", "sweeps"))),
        revision=1,
    ),
    "recover_replay": Dependence(
        (*_BLIND, "regressors", "validation.recovery.sweeps"), ("run",), revision=1
    ),
    "recovery": Dependence(("validation.recovery",), ("recover_case", "recover_replay")),
    "power": Dependence((*_BLIND, "validation.planning"), revision=1),
    "planning": Dependence(inputs=("power",)),
    "report": Dependence(inputs=("cohort", "roster", *_FITTED)),
}


def key(kind: str, settings: Settings, *inputs: Any, revision: int | None = None) -> str:
    """The identity of a result of one of `DEPENDS`, given the hashes of its `inputs`.

    Only settings that differ from the first release's defaults enter, so that a new setting
    outdates nothing. A default that changes must leave its old value in `FIRST_DEFAULTS`.
    `revision` is that of a stored result.
    """
    dependence = DEPENDS[kind]
    chosen = {
        name: value
        for name, value in changed_settings(settings, _first()).items()
        if _within(name, dependence.settings) and not _within(name, dependence.unless + _PLACES)
    }
    return fingerprint([kind, revision or dependence.revision, chosen, inputs])[:20]


def changed_settings(settings: Settings, base: Settings) -> dict[str, Any]:
    """Those that differ from `base`, by dotted name."""
    defaults = dict(_flat(base.model_dump(mode="json")))
    return {
        name: value
        for name, value in _flat(settings.model_dump(mode="json"))
        if name not in defaults or defaults[name] != value
    }


def fingerprint(content: Any) -> str:
    """SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


@cache
def _first() -> Settings:
    return Settings.model_validate(FIRST_DEFAULTS)


def _flat(nested: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in nested.items():
        if isinstance(value, Mapping) and value:
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _within(name: str, sections: tuple[str, ...]) -> bool:
    return f"{name}.".startswith(tuple(f"{section}." for section in sections))
