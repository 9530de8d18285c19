"""Recovery: fit simulated animals blind, and score the fits against the truth."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from ..data.animal import Animal
from ..model.simulate import Simulated, replay, state_means
from ..posterior.partitions import adjusted_rand
from ..posterior.posterior import Posterior
from ..posterior.sampling import sample
from ..posterior.summary import summarise
from ..settings import Settings
from ..settings.data import DataSettings
from ..settings.load import load_settings
from ..support.streams import stream
from .cases import WELL_SEPARATED, case_of, simulate_case


class Recovery(NamedTuple):
    """One simulated animal's tables.

    Attributes:
        scores: Its row of `recovery/scores.csv`.
        segments: The segments of the truth and of the fit, by `source`. `true_state` is the one
            that a segment's state is matched with, or 0 for none.
    """

    scores: pd.DataFrame
    segments: pd.DataFrame


def recover_case(name: str, settings: Settings, cores: int = 1) -> Recovery:
    """Recover the animal of one of `validation.recovery.names`."""
    return _recover(case_of(name), simulate_case(name, settings), settings, cores)


def recover_replay(posterior: Posterior, settings: Settings, cores: int = 1) -> Recovery:
    """Recover a fit's own states and mean weights, played again on the animal's own stimuli.

    Around those weights it wanders as in one draw, since the mean of all would be too smooth.
    """
    animal, regressors = posterior.animal, posterior.settings.regressors
    weights = np.ma.masked_invalid(posterior.weights).mean(axis=0).filled(np.nan)
    rng = stream(settings.seed, animal.subject, "replay")
    added = posterior.samples.pooled[-1].added(animal.session_starts)
    weights = weights - state_means(animal, posterior.state, weights, added)
    truth = replay(animal, posterior.state, weights, regressors, rng, added)
    return _recover("replay", truth, settings.model_copy(update={"regressors": regressors}), cores)


def fit_blind(animal: Animal, settings: Settings, sweeps: int, cores: int = 1) -> Posterior:
    """The fit of a simulated animal, from chains of a fixed length."""
    if animal.task != settings.task:  # an invented animal has two sides, whatever the study's task
        settings = settings.model_copy(update={"data": DataSettings()})
    changes = {"sampler": {"sweeps": sweeps}, "regressors": {"use": animal.regressors}}
    settings = load_settings(settings, changes)
    return summarise(animal, sample(animal, settings, cores=cores), settings)


def match_states(true: NDArray[np.integer], found: NDArray[np.integer]) -> NDArray[np.int64]:
    """(trials,) the true state paired with each trial's found one by overlap; 0 for none."""
    overlap = pd.crosstab(found, true)
    rows, columns = linear_sum_assignment(overlap, maximize=True)
    shared = overlap.to_numpy()[rows, columns] > 0
    partner = np.zeros(found.max() + 1, np.int64)
    partner[overlap.index[rows[shared]]] = overlap.columns[columns[shared]]
    return partner[found]


def _recover(case: str, truth: Simulated, settings: Settings, cores: int) -> Recovery:
    animal = truth.animal
    posterior = fit_blind(animal, settings, settings.validation.recovery.sweeps, cores)
    keys = {"subject": animal.subject, "case": case}
    scores = {
        **keys,
        "well_separated": case in WELL_SEPARATED,
        "trials": len(animal.x),
        "adjusted_rand": adjusted_rand(truth.state, posterior.state),
        "true_states": len(np.unique(truth.state)),
        "found_states": posterior.n_states,
        **_weight_scores(truth, posterior),
        "converged": posterior.diagnostics["converged"],
    }
    matched = match_states(truth.state, posterior.state)
    segments = [
        _segments(animal, {**keys, "source": "truth"}, truth.state, truth.state),
        _segments(animal, {**keys, "source": "fit"}, posterior.state, matched),
    ]
    return Recovery(pd.DataFrame([scores]), pd.concat(segments, ignore_index=True))


def _weight_scores(truth: Simulated, posterior: Posterior) -> dict[str, float]:
    """Root mean square error of the weights, and the share that their 95% intervals cover.

    Every true state counts in every session that uses it, against the found state that holds
    most of its trials there.
    """
    shared = pd.crosstab([truth.state, truth.animal.session_index], posterior.state)
    state, session = (shared.index.get_level_values(level).to_numpy() for level in (0, 1))
    true = truth.weights[state - 1, session]
    draws = posterior.weights[:, shared.idxmax(axis=1).to_numpy() - 1, session]
    low, high = np.nanquantile(draws, [0.025, 0.975], axis=0)
    return {
        "weights": true.size,
        "weight_error": np.sqrt(np.mean((np.nanmean(draws, axis=0) - true) ** 2)),
        "coverage": np.mean((low <= true) & (true <= high)),
    }


def _segments(
    animal: Animal, keys: dict[str, str], state: NDArray[np.int64], true_state: NDArray[np.int64]
) -> pd.DataFrame:
    bounds = np.union1d(animal.session_starts, np.flatnonzero(np.diff(state)) + 1)
    first = bounds[:-1]
    return pd.DataFrame(
        {
            **keys,
            "session": animal.trials["session"].to_numpy()[first],
            "start": first,
            "trials": np.diff(bounds),
            "state": state[first],
            "true_state": true_state[first],
        }
    )
