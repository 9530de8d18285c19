"""Disengagement: a worse state beside a good one, in the last sessions of a trained animal."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .columns import observed
from .estimates import Estimates, average, mean_over_animals, one_row, posterior_mean, stack
from .inference import Shuffles, holm, paired_test
from .state_use import StateUse

NO_RESPONSE = "no_response"


def _compare(use: StateUse) -> tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray, NDArray]:
    """Every state against the best one that is in use in its session.

    Returns:
        (versions, sessions) which sessions are searched: late, in stage 3, with a good state.
        Then, each (versions, states, sessions): which states are disengaged, how much lower their
        performance is, and how much further their bias is from 0.5.
    """
    performance, lean = use.measures["performance"], abs(use.measures["bias"] - 0.5)
    best = np.where(use.in_use, performance, -1).argmax(1, keepdims=True)
    drop = np.take_along_axis(performance, best, 1) - performance
    extra_bias = lean - np.take_along_axis(lean, best, 1)
    searched = use.late & (use.stage == 3) & (use.in_use & (use.types == 3)).any(1)
    limits = use.thresholds
    worse = (drop > limits.disengagement_margin) | (extra_bias > limits.bias_margin)
    return searched, searched[:, None] & use.in_use & worse, drop, extra_bias


def disengagement(use: StateUse) -> Estimates:
    """One row: how often and how much worse. Empty where no session could be searched."""
    searched, disengaged, drop, extra_bias = _compare(use)
    values = {
        "sessions": searched.sum(1),
        "session_share": average(disengaged.any(1), searched),
        "trial_share": use.mean(disengaged, searched[:, None]),
        "performance_drop": use.mean(drop, disengaged),
        "extra_bias": use.mean(extra_bias, disengaged),
    }
    return one_row(values, p_disengaged=disengaged[1:].any((1, 2)).mean())


def disengagement_signs(use: StateUse) -> Estimates:
    """A row for the trials without a response, and for each of `analysis.observe`.

    `engaged` and `disengaged` are their share, or the column's median, on such trials. `excess` is
    the disengaged trials' mean less the others', in the share or in the column's rank (0 to 1)
    within its session. All animals slow down late in a session, and errors are slow in any state,
    so what the time in the session, the stimulus's strength and an error explain is taken out.
    """
    animal, (searched, disengaged, *_) = use.animal, _compare(use)
    engaged, session = searched[:, None] & ~disengaged, animal.session_index
    weights = [use.probability(where) for where in (engaged, disengaged)]
    position = use.within_session(np.arange(len(session)), session)
    nuisance = np.column_stack(
        [
            session[:, None] == np.flatnonzero(use.late),
            np.vander(position, 4)[:, :-1],
            abs(animal.trials["stimulus"]),
        ]
    )
    silent = animal.choice == 0
    shares = [float(average(silent, weight)) for weight in weights]
    signs = {NO_RESPONSE: (shares, silent.astype(float), nuisance)}
    with_errors = np.column_stack([nuisance, animal.choice * animal.correct_side < 0])
    for name, values in observed(animal, use.thresholds).items():
        values = values.mask(silent)
        medians = [_median(values.to_numpy(), weight) for weight in weights]
        signs[name] = medians, values.groupby(session).rank(pct=True).to_numpy(), with_errors

    parts = []
    for name, (typical, y, x) in signs.items():
        known, residual = use.late[session] & ~np.isnan(y), np.zeros(len(y))
        residual[known] = y[known] - x[known] @ np.linalg.lstsq(x[known], y[known])[0]
        counts = use.total(known)
        means = use.total(residual) / counts.clip(1)
        worse, better = (average(means, counts * w, axis=(1, 2)) for w in (disengaged, engaged))
        facts = {"column": name, "engaged": typical[0], "disengaged": typical[1]}
        parts.append(one_row({"excess": worse - better}, **facts))
    return stack(parts)


def _median(values: NDArray, weights: NDArray) -> float:
    known = ~np.isnan(values) & (weights > 0)
    if not known.any():
        return np.nan
    return np.quantile(values[known], 0.5, weights=weights[known], method="inverted_cdf")


def disengagement_tests(signs: Estimates, shuffles: Shuffles) -> pd.DataFrame:
    """A row per column: is its `excess` other than 0, over the animals that have one?"""
    rows = []
    for column, at in signs.rows.groupby("column", sort=False).indices.items():
        excess = signs["excess"][1:, at]
        animals = signs.rows.iloc[at][~np.isnan(posterior_mean(excess))]
        typical = animals[["engaged", "disengaged"]].mean().to_dict()
        rows.append({"column": column, **typical, **paired_test(excess, shuffles.of(str(column)))})
    table = pd.DataFrame(rows)
    return table.assign(p_holm=holm(table["p"]))


def disengagement_bins(use: StateUse) -> Estimates:
    """A row per bin of the session: the share that is disengaged, in the mean over sessions."""
    searched, disengaged, *_ = _compare(use)
    segments, bins = use.segments, use.thresholds.session_bins
    chosen = disengaged[segments.cell]
    start, stop = (
        use.within_session(trial[chosen], segments.session[chosen])[:, None]
        for trial in (segments.start, segments.stop)
    )
    edges = np.arange(bins + 1) / bins
    covered = np.zeros((len(searched), bins))
    np.add.at(covered, segments.version[chosen], np.diff(edges.clip(start, stop)) * bins)
    sessions = np.where(searched.any(1), searched.sum(1), np.nan)[:, None]
    rows = pd.DataFrame({"start": edges[:-1], "stop": edges[1:]})
    return Estimates(rows, {"share": covered / sessions})


def disengagement_profile(bins: Estimates) -> pd.DataFrame:
    """`disengagement_bins`, in the mean over the animals that have a searched session."""
    rows = bins.rows[["start", "stop"]].drop_duplicates()
    shares = bins["share"].reshape(len(bins["share"]), -1, len(rows))
    return mean_over_animals(shares, start=rows["start"], stop=rows["stop"]).table()
