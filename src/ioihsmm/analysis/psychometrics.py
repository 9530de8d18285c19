"""What each state does: its weights, and its psychometric function (PMF)."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..posterior.posterior import Posterior
from ..posterior.psychometrics import Psychometrics, is_continuum
from ..posterior.tables import state_counts

DECIMALS = 6
_REPORTED = ("performance", "bias", "lapse_left", "lapse_right")


def state_table(posterior: Posterior) -> pd.DataFrame:
    """`states.csv`: a row for each state and session in which the point estimate has it.

    Each weight and measure is a mean with a 95% interval, over the draws that have the state in
    that session; `p_active` is their share.
    """
    animal, counts = posterior.animal, state_counts(posterior)
    psychometrics = Psychometrics(animal, posterior.settings)
    states, sessions = np.nonzero(counts)
    weights = posterior.weights[:, states, sessions].astype(float)
    measures = psychometrics.measures(weights)
    names = [*(f"weight_{name}" for name in animal.regressors), *_REPORTED]
    values = np.dstack([weights, *(measures[name] for name in _REPORTED)])
    keys = pd.DataFrame(
        {
            "subject": animal.subject,
            "state": states + 1,
            "session": np.array(animal.sessions)[sessions],
            "trials": counts[states, sessions],
            "responses": state_counts(posterior, animal.choice != 0)[states, sessions],
            "p_active": np.isfinite(weights[..., 0]).mean(0),
        }
    )
    summaries = pd.DataFrame(
        [_mean_and_interval(values[:, row]).T.ravel() for row in range(len(keys))],
        columns=[f"{name}{end}" for name in names for end in ("", "_low", "_high")],
    )
    return pd.concat([keys, summaries], axis=1).round(DECIMALS)


def pmf_table(posterior: Posterior) -> pd.DataFrame:
    """`psychometrics.csv`: each state's PMF in its first and last session, with a 95% interval.

    There is a row for each stimulus that the state had met by then; for a continuum, for evenly
    spaced stimuli over the range that it had met.
    """
    animal, counts = posterior.animal, state_counts(posterior)
    psychometrics = Psychometrics(animal, posterior.settings)
    stimulus = animal.trials["stimulus"].to_numpy()
    continuum, parts = is_continuum(stimulus), []
    for state, trials in enumerate(counts, 1):
        for session in np.unique(np.flatnonzero(trials)[[0, -1]]):
            met = stimulus[(posterior.state == state) & (animal.session_index <= session)]
            met = np.unique(np.linspace(met.min(), met.max(), 41) if continuum else met) + 0.0
            pmf = psychometrics.pmf(posterior.weights[:, state - 1, session], met)
            mean, low, high = _mean_and_interval(pmf).round(DECIMALS)
            keys = {"subject": animal.subject, "state": state, "session": animal.sessions[session]}
            columns = {"stimulus": met, "p_right": mean, "p_right_low": low, "p_right_high": high}
            parts.append(pd.DataFrame(keys | columns))
    return pd.concat(parts, ignore_index=True)


def _mean_and_interval(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """(3, quantities) from (draws, quantities), leaving out the draws that are NaN."""
    values = values[np.isfinite(values[:, 0])]
    return np.vstack([values.mean(0), np.quantile(values, [0.025, 0.975], axis=0)])
