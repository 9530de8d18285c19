"""Calibration: on animals drawn from the prior, is a probability of 0.8 right 80% of the time?"""

import numpy as np
import pandas as pd

from ioihsmm.model.prior import draw_prior
from ioihsmm.model.simulate import STANDARD, Simulated, random_design, replay
from ioihsmm.settings import Settings
from ioihsmm.support.streams import stream
from ioihsmm.validation.comparison import ratio_interval
from ioihsmm.validation.recovery import fit_blind, match_states

_STIMULI = (-1, -0.5, -0.25, -0.125, 0, 0.125, 0.25, 0.5, 1)
_EDGES = (0, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 1)


def prior_animal(name: str, lengths: list[int], settings: Settings) -> Simulated:
    """An animal with sessions of these lengths, whose states and weights come from the prior."""
    rng = stream(settings.seed, name, "calibration")
    design = random_design(name, lengths, _STIMULI, rng)
    draw = draw_prior(design.session_starts, STANDARD.use, settings.model, rng)
    state = draw.trial_labels().astype(np.int64) + 1
    return replay(design, state, draw.weights, STANDARD, rng, draw.added(design.session_starts))


def tally_animal(name: str, lengths: list[int], sweeps: int, settings: Settings) -> pd.DataFrame:
    """Fit one animal from the prior, and bin every trial's probability of every state.

    A row per `bin` holds the number of `claims`, the `expected` number that are true and the
    number of `hits`. The truth is matched to the point estimate by overlap, as each draw is.
    """
    truth = prior_animal(name, lengths, settings)
    posterior = fit_blind(truth.animal, settings, sweeps)

    stated = posterior.probabilities[:, :-1].ravel()
    true = match_states(posterior.state, truth.state)
    hits = true[:, None] == 1 + np.arange(posterior.n_states)
    bins = np.digitize(stated, _EDGES[1:-1])
    claims = pd.DataFrame({"bin": bins, "claims": 1, "expected": stated, "hits": hits.ravel()})
    return claims.groupby("bin", as_index=False).sum().assign(subject=name)


def reliability(tallies: pd.DataFrame) -> pd.DataFrame:
    """A row per bin: the mean `stated` probability and the `observed` share of true claims.

    Neighbouring trials err together, so the 95% interval (`low`, `high`) is over animals.
    """
    rows = []
    for position, animals in tallies.groupby("bin"):
        stated = animals["expected"].sum() / animals["claims"].sum()
        excess = ratio_interval(animals["hits"] - animals["expected"], animals["claims"])
        rows.append(
            {
                "from": _EDGES[position],
                "to": _EDGES[position + 1],
                "animals": len(animals),
                "claims": animals["claims"].sum(),
                "stated": stated,
                **dict(zip(("observed", "low", "high"), stated + np.array(excess), strict=True)),
            }
        )
    return pd.DataFrame(rows)
