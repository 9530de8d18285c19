"""From draws to states. Every chain counts alike, and none is ever dropped."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..sampler.samples import Samples
from ..settings import Settings
from .advice import advise
from .diagnostics import diagnose
from .estimate import point_estimates, trial_states
from .expected import expected_responses
from .findings import completed
from .matching import match_labels, matched_posterior, state_probabilities
from .partitions import adjusted_rand
from .posterior import Posterior
from .thinning import thinned


def summarise(
    animal: Animal, samples: Samples, settings: Settings, earlier: Posterior | None = None
) -> Posterior:
    """The point estimate of the states, with probabilities, weights and diagnostics.

    An `earlier` summary of the same draws keeps its estimate, whose states may have been cited.
    """
    samples = thinned(samples)
    draws = samples.pooled
    estimate, by_chain = point_estimates(samples.draws, animal.session_starts)
    state, matches = trial_states(estimate), match_labels(draws, estimate)
    if earlier:
        state, matches = earlier.state, earlier.matches
    n_states = int(state.max())

    diagnostics = completed(animal, samples, settings, diagnose(samples, settings.sampler))
    agreement = [adjusted_rand(a, b) for a, b in combinations(map(trial_states, by_chain), 2)]
    disagreement = _disagreement(animal, samples, matches, n_states) if agreement else {}
    diagnostics |= {
        "states": n_states,
        "chain_agreement": (
            {"min": min(agreement), "mean": float(np.mean(agreement))} if agreement else None
        ),
        "disagreement": disagreement,
        "disputed_sessions": [
            session
            for session, share in disagreement.items()
            if share > settings.diagnostics.max_disagreement
        ],
    }
    diagnostics |= advise(animal, samples, settings, diagnostics)
    expected = earlier.expected if earlier else expected_responses(animal, draws)
    return matched_posterior(animal, settings, samples, state, expected, matches, diagnostics)


def _disagreement(
    animal: Animal, samples: Samples, matches: NDArray[np.int64], n_states: int
) -> dict[str, float]:
    """By session, the most that one chain's state probabilities differ from the others'.

    The difference is the total variation distance, averaged over the session's trials.
    """
    n_chains, starts = len(samples.draws), animal.session_starts
    pooled = state_probabilities(samples.pooled, matches, n_states)
    worst = np.zeros(len(starts) - 1)
    for chain, own in zip(samples.draws, np.split(matches, n_chains), strict=True):
        distance = np.abs(state_probabilities(chain, own, n_states) - pooled).sum(1) / 2
        worst = np.maximum(worst, np.add.reduceat(distance, starts[:-1]) / np.diff(starts))
    worst *= n_chains / (n_chains - 1)  # the pool includes the chain itself
    return dict(zip(animal.sessions, worst.round(4).tolist(), strict=True))
