"""Steps that sample: an animal's chains, and its fit."""

from dataclasses import replace

from ..errors import InputError
from ..posterior.posterior import Posterior
from ..results.provenance import read_provenance
from ..results.trials import read_trials
from .study import Study


def chain(study: Study, animal: str, number: str) -> None:
    """The first stretch of one chain, unless the fit only needs to be summarised again."""
    from ..posterior.sampling import start_chain

    if not _is_fitted(study, animal):
        trials = read_trials(study.paths.trials(animal), study.settings)
        start_chain(trials, study.settings, int(number), study.paths.checkpoints(animal))


def fit(study: Study, animal: str, cores: str) -> None:
    """Finish the chains, and save the fit."""
    from ..posterior.verdict import verdict
    from ..results.fitting import fit_into

    paths = study.paths
    trials = read_trials(paths.trials(animal), study.settings)
    folders = paths.fit(animal), paths.checkpoints(animal)
    posterior = fit_into(trials, study.settings, *folders, cores=int(cores), describe=False)
    print(f"{trials.subject}: {verdict(posterior.diagnostics)}.")


def saved_fit(study: Study, animal: str) -> Posterior:
    """An animal's fit, under the study's present thresholds and figure settings."""
    from ..results.fit_files import load_posterior

    folder = study.paths.fit(animal)
    posterior = load_posterior(folder)
    if not _is_fitted(study, animal):
        raise InputError(
            f"The fit in {folder} is of other trials or settings than this study's. Move it away, "
            "and run again."
        )
    return replace(posterior, settings=study.settings)


def _is_fitted(study: Study, animal: str) -> bool:
    record = read_provenance(study.paths.fit(animal))
    return record is not None and study.is_current(animal, record)
