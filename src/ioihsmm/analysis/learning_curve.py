"""One animal's learning curve: its weights, performance and bias by session, whatever the state."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.regressors import by_option
from ..posterior.informed import uninformed
from ..posterior.posterior import Posterior
from ..posterior.stages import easy_accuracy
from ..posterior.tables import state_counts
from ..posterior.usage import Usage
from .intervals import DECIMALS, summaries


def curve_table(posterior: Posterior) -> pd.DataFrame:
    """`curves.csv`: a row per session, with the mean and the central 95% over the draws.

    In each draw, the states' values are averaged over the session's trials.
    """
    animal, counts = posterior.animal, state_counts(posterior)
    usage = Usage(animal, posterior.samples.pooled, posterior.settings)
    flags = zip(animal.regressors, uninformed_sessions(posterior).T, strict=True)
    columns = {
        "subject": animal.subject,
        "session": animal.sessions,
        "trials": counts.sum(0),
        **summaries(usage.curves),
        "easy_accuracy": easy_accuracy(animal, usage.psychometrics.scored_side),
        **{f"uninformed_{name}": flag for name, flag in flags},
    }
    return pd.DataFrame(columns).round(DECIMALS)


def uninformed_sessions(posterior: Posterior) -> NDArray[np.bool_]:
    """(sessions, regressors) where the curve of a weight is no finding.

    Its regressor is 0 on all of the session's responses, or it is uninformed in the states that
    hold most of the session.
    """
    animal, counts = posterior.animal, state_counts(posterior)
    acts = by_option(animal.x, animal.task).any(axis=1) & (animal.choice != 0)[:, None]
    acts[:, -1] |= animal.task.omissions
    absent = ~np.logical_or.reduceat(acts, animal.session_starts[:-1])
    doubtful = (counts[..., None] * uninformed(posterior)).sum(0) > counts.sum(0)[:, None] / 2
    return absent | doubtful
