"""Named changes to the settings: the variants of cross-validation, and other priors."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..errors import InputError
from . import Settings
from .load import load_settings, sections

_VARIANT = (
    "regressors", "model", "seed", "sampler.warmup",
    "validation.crossval.chains", "validation.crossval.sweeps",
)  # fmt: skip
_PRIOR = ("model", "seed", "sampler")
_NO_VARIANTS: dict[str, Any] = {
    "validation": {"crossval": {"variants": {}}, "sensitivity": {"priors": {}}}
}


def variant_settings(settings: Settings) -> dict[str, Settings]:
    """The whole settings of each of `validation.crossval.variants`."""
    variants = settings.validation.crossval.variants
    return _varied(settings, variants, "validation.crossval.variants", _VARIANT)


def prior_settings(settings: Settings) -> dict[str, Settings]:
    """The whole settings of each prior of the sensitivity analysis, but for the study's own."""
    options, drift = settings.validation.sensitivity, settings.model.drift_variance
    standard: dict[str, dict] = {
        "paper": {"model": {"preset": "paper"}},
        "flexible": {"model": {"preset": "flexible"}},
        "less_drift": {"model": {"drift_variance": drift / 4}},
        "more_drift": {"model": {"drift_variance": drift * 4}},
    }
    priors = {name: standard[name] for name in options.standard} | options.priors
    shared = {
        "sampler": {"max_sweeps": min(options.max_sweeps, settings.sampler.max_sweeps)},
        "regressors": {"use": settings.regressors.use},  # which would else follow the preset
    }
    varied = _varied(settings, priors, "validation.sensitivity.priors", _PRIOR, shared)
    if changed := [name for name, prior in varied.items() if prior.task != settings.task]:
        raise InputError(
            f"validation.sensitivity.priors.{changed[0]} sets model.omissions, which is no prior: "
            "it changes what is fitted. Compare it as one of validation.crossval.variants"
        )
    own = settings.model.model_dump()
    return {n: s for n, s in varied.items() if n in options.priors or s.model.model_dump() != own}


def _varied(
    settings: Settings,
    variants: Mapping[str, Mapping],
    key: str,
    allowed: tuple[str, ...],
    shared: Mapping | None = None,
) -> dict[str, Settings]:
    """Each of `variants` laid over `settings` and `shared`. It may hold only `allowed` keys."""
    if not variants:
        return {}
    base, varied = load_settings(settings, {**_NO_VARIANTS, **(shared or {})}), {}
    for name, changes in variants.items():
        try:
            varied[name] = load_settings(base, changes)
        except InputError as error:
            problems = "; ".join(line.strip(" .") for line in str(error).splitlines()[1:])
            raise InputError(f"in {key}.{name}, {problems}") from None
        for changed in _keys(changes):
            if not any(f"{changed}.".startswith(f"{each}.") for each in allowed):
                raise InputError(
                    f"{key}.{name} sets {changed}. It is compared on the same trials and in the "
                    f"same way as the others, so it may set only {', '.join(allowed)}"
                )
    return varied


def _keys(changes: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[str]:
    """The dotted keys that nested `changes` set."""
    groups = dict(sections())
    for key, value in changes.items():
        if (*path, key) in groups and isinstance(value, Mapping | None):
            yield from _keys(value or {}, (*path, key))
        else:
            yield ".".join((*path, key))
