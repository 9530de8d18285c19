"""Steps that refit the animals under other priors, and say which findings hold."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..errors import InputError
from ..settings import Settings
from ..settings.variants import prior_settings
from ..support.workers import logger
from .fits import saved_fit, saved_trials
from .study import Study, Tables, gather

if TYPE_CHECKING:
    import pandas as pd

    from ..posterior.posterior import Posterior


def refit(study: Study, animal: str, cores: int) -> None:
    """An animal's rows of `sensitivity/findings.csv`."""
    from ..validation.sensitivity import Findings, compare_findings, findings_table

    settings = study.settings

    def rows() -> Tables:
        own, found = Findings.of(saved_fit(study, animal), settings), {}
        for name, prior in _priors(study).items():
            other = Findings.of(_under(prior, study, animal, cores), settings)
            found[name] = compare_findings(own, other, settings.validation.sensitivity)
            held = [row["holds"] for row in found[name] if "holds" in row]
            logger.info(f"{own.subject}: {sum(held)} of {len(held)} findings hold under {name}.")
        return {"sensitivity": findings_table(found)}

    study.hand_on("refit", animal, study.paths.rows(animal), rows)


def sensitivity(study: Study) -> None:
    """The findings of all animals and, if they have groups, the tests between those."""
    import pandas as pd

    from ..plots.sensitivity import plot_sensitivity
    from ..validation.sensitivity import COLUMNS, compare_group_tests, findings_table

    settings, roster = study.settings, study.roster
    findings = gather(study.paths.rows(animal) / "sensitivity.csv" for animal in roster.fitted)
    if settings.analysis.groups.table:
        own = _population(study, (saved_fit(study, animal) for animal in roster.fitted))
        level, tests = settings.validation.sensitivity.level, {}
        for name, prior in _priors(study).items():
            other = _population(study, (_under(prior, study, animal) for animal in roster.fitted))
            tests[name] = list(compare_group_tests(own, other, level))
        findings = pd.concat([findings.astype(COLUMNS), findings_table(tests)], ignore_index=True)
    findings = findings.astype(COLUMNS)
    figure = plot_sensitivity(findings, settings.model.name, roster.simulated)
    study.publish("sensitivity", {"findings": findings}, [("sensitivity", *figure)])


def _priors(study: Study) -> dict[str, Settings]:
    if not (priors := prior_settings(study.settings)):
        raise InputError(
            "validation.sensitivity: expected a prior other than the study's own, in `standard` or "
            "`priors`, found none."
        )
    return priors


def _under(prior: Settings, study: Study, animal: str, cores: int = 1) -> "Posterior":
    """An animal's fit under another prior. Its chains stay on the shelf, so it is sampled once."""
    from ..posterior.sampling import sample
    from ..posterior.summary import summarise
    from ..store.fitting import Fitting

    trials = saved_trials(study, animal)
    chains = Fitting(trials, prior, study.paths.fit(animal), study.shelf).chains
    return summarise(trials, sample(trials, prior, cores=cores, checkpoints=chains), prior)


def _population(study: Study, fits: Iterator["Posterior"]) -> dict[str, "pd.DataFrame"]:
    from ..analysis.population import analyse_animal, population_tables

    animals = [analyse_animal(posterior, study.settings) for posterior in fits]
    return population_tables(animals, study.settings)
