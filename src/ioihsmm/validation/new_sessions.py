"""A fit applied to further trials: their prediction, and choices simulated on their stimuli."""

import warnings
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.animal import Animal
from ..data.sessions import session_order
from ..errors import InputError, InputWarning
from ..model.draw import Draw
from ..model.simulate import play_session
from ..model.wander import Knots
from ..posterior.posterior import Posterior
from ..support.streams import stream
from ..support.wording import listed
from .forecast import forecast
from .future import Futures


def predict_sessions(posterior: Posterior, later: Animal) -> pd.DataFrame:
    """Each trial's probabilities of the responses and of the states, from the trials before it."""
    animal, settings = posterior.animal, posterior.settings
    _check_later(posterior, later)
    rng = stream(settings.seed, animal.subject, "forecast")
    draws, k = posterior.samples.pooled, posterior.n_states
    found = forecast(draws, animal.session_starts, later, settings.model, rng, posterior.matches)
    states = {f"p_state_{state}": found.probabilities[:, state] for state in range(1, k + 1)}
    responding = found.chances.sum(axis=1)
    with np.errstate(invalid="ignore"):  # a trial on which no option is available has no choice
        expected = {
            name: found.chances[:, k] / responding for name, k in animal.task.columns.items()
        }
    if animal.task.omissions:
        expected["p_no_response"] = (1 - responding).clip(min=0)
    return later.trials[["session", "trial"]].assign(
        **expected, **states, p_other=found.probabilities[:, 0]
    )


def simulate_sessions(posterior: Posterior, design: Animal, rng: np.random.Generator) -> Animal:
    """`design` with choices, rewards and a column `state` from one posterior draw.

    A session that was fitted has the draw's states and weights. Any other follows the fitted ones.
    States that the point estimate lacks are numbered on from its last. Only `trials` is renewed.
    """
    animal, settings = posterior.animal, posterior.settings
    index = int(rng.integers(len(posterior.matches)))
    draw = posterior.samples.pooled[index]
    future = Futures(
        [draw], np.zeros(1, np.int64), animal.session_starts, animal.regressors, settings.model, rng
    )
    fitted, parts = _positions(animal), []
    for session, (start, stop) in enumerate(pairwise(design.session_starts)):
        position = fitted.get(design.sessions[session].casefold())
        if position is None:
            labels, weights = _go_on(draw, future, stop - start, rng)
        else:
            labels, weights = _played_again(draw, animal, position, stop - start)
        played = play_session(design, session, weights[:, None], settings.regressors, rng, animal)
        parts.append((labels, *played))
    labels, choice, reward = (np.concatenate(part).ravel() for part in zip(*parts, strict=True))
    state = posterior.matches[index, labels].astype(np.int64)
    state[state == 0] = posterior.n_states + 1 + pd.factorize(labels[state == 0])[0]
    return replace(design, trials=design.trials.assign(choice=choice, reward=reward, state=state))


def _played_again(draw: Draw, animal: Animal, session: int, trials: int) -> tuple[NDArray, NDArray]:
    """A draw's labels (trials,) and weights (trials, regressors), stretched over so many trials."""
    labels, weights = draw.in_session(animal.session_starts, session)
    rows = np.arange(trials) * len(labels) // trials
    return labels[rows], weights[rows]


def _go_on(
    draw: Draw, future: Futures, trials: int, rng: np.random.Generator
) -> tuple[NDArray, NDArray]:
    """The same for the next session of its single `future`."""
    future.open_session(trials)
    labels = np.repeat(future.label, trials)
    for t in range(1, trials):
        future.advance()
        labels[t] = future.label[0]
    weights = future.draw_weights()[0, labels]
    if wander := draw.wander:
        knots = Knots([trials], [1])
        weights += knots.at_trials(knots.draw_modes(wander.sd, wander.trials, rng), wander.course)
    return labels, weights


def _positions(animal: Animal) -> dict[str, int]:
    return {name.casefold(): position for position, name in enumerate(animal.sessions)}


def _check_later(posterior: Posterior, later: Animal) -> None:
    animal, data = posterior.animal, posterior.settings.data
    if data.columns.session is False:  # the sessions' names are then not the user's
        return
    fitted = _positions(animal)
    if seen := [name for name in later.sessions if name.casefold() in fitted]:
        raise InputError(
            f"Expected sessions after {animal.subject}'s last fitted one, {animal.sessions[-1]!r}, "
            f"found {listed(seen, 4)}, which the fit has seen. Leave those out or, if they are "
            "other sessions, name them apart."
        )
    pair = [animal.sessions[-1], later.sessions[0]]
    try:
        with warnings.catch_warnings(action="error", category=InputWarning):
            ordered = session_order({animal.subject: pair}, data)[animal.subject]
    except (InputError, InputWarning):  # names of different kinds have no order
        return
    if ordered != pair:
        warnings.warn(
            f"{animal.subject}: by its name, the session {pair[1]!r} is before the fitted "
            f"{pair[0]!r}. It is predicted as if it came after.",
            InputWarning,
            stacklevel=4,
        )
