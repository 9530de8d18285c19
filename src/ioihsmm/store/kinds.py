"""One record for each kind of result. Its key, files, rule and retirement all follow from it."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

from .. import __version__
from ..settings import Settings
from ..settings.variants import variant_settings
from .provenance import FIRST_DEFAULTS, PROVENANCE


class Cost(NamedTuple):
    """A job's `sweeps` in all, and the `chains` that it holds at once, on `trials` if simulated."""

    sweeps: int = 0
    chains: int = 0
    threads: int = 1
    trials: int = 0


@dataclass(frozen=True, kw_only=True)
class Kind:
    """What decides one kind of result, and where it lies in a study.

    Attributes:
        step: The function in `study/` that makes it, as `module.function`. Without one, the kind
            has a key but no rule.
        settings: Dotted names of the settings, or whole sections, that it depends on.
        unless: Settings within those that do not count.
        inputs: Other kinds; an animal's `trials` as the sampler sees them, its whole `table`, or
            the `run` of the chains in its fit; or a study's `roster`, the files of its `input`,
            `subjects` and `signals`, what it `downloaded`, and the `parts` that it asks for.
        revision: What is cheap is made again by each version of the package. What is sampled has a
            number: raise it when stored results must no longer be used.
        each: Whether there is one for each animal, or simulated case, and not one for the study.
        folder: Where its `files` lie. `{}` stands for the name of the animal or case.
        files: Those that it always has, so that they can be asked for. Its step may write more.
        title: Its heading, if it is a part of the report.
        archived: Whether a copy stays under its key, so that it is never sampled twice.
        cost: What its job asks of a cluster. Without one, it runs where the study was started.
    """

    step: str = ""
    settings: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    revision: int | str = __version__
    each: Literal["animal", "case"] | None = None
    folder: str = ""
    files: tuple[str, ...] = ()
    title: str = ""
    archived: bool = False
    cost: Callable[[Settings], Cost] | None = None


def _part(name: str, tables: str, figures: str) -> tuple[str, ...]:
    """The files of a part of the report. Its record lists all its tables and figures."""
    own = (f"{name}/{table}.csv" for table in tables.split())
    drawn = (f"figures/{figure}.{kind}" for figure in figures.split() for kind in ("png", "pdf"))
    return *own, *drawn, f"{name}/{PROVENANCE}"


def _rows(*files: str, each: str = "animal") -> dict[str, Any]:
    """Sampled rows on their way into a part's tables."""
    return {"each": each, "folder": f"work/{each}s/{{}}", "files": files, "archived": True}


def _fold(*settings: str, crossval: tuple[str, ...] = ()) -> Kind:
    """One model's scores on one fold."""
    own = (f"validation.crossval.{name}" for name in ("scheme", "hide_from_history", *crossval))
    return Kind(settings=("regressors", *settings, *own), revision=2)


def _reading_fits(settings: Settings) -> Cost:
    return Cost(chains=settings.sampler.chains)


def _fitting(settings: Settings) -> Cost:
    chains, later = settings.sampler.chains, not settings.sampler.sweeps
    return Cost(chains * settings.sampler.max_sweeps * later, chains, chains if later else 1)


def _scoring(settings: Settings) -> Cost:
    own = settings.validation.crossval
    models = max(6, len(own.names))  # the ablations are six
    return Cost(models * own.folds * own.chains * own.sweeps, own.chains)


def _refitting(settings: Settings) -> Cost:
    own, chains = settings.validation.sensitivity, settings.sampler.chains
    sweeps = (len(own.standard) + len(own.priors)) * (settings.sampler.sweeps or own.max_sweeps)
    return Cost(chains * sweeps, 2 * chains, chains)


def _recovering(settings: Settings) -> Cost:
    own, chains = settings.validation.recovery, settings.sampler.chains
    return Cost(chains * own.sweeps, 2 * chains, trials=own.sessions * own.trials)


def _planning(settings: Settings) -> Cost:
    own, chains = settings.validation.planning, settings.sampler.chains
    animals = own.replicates * (len(own.sizes) + 1)
    return Cost(chains * own.sweeps * animals, chains, chains, own.sessions * own.trials)


TABLES = (
    "states", "repertoire", "switches", "sessions", "psychometrics", "strategies", "curves",
    "weights", "cooccupancy",
)  # fmt: skip
FIGURES = ("overview", "session", "curves", "diagnostics")
"""Those that describe every fit."""
PAGE = "explore.html"
_FITTED = ("fit", "run")
_SAMPLED = ("seed", "model", "sampler.warmup", "sampler.max_rhat")
_BLIND = (*_SAMPLED, "sampler.chains", "sampler.min_ess")
_SCORED = (*_SAMPLED, "regressors", "validation.crossval")
_RIVALS = ("models", "variants", "session_steps", "glm_hmm")
_STAGES = (
    "analysis.easy_strength", "analysis.type_2_performance", "analysis.type_3_performance",
    "analysis.stage_share", "analysis.stage_sessions", "analysis.min_responses",
)  # fmt: skip
_RECOVERED = ("recovery_scores.csv", "recovery_segments.csv")
_PLACES = (
    "data.table", "data.ibl.cache", "data.ibl.folder", "analysis.groups.table", "neural.signals",
    "workflow.results",
)  # fmt: skip
"""Paths never count, so that a study can be moved. Their files count by content."""

# Each comes after its inputs.
# fmt: off
KINDS = {
    "download": Kind(
        step="reading.download", folder="download", files=("trials.parquet", "manifest.json"),
        settings=("data.subjects", "data.ibl"), unless=("data.ibl.timeout", "data.ibl.retries"),
        inputs=("input",), revision=2,
    ),
    "simulation": Kind(settings=("seed", "data.simulation", "regressors", "model.wander")),
    "cohort": Kind(
        step="reading.cohort", files=("cohort/animals.json",),
        settings=tuple(Settings.model_fields),
        inputs=("input", "subjects", "signals", "downloaded"),
    ),
    # The distribution that is sampled. A quicker sampler of the same one keeps this revision.
    "posterior": Kind(settings=("seed", "model"), inputs=("trials",), revision=1, each="animal"),
    # The way that the chains take through it. Any change of a move raises this revision.
    "chains": Kind(revision=5),
    "fit": Kind(
        step="steps.fit", each="animal", folder="fits/{}", cost=_fitting,
        files=("posterior.nc", "input.parquet", "trials.csv", "diagnostics.json", PROVENANCE),
        settings=("regressors", "sampler", "diagnostics"), inputs=("posterior", "table"),
        unless=("sampler.max_sweeps",),  # which matters only to chains that it has stopped
    ),
    "describe": Kind(
        step="steps.describe", each="animal", folder="fits/{}", cost=_reading_fits,
        files=(*(f"{n}.csv" for n in TABLES), *(f"{n}.png" for n in FIGURES), "captions.txt",
               PAGE),
        settings=("figures", "analysis"), unless=("analysis.groups",), inputs=_FITTED,
    ),
    "figures": Kind(
        step="steps.example", title="An example animal", cost=_reading_fits,
        files=_part("figures", "", "figure1 figure2"),
        settings=("figures", "analysis"), unless=("analysis.groups",), inputs=_FITTED,
    ),
    "population": Kind(
        step="steps.population", title="The population", cost=_reading_fits,
        files=_part("population", "subjects summary measures curves", "figure3 curves"),
        settings=("analysis",), inputs=(*_FITTED, "roster", "subjects"),
    ),
    "checks": Kind(
        step="steps.checks", each="animal", folder="predictive/animals/{}", cost=_reading_fits,
        files=("checks.csv", "checks.png", "checks.txt"),
        settings=("validation.predictive", "figures.pdf"), inputs=_FITTED,
    ),
    "predictive": Kind(
        step="steps.predictive", title="Predictive checks",
        files=_part("predictive", "checks", "predictive"), inputs=("checks",),
    ),
    "fold_ioihsmm": _fold("seed", "model", "sampler.warmup", crossval=("chains", "sweeps")),
    "fold_psytrack": _fold(crossval=("session_steps",)),
    "fold_session_glm": _fold(),
    "fold_static_glm": _fold(),
    "fold_glm_hmm": _fold("seed", crossval=("glm_hmm", "block_trials")),
    "fold_dynamic_glm_hmm": _fold("seed", crossval=("glm_hmm", "block_trials")),
    "score": Kind(
        step="steps.score", **_rows("crossval.csv"), cost=_scoring,
        settings=_SCORED, inputs=("table",), revision=1,
    ),
    "scores": Kind(  # of the command `crossval`, in a folder of their own
        files=("scores.csv", "differences.csv", "crossval.png", "crossval.pdf", "crossval.txt",
               PROVENANCE),
    ),
    "standing": Kind(  # the draws behind an animal's row in `status`, below the hidden folder
        each="animal", folder="standing/{}", files=("draws.npz",), inputs=("posterior", "chains"),
        settings=("regressors", "sampler", "status.first_sweeps", "status.max_sweeps", *_STAGES),
        unless=tuple(f"sampler.{n}" for n in ("sweeps", "findings", "first_sweeps", "max_sweeps")),
    ),
    "status": Kind(  # of the command, which writes them anew each time
        files=("status.csv", "status.html"), settings=("status",), inputs=("standing",),
    ),
    "crossval": Kind(
        step="steps.compare_models", title="Cross-validation",
        files=_part("crossval", "scores", "crossval"), inputs=("score",),
    ),
    "score_ablations": Kind(
        step="steps.score", **_rows("ablations.csv"), cost=_scoring,
        settings=_SCORED, unless=tuple(f"validation.crossval.{name}" for name in _RIVALS),
        inputs=("table",), revision=2,
    ),
    "ablations": Kind(
        step="steps.compare_models", title="Ablations",
        files=_part("ablations", "scores", "ablations"), inputs=("score_ablations",),
    ),
    "refit": Kind(
        step="steps.refit", **_rows("sensitivity.csv"), cost=_refitting,
        settings=("sampler", "analysis", "validation.sensitivity"), unless=("analysis.groups",),
        inputs=_FITTED,
    ),
    "sensitivity": Kind(
        step="steps.sensitivity", title="Sensitivity to the priors",
        files=_part("sensitivity", "findings", "sensitivity"),
        cost=lambda s: Cost(_refitting(s).sweeps // s.sampler.chains // 10, s.sampler.chains),
        settings=("analysis",), inputs=("refit", "roster", "subjects"),
    ),
    "recover_case": Kind(
        step="steps.recover", **_rows(*_RECOVERED, each="case"), cost=_recovering,
        settings=(*_BLIND, "validation.recovery"), revision=1,
        unless=tuple(f"validation.recovery.{name}" for name in ("cases", "replicates", "replay")),
    ),
    "recover_replay": Kind(
        step="steps.recover", **_rows(*_RECOVERED),
        cost=lambda s: _recovering(s)._replace(trials=0),
        settings=(*_BLIND, "regressors", "validation.recovery.sweeps"), inputs=("run",), revision=1,
    ),
    "recovery": Kind(
        step="steps.recovery", title="Recovery of known states",
        files=_part("recovery", "scores segments", "recovery"),
        settings=("validation.recovery",), inputs=("recover_case", "recover_replay"),
    ),
    "power": Kind(
        step="steps.power", folder="work/design", files=("power.csv",), archived=True,
        cost=_planning, settings=(*_BLIND, "validation.planning"), revision=2,
    ),
    "planning": Kind(
        step="steps.planning", title="Planning a study",
        files=_part("planning", "power", "planning"), inputs=("power",),
    ),
    "export": Kind(
        step="steps.export", each="animal", folder="neural/animals/{}", files=("states.csv",),
        cost=_reading_fits, settings=("data.columns", "neural.filter_draws"), inputs=_FITTED,
    ),
    "neural": Kind(
        step="steps.neural", title="States and neural signals", files=_part("neural", "", ""),
        cost=lambda s: Cost(1000, s.sampler.chains),
        settings=("data", "neural"), inputs=("export", "signals"),
    ),
    "report": Kind(
        step="report.report", files=("report.html",), settings=tuple(Settings.model_fields),
        inputs=("input", "subjects", "signals", "downloaded", "describe", "parts"),
    ),
}
# fmt: on
PARTS = {name: kind for name, kind in KINDS.items() if kind.title}


def fit_file_names(settings: Settings) -> list[str]:
    """Every file of a described fit."""
    asked = ("conditions",) if settings.analysis.conditions else ()
    further = [f"{name}.{kind}" for name in asked for kind in ("csv", "png")]
    pdfs = [f"{name}.pdf" for name in (*FIGURES, *asked) if settings.figures.pdf]
    return [*KINDS["fit"].files, *KINDS["describe"].files, *further, *pdfs]


def key(kind: str, settings: Settings, *inputs: Any, revision: int | None = None) -> str:
    """The identity of a result, given hashes of its inputs. `revision` is a stored result's."""
    revised = revision or KINDS[kind].revision
    return fingerprint([kind, revised, deciding_settings(kind, settings), inputs])[:20]


def deciding_settings(kind: str, settings: Settings) -> dict[str, Any]:
    """Those that a kind depends on, where they differ from `FIRST_DEFAULTS`.

    So a new setting outdates nothing, and a default that changes must leave its old value there.
    """
    own, changed = KINDS[kind], changed_settings(settings, _first())
    for name, varied in variant_settings(settings).items():  # these may follow a variant's preset
        changed[f"validation.crossval.variants.{name}.use"] = varied.regressors.use
    return {
        name: value
        for name, value in changed.items()
        if _within(name, own.settings) and not _within(name, own.unless + _PLACES)
    }


def changed_settings(settings: Settings, base: Settings) -> dict[str, Any]:
    """Those that differ from `base`, by dotted name."""
    defaults = dict(_flat(base.model_dump(mode="json")))
    flat = _flat(settings.model_dump(mode="json"))
    return {name: value for name, value in flat if name not in defaults or defaults[name] != value}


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
