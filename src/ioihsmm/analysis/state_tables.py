"""What each state does: its weights, its psychometric function (PMF), and what else is seen."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.animal import Animal
from ..posterior.informed import uninformed
from ..posterior.posterior import Posterior
from ..posterior.psychometrics import Psychometrics, is_continuum, nearest_level
from ..posterior.tables import state_counts
from ..posterior.usage import matched_measures
from ..settings.regressors import RegressorSettings
from .columns import observed, own_factors
from .intervals import DECIMALS, ENDS, summaries

CONTINUUM_POINTS, CONTINUUM_STRIDE = 41, 5
"""A continuum's PMF has this many points, and choices are pooled at every so many of them."""
_REPORTED = ("performance", "bias", "lapse_left", "lapse_right")


def state_table(posterior: Posterior) -> pd.DataFrame:
    """`states.csv`: a row for each state and session in which the point estimate has it.

    Each weight and measure is a mean with a 95% interval, over the draws that have the state in
    that session; `p_active` is their share.
    """
    animal, counts = posterior.animal, state_counts(posterior)
    states, sessions = np.nonzero(counts)
    weights = posterior.weights[:, states, sessions].astype(float)
    measures = matched_measures(posterior, posterior.settings)
    values = {f"weight_{name}": weights[..., i] for i, name in enumerate(animal.regressors)}
    values |= {n: measures[n][:, states, sessions] for n in _reported(posterior)}
    responses = state_counts(posterior, animal.choice != 0)[states, sessions]
    flags = uninformed(posterior)[states, sessions]
    columns = {
        "subject": animal.subject,
        "state": states + 1,
        "session": np.array(animal.sessions)[sessions],
        "trials": counts[states, sessions],
        "responses": responses,
        "p_active": np.isfinite(weights[..., 0]).mean(0),
        **summaries(values),
        **{f"uninformed_{name}": flags[:, i] for i, name in enumerate(animal.regressors)},
        "no_response_share": 1 - responses / counts[states, sessions],
    }
    for name, column in observed(animal, posterior.settings.analysis).items():
        cells = column.where(np.isfinite(column)).groupby([posterior.state, animal.session_index])
        columns[f"mean_{name}"] = cells.mean().to_numpy()
        columns[f"median_{name}"] = cells.median().to_numpy()
    return pd.DataFrame(columns).round(DECIMALS)


def _reported(posterior: Posterior) -> list[str]:
    rates = Psychometrics(posterior.animal, posterior.settings).rates.names
    of_pmf = _REPORTED if posterior.animal.task.has_sides else _REPORTED[:1]
    return list(dict.fromkeys((*of_pmf, *rates)))


def pmf_table(posterior: Posterior) -> pd.DataFrame:
    """`psychometrics.csv`: each state's PMF in its first and last session, with a 95% interval.

    There is a row for each stimulus that the state had met by then; for a continuum, for evenly
    spaced stimuli over the range that it had met. `observed` is the share of rightward choices,
    or of goes, among the state's `responses` in that session. A task with options, or without a
    stimulus, has no rows.
    """
    animal, counts = posterior.animal, state_counts(posterior)
    name = "p" if animal.task.options else next(iter(animal.task.columns))
    columns = ["subject", "state", "session", "stimulus", *(name + end for end in ENDS)]
    columns += ["responses", "observed"]
    if animal.task.options or not animal.has_stimulus:
        return pd.DataFrame(columns=columns)
    psychometrics = Psychometrics(animal, posterior.settings)
    stimulus, index = animal.trials["stimulus"].to_numpy(), animal.session_index
    choice = animal.choice * _at_reference(animal, posterior.settings.regressors)
    continuum, names, parts = is_continuum(stimulus), animal.sessions, []
    for state, trials in enumerate(counts, 1):
        for session in np.unique(np.flatnonzero(trials)[[0, -1]]):
            met = stimulus[(posterior.state == state) & (index <= session)]
            met = np.linspace(met.min(), met.max(), CONTINUUM_POINTS) if continuum else met
            met = np.unique(met) + 0.0
            pmf = psychometrics.pmf(posterior.weights[:, state - 1, session], met)
            own = (posterior.state == state) & (index == session) & (choice != 0)
            stride = CONTINUUM_STRIDE if continuum else 1
            level = stride * nearest_level(stimulus[own], met[::stride])
            responses = np.bincount(level, minlength=len(met))
            rightward = np.bincount(level, choice[own] > 0, len(met))
            share = rightward / np.where(responses, responses, np.nan)
            fitted = (end.round(DECIMALS) for end in summaries({name: pmf}).values())
            row = animal.subject, state, names[session], met, *fitted, responses
            parts.append(dict(zip(columns, (*row, share.round(DECIMALS)), strict=True)))
    return pd.concat(map(pd.DataFrame, parts), ignore_index=True)


def _at_reference(animal: Animal, settings: RegressorSettings) -> NDArray[np.bool_]:
    """(trials,) where each on-or-off regressor of the user's is off, as it is in a PMF."""
    switches = [x for x in own_factors(animal, settings).values() if np.isin(x, (0, 1)).all()]
    return sum(switches, np.zeros(len(animal.x))) == 0
