"""A methods paragraph for a paper, from the settings in force and the analyses that were made."""

from collections.abc import Iterator, Mapping

import pandas as pd

from .. import __version__
from ..posterior.findings import most_rhat
from ..settings import Settings
from ..settings.model import DurationSettings
from ..settings.task import Task
from ..support.wording import counted
from .fitted_animal import at_chance
from .phrases import joined, percent
from .questions import analyses
from .verdicts import FINDINGS, unconverged, verdict_column

REFERENCES = (
    "Bruijns, the International Brain Laboratory and Dayan (2023), Understanding learning "
    "trajectories with infinite hidden Markov models; journal version in Nature Neuroscience "
    "(2025), doi 10.1038/s41593-025-02130-x.",
    "Vehtari et al. (2021), Rank-normalization, folding, and "
    "localization: an improved R-hat for assessing convergence of MCMC, Bayesian Analysis 16(2), "
    "doi 10.1214/20-BA1221.",
)
_STATISTICS = (
    "The animal was the unit of all tests, and entered by its posterior mean. Intervals hold 95%. "
    "Correlations were corrected for the animals' posterior variances, and have the larger p of a "
    "t-test with robust errors and of shuffling the animals."
)


def methods(tables: Mapping[str, pd.DataFrame], settings: Settings) -> str:
    """The paragraph. It cites `REFERENCES`. `settings` are those of the fits and the analyses."""
    fitted = tables["subjects"].dropna(subset="states")
    strata = settings.analysis.groups.strata
    limits = at_chance(settings.analysis, chance := fitted["chance"].mean())
    fields = dict(limits, within=f" within each {strata}" if strata else "")
    made = (analysis.methods for analysis in analyses().values() if analysis.figures_in(tables))
    moved = (
        f"Chance was {chance:.3g}, and each threshold of performance lay as far from there towards "
        "1 as its setting does from 0.5."
    )
    sentences = [
        *_model(tables["subjects"], fitted, settings),
        *_sampling(fitted, settings),
        _STATISTICS,
        *((m if isinstance(m, str) else m(settings.task)).format_map(fields) for m in made),
        *[moved] * int(chance != 0.5 and "time_to_stage" in tables),
    ]
    return " ".join(sentences)


def _model(subjects: pd.DataFrame, fitted: pd.DataFrame, settings: Settings) -> Iterator[str]:
    model, kind = settings.model, "simulated animal" if fitted["simulated"].any() else "animal"
    yield (
        f"We fitted the choices of {counted(len(fitted), kind)} "
        f"({counted(int(fitted['sessions'].sum()), 'session')}, "
        f"{counted(int(fitted['trials'].sum()), 'trial')}), each on its own, with the dynamic "
        "input-output infinite hidden semi-Markov model (Bruijns et al. 2023, 2025), as "
        f"implemented in ioihsmm {__version__} with the preset {model.name}."
    )
    if unfitted := len(subjects) - len(fitted):
        yield f"{counted(unfitted, 'further animal')} could not be fitted."
    first = f"N(0, {model.initial_variance:g})"
    if model.wander:
        first = f"N(c, {model.state_variance:g}), with the animal's centre c from {first},"
    drift, inferred = "did not drift", model.infer_drift or (model.wander and model.drift_leeway)
    if model.drift_variance:
        kind = "an inferred variance, a priori around" if inferred else "variance"
        drift = f"drifted between sessions in Gaussian steps of {kind} {model.drift_variance:g}"
    yield (
        f"Each of up to {model.labels} states was {_response(settings.task)} the "
        f"regressors {joined(settings.regressors.use)}, whose weights started from "
        f"{first} and {drift}. Both concentrations of the transitions had "
        f"a Gamma prior (shape {model.concentration_shape:g}, rate {model.concentration_rate:g}), "
        f"and durations were {_durations(model.durations)}."
    )
    if settings.task.options:
        yield (
            "Each option had its own bias, and all shared the other weights. Unavailable options "
            "were left out of a trial's choice"
            + ", as was the one that had been chosen last" * (not settings.task.repeats)
            + "."
        )
    yield (
        "Each state also had log-odds of responding at all, which changed like its other weights."
        if settings.task.omissions
        else "Trials without a response kept their place but added no likelihood."
    )
    if model.wander:
        yield (
            "Added to the states' weights were a day effect for each state and session, an "
            "Ornstein-Uhlenbeck wander within each session, and a smooth course over the session "
            "that all sessions shared; the scales of the first two were inferred. In a task with a "
            f"stimulus, weights of single earlier trials had {percent(model.lag_share)} of each "
            "prior variance."
        )


def _response(task: Task) -> str:
    if task.options:
        return f"a conditional logit model of the choice among {len(task.options)} options, with"
    return f"a logistic regression of {'go against no-go' if task.go_nogo else 'the choice'} on"


def _durations(prior: DurationSettings) -> str:
    shapes = f"from {prior.min_shape} to {prior.max_shape}"
    shapes = " or ".join(map(str, prior.shapes)) or shapes
    family = "geometric" if prior.family == "geometric" else f"negative binomial (shape {shapes})"
    if prior.max_mean is not None:
        return (
            f"{family} with a log-uniform mean of {prior.min_mean:g} to {prior.max_mean:,g} trials"
        )
    return family + f" with a mean of at least {prior.min_mean:g} trials" * bool(prior.min_mean)


def _sampling(fitted: pd.DataFrame, settings: Settings) -> Iterator[str]:
    sampler = settings.sampler
    sweeps = " to ".join(
        f"{n:,.0f}" for n in sorted({fitted["sweeps"].min(), fitted["sweeps"].max()})
    )
    yield (
        f"We ran {counted(sampler.chains, 'Markov chain')} of {sweeps} sweeps per animal (seed "
        f"{settings.seed}) and discarded the first {percent(sampler.warmup)}. The states counted "
        f"as converged at a rank-normalised split R-hat of at most {sampler.max_rhat:g} and a bulk "
        f"effective sample size of at least {sampler.min_ess:g} (Vehtari et al. 2021); the other "
        f"findings at an R-hat of at most {most_rhat(sampler):g}, with a "
        "smaller sample size."
    )
    counts = [
        f"{name} in {fitted[verdict_column(finding)].count() - len(unconverged(fitted, finding))}"
        for finding, name in FINDINGS.items()
        if fitted[verdict_column(finding)].count()
    ]
    yield f"Of {counted(len(fitted), 'animal')}, the chains converged on {joined(counts)}."
