"""An animal's steps: its chains, its fit, and the tables and figures of that fit."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ..errors import InputError
from ..store.saved_fit import install_description, staging
from ..support.files import write_table, write_text
from ..support.progress import Report
from ..support.workers import logger
from .study import Study

if TYPE_CHECKING:
    from ..data.animal import Animal
    from ..posterior.posterior import Posterior
    from ..store.fitting import Fitting


def chain(study: Study, animal: str, number: int) -> None:
    """One chain, up to the first verdict."""
    _fitting(study, animal).start(number, _progress(study, animal, f", chain {number + 1}"))


def fit(study: Study, animal: str, cores: int) -> None:
    """Finish the chains, and save the fit."""
    _fitting(study, animal).finish(cores, _progress(study, animal), logger.info, describe=False)
    for line in verdict_lines(study, animal):
        logger.info(line)


def verdict_lines(study: Study, animal: str) -> list[str]:
    """The verdict on a saved fit, then any advice that is the same for all animals."""
    from ..posterior.verdict import verdict

    saved = study.saved(animal)
    assert saved is not None
    advice = saved.diagnostics["advice"]
    line = f"{saved.subject}: {verdict(saved.diagnostics)}. {advice.get('findings', '')}".rstrip()
    return list(filter(None, [line, advice.get("preset")]))


def describe(study: Study, animal: str) -> None:
    """The fit's own tables and figures, and its predictive checks."""
    from ..plots.animal import Heading
    from ..plots.predictive import plot_checks
    from ..plots.style import save_figure
    from ..store.description import write_description
    from ..validation.predictive import check_predictions

    posterior, saved = saved_fit(study, animal), study.saved(animal)
    assert saved is not None
    with study.making("describe", animal) as claims:
        with staging(study.shelf.folder) as staged:
            write_description(posterior, staged)
            install_description(staged, saved)

        stem = study.paths.checks(animal) / "checks"
        formats = ("png", "pdf") if study.settings.figures.pdf else ("png",)
        claims.add(*(stem.with_suffix(f".{suffix}") for suffix in ("csv", "txt", *formats)))
        checks = check_predictions(posterior, study.settings)
        write_table(checks, stem.with_suffix(".csv"))
        figure, caption = plot_checks(checks, Heading.of(posterior))
        save_figure(figure, stem, formats)
        write_text(caption, stem.with_suffix(".txt"))


def export(study: Study, animal: str) -> None:
    """Each trial's state probabilities, beside the user's own columns."""
    from ..analysis.neural import predictor_table

    posterior, files = saved_fit(study, animal), study.paths.outputs("export", animal)
    with study.making("export", animal) as claims:
        claims.add(*files)
        for path, filtered in zip(files, (False, True), strict=True):
            write_table(predictor_table(posterior, study.settings, filtered=filtered), path)


def saved_trials(study: Study, animal: str) -> "Animal":
    """An animal's trials, as the cohort's job wrote them."""
    from ..store.trials import read_trials

    path = study.paths.trials(animal)
    try:
        return read_trials(path, study.settings)
    except ValueError as error:
        if isinstance(error, InputError):
            raise
        path.unlink()
        raise InputError(f"{path} was damaged. Run the same command again to remake it.") from None


def saved_fit(study: Study, animal: str) -> "Posterior":
    """An animal's fit, under the study's present thresholds and figure settings."""
    from ..store.fit_files import load_posterior

    folder = study.paths.fit(animal)
    if not study.has_draws(animal):
        raise InputError(f"The fit in {folder} has changed during the run. Run the study again.")
    try:
        return replace(load_posterior(folder), settings=study.settings)
    except InputError as error:  # in a way that the files' sizes did not show
        (folder / "trials.csv").unlink(missing_ok=True)
        raise InputError(f"{error} Run the same command again to remake it.") from None


def _fitting(study: Study, animal: str) -> "Fitting":
    from ..store.fitting import Fitting

    trials = saved_trials(study, animal)
    return Fitting(trials, study.settings, study.paths.fit(animal), study.shelf)


def _progress(study: Study, animal: str, detail: str = "") -> Report:
    label = study.roster.fitted[animal].subject + detail
    return lambda done, planned: logger.debug(f"{label}: {done:,} of {planned:,} sweeps")
