"""Conditions within an animal, such as drug days or trials with light.

Animals learn and tire, so trials of one condition that come later differ for that reason alone.
A condition is therefore compared only across the points where it switches, and switches on and
switches off count equally: a trend adds to the one what it takes from the other.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..posterior.posterior import Posterior
from ..posterior.psychometrics import Psychometrics
from ..posterior.usage import type_of
from .columns import condition_levels, own_factors
from .estimates import Estimates, stack
from .inference import Shuffles, holm, paired_test
from .state_use import StateUse

REACH = 50
"""Trials on each side of a switch within a session. Of a switch between sessions, all count."""
COMPARISON = ["condition", "level", "reference"]
QUANTITIES = {
    **{f"share_type_{k}": f"the share of trials in type {k} states" for k in (1, 2, 3)},
    "state_bias": "the states' bias",
    "no_response_share": "the share of trials without a response",
    "rightward_share": "the share of rightward choices",
    "accuracy": "accuracy",
}
"""What is compared, in words. In a task without types, the states' weights stand in for them."""
ONE_WAY = "It never switches both on and off, so its effect cannot be told from that of time."


def switch_weights(side: NDArray, session: NDArray) -> tuple[NDArray[np.float64], int]:
    """Each trial's weight (trials,) in its own condition's mean, and the number of switches.

    `side` (trials,) is +1 in the condition, −1 in the reference and 0 for trials to pass over. The
    weights are all 0 unless the condition switches both ways.
    """
    weights, kept = np.zeros(len(side)), np.flatnonzero(side)
    side, session = side[kept], session[kept]
    opens = (np.diff(side, prepend=0) != 0) | (np.diff(session, prepend=-1) != 0)
    first, run = np.flatnonzero(opens), np.cumsum(opens) - 1
    steps, within = np.diff(side[first]), np.diff(session[first]) == 0
    by_trial = within.sum() >= np.count_nonzero(steps[~within])
    on, off = ((direction * steps > 0) & (within == by_trial) for direction in (1, -1))
    if not (on.any() and off.any()):
        return weights, 0
    switch = np.pad((on / on.sum() + off / off.sum()) / 2, 1)
    length, since = np.diff(first, append=len(kept))[run], np.arange(len(kept)) - first[run]
    reach = length.clip(max=REACH) if by_trial else length
    after, before = switch[run] * (since < reach), switch[run + 1] * (length - since <= reach)
    weights[kept] = (after + before) / reach
    return weights, (on | off).sum()


def _as_met(use: StateUse) -> dict[str, NDArray[np.float64]]:
    """`StateUse.measures` with the user's regressors at each state's own mean, in place of 0.

    What a state that met only the drug would do without it is all prior, which is flat. Taken at
    0, drug days would hold more flat states even if the drug did nothing.
    """
    factors = own_factors(use.animal, use.settings.regressors)
    if not factors:
        return use.measures
    active, trials = use.trials > 0, use.trials.sum(2).clip(1)
    version, state, _ = np.nonzero(active)
    means = {name: (use.total(x).sum(2) / trials)[version, state] for name, x in factors.items()}
    psychometrics = Psychometrics(use.animal, use.settings)
    found = psychometrics.measures(use.weights[active], means)
    measures = {name: use.measures[name].copy() for name in ("bias", "performance")}
    for name in ("bias",) if psychometrics.by_trial else measures:
        measures[name][active] = found[name]
    return measures


def condition_effects(use: StateUse) -> Estimates:
    """A row per pair of values and quantity: its mean on each side of the switches."""
    animal, parts = use.animal, [Estimates(pd.DataFrame(), {})]
    if not use.thresholds.conditions:
        return parts[0]
    measures = _as_met(use)
    of_states: dict[str, NDArray] = {"state_bias": measures["bias"]}
    of_choices: dict[str, tuple[NDArray, NDArray | bool]] = {
        "no_response_share": (animal.choice == 0, True),
        "rightward_share": (animal.choice > 0, animal.choice != 0),
    }
    if use.no_performance:
        of_states |= {
            f"state_weight_{n}": use.weights[..., i] for i, n in enumerate(animal.regressors)
        }
    else:
        types = type_of(measures["performance"], use.thresholds)
        of_states = {f"share_type_{k}": types == k for k in (1, 2, 3)} | of_states
        agreement = animal.choice * animal.correct_side
        of_choices["accuracy"] = agreement > 0, agreement != 0

    for condition in use.thresholds.conditions:
        trials = condition_levels(animal, condition, use.settings)
        for reference, level in combinations(trials, 2):
            side = (1 * trials[level] - trials[reference]) * use.judged[animal.session_index]
            weights, switches = switch_weights(side, animal.session_index)
            cells = np.stack([use.total(weights * trials[name]) for name in (level, reference)])
            means = {
                name: np.where(switches, (cells * np.nan_to_num(values)).sum((2, 3)), np.nan)
                for name, values in of_states.items()
            }
            for name, (values, known) in of_choices.items():
                weights, any_switch = switch_weights(side * known, animal.session_index)
                both = np.stack([trials[level], trials[reference]]) @ (weights * values)
                means[name] = np.where(any_switch, both[:, None], np.full(cells.shape[:2], np.nan))
            value, base = np.stack(list(means.values()), axis=-1)
            keys = dict(zip(COMPARISON, (condition, level, reference), strict=True))
            rows = pd.DataFrame(keys | {"quantity": list(means), "switches": switches})
            found = {"value": value, "reference_value": base, "difference": value - base}
            parts.append(Estimates(rows, found))
    return stack(parts)


def condition_states(posterior: Posterior, use: StateUse) -> Estimates:
    """A row per value of a condition and state: its posterior share of all those trials."""
    states = [*map(str, range(1, posterior.n_states + 1)), "other"]
    rows = [
        {"condition": condition, "level": level, "trials": at.sum(), "state": state, "share": share}
        for condition in use.thresholds.conditions
        for level, at in condition_levels(use.animal, condition, use.settings).items()
        for state, share in zip(states, posterior.probabilities[at].mean(0), strict=True)
    ]
    return Estimates(pd.DataFrame(rows), {})


def condition_tests(effects: Estimates, shuffles: Shuffles) -> pd.DataFrame:
    """A row per pair of values and quantity: is the difference other than 0, over the animals?

    `p_holm` is corrected for all tests of that condition.
    """
    keys, rows = [*COMPARISON, "quantity"], []
    for _, animals in effects.rows.groupby(keys, sort=False):
        names = animals[keys].iloc[0]
        found = paired_test(effects["difference"][1:, animals.index], shuffles.of(*names))
        reason = None if animals["switches"].any() else ONE_WAY
        rows.append(names.to_dict() | found | {"p_holm": np.nan, "reason": reason})
    table = pd.DataFrame(rows)
    return table.assign(p_holm=table.groupby("condition")["p"].transform(holm))
