"""A methods paragraph for a paper, from the settings in force and the analyses that were made."""

from collections.abc import Iterator, Mapping

import pandas as pd

from .. import __version__
from ..posterior.findings import most_rhat
from ..settings import Settings
from ..settings.model import DurationSettings
from ..support.wording import counted
from .estimates import DRAWS
from .phrases import joined, percent
from .verdicts import FINDINGS, unconverged, verdict_column

READS = ("subjects", "stage_lengths", "group_tests", "trait_tests", "condition_tests")
"""The tables that `methods` needs."""
REFERENCES = (
    "Bruijns, the International Brain Laboratory and Dayan (2023), Understanding learning "
    "trajectories with infinite hidden Markov models; journal version in Nature Neuroscience "
    "(2025), doi 10.1038/s41593-025-02130-x.",
    "Vehtari et al. (2021), Rank-normalization, folding, and "
    "localization: an improved R-hat for assessing convergence of MCMC, Bayesian Analysis 16(2), "
    "doi 10.1214/20-BA1221.",
)


def methods(tables: Mapping[str, pd.DataFrame], settings: Settings) -> str:
    """The paragraph. It cites `REFERENCES`. `settings` are those of the fits and the analyses."""
    fitted = tables["subjects"].dropna(subset="states")
    sentences = [
        *_model(tables["subjects"], fitted, settings),
        *_sampling(fitted, settings),
        *_definitions(tables, settings),
        *_tests(tables, settings),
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
        f"Each of up to {model.labels} states was a logistic regression of the choice on the "
        f"regressors {joined(settings.regressors.use)}, whose weights started from "
        f"{first} and {drift}. Both concentrations of the transitions had "
        f"a Gamma prior (shape {model.concentration_shape:g}, rate {model.concentration_rate:g}), "
        f"and durations were {_durations(model.durations)}. Trials without a response kept their "
        "place but added no likelihood."
    )
    if model.wander:
        yield (
            "Added to the states' weights were a day effect for each state and session, an "
            "Ornstein-Uhlenbeck wander within each session, and a smooth course over the session "
            "that all sessions shared; the scales of the first two were inferred. In a task with a "
            f"stimulus, weights of single earlier trials had {percent(model.lag_share)} of each "
            "prior variance."
        )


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
    if len(unconverged(fitted, "states")):
        fate = "kept in" if settings.analysis.include_unconverged else "left out of"
        yield f"Animals whose states had not converged were {fate} the population's results."


def _definitions(tables: Mapping[str, pd.DataFrame], settings: Settings) -> Iterator[str]:
    limits = settings.analysis
    yield (
        f"A state was counted if it held over {percent(limits.state_share)} of an animal's trials, "
        f"and was in use in a session with over {percent(limits.in_use_share)} of that session's. "
        "Learning curves average the states' values over a session's trials. Estimates are means "
        f"over {DRAWS} posterior draws."
    )
    if tables["stage_lengths"].empty:
        return
    scored = "the better side on its own trials"
    if settings.data.columns.has_stimulus:
        scored = (
            f"a correct choice on stimuli of at least {percent(limits.easy_strength)} of the full "
            "strength (or else the strongest), with history at zero"
        )
    run = f"of {limits.stage_sessions} sessions running" if limits.stage_sessions > 1 else "session"
    yield (
        f"A state's performance was its probability of {scored}. Stages 2 and 3 began with the "
        f"first {run} in which states with a performance of at least {limits.type_2_performance:g} "
        f"and {limits.type_3_performance:g} held over {percent(limits.stage_share)} of the trials. "
        f"The criterion was {percent(limits.criterion.accuracy)} correct in "
        f"{counted(limits.criterion.sessions, 'session')} running. Times that were not reached "
        "were censored, and summarised by Kaplan-Meier curves."
    )


def _tests(tables: Mapping[str, pd.DataFrame], settings: Settings) -> Iterator[str]:
    groups = settings.analysis.groups
    yield (
        "The animal was the unit of all tests, which were two-sided permutation tests "
        f"({groups.permutations:,} shuffles) of statistics averaged over the draws. Confidence "
        "intervals pool the draws by Rubin's rules."
    )
    by = [*tables["group_tests"].get("grouping", ()), *tables["trait_tests"].get("trait", ())]
    if by:
        strata = f" within each {groups.strata}" if groups.strata else ""
        yield (
            f"Measures were tested against {joined(list(dict.fromkeys(by)))}{strata}, times by the "
            "log-rank statistic, with Holm's correction for the number of measures."
        )
    if not tables["condition_tests"].empty:
        yield (
            f"Values of {joined(settings.analysis.conditions)} were compared within animals across "
            "the points where they switched, with switches on and off weighted equally, by "
            "flipping the signs of the animals' differences, with Holm's correction."
        )
