import numpy as np
import pandas as pd
import pytest
from oracle import cohorts, responders
from results.made import posterior, runs, table

import ioihsmm
from ioihsmm.data.read import read_animals
from ioihsmm.settings.load import load_settings


def described(frame, *states, config=None, draws=None):
    """Each of the `states`, weights by name, has an equal run of the trials in every draw."""
    config = config or {}
    config = config | {"model": {"preset": "flexible", "wander": False} | config.get("model", {})}
    names = read_animals(frame, load_settings(config))[0].regressors
    labels = np.arange(len(frame)) * len(states) // len(frame)
    chain = [
        (labels, {k: [(own | more).get(n, 0) for n in names] for k, own in enumerate(states)})
        for more in draws or [{}] * 2
    ]
    return ioihsmm.Fit(posterior(frame, [chain], **config)).repertoire["description"].tolist()


def sides(size=1200):
    frame = table([size // 2] * 2, p_right=lambda stimulus: 0.5)
    return frame.assign(reward=1 * ((frame["choice"] == "right") == (frame["stimulus"] > 0)))


def test_two_sides():
    expected = {
        "good, leans left": {"right": 3, "left": -3, "bias": -1},
        "ignores the stimulus, repeats": {"choice_1": 1.5},
        "fair, alternates": {"right": 1, "left": -1, "choice_1": -1},
        "mostly wrong": {"right": -2, "left": 2},
        "ignores the stimulus, follows rewards": {"feedback": 1},
        # Its weights on the stimulus are large, and do nothing.
        "ignores the stimulus, nearly always chooses left": {"right": 2, "left": -2, "bias": -7},
    }
    assert described(sides(), *expected.values()) == list(expected)


@pytest.mark.parametrize(("dissent", "words"), [(1, "good, leans left"), (3, "no sure habit")])
def test_a_word_needs_nine_draws_in_ten(dissent, words):
    draws = [{}] * (20 - dissent) + [{"right": -3, "left": 3, "bias": 1}] * dissent
    assert described(sides(200), {"right": 3, "left": -3, "bias": -1}, draws=draws) == [words]


def test_the_other_tasks():
    def of(task, *states):
        config = responders.CONFIGS[task]
        return described(responders.TASKS[task]("steady", 0, 2, 300), *states, config=config)

    assert of("five_choice", {"cue": 4}, {"bias_b": 2}, {"choice_1": -4}) == [
        "good",
        "ignores the stimulus, prefers b",
        "ignores the stimulus, avoids repeating",
    ]
    assert of("go_nogo", {"cue": 3, "bias": 2}, {"bias": -4}) == [
        "good, leans to go",
        "ignores the stimulus, nearly always chooses no-go",
    ]
    good = {"right": 3, "left": -3}
    found = of("omitting", *(good | {"respond": odds} for odds in (3, 0.5, -1)))
    assert found == ["good", "good, often omits", "good, mostly omits"]


def test_a_bandits_lucky_block_is_neither_skill_nor_a_liking():
    frame = cohorts.bandit_agent(0, blind=False, sessions=2)
    lucky = frame.assign(better=np.where(frame.index < 560, 1, -1), choice=1)
    lucky.loc[::8, "choice"] = -1
    assert described(lucky, {"choice_1": 2}, config=cohorts.BANDIT) == ["repeats, ignores rewards"]
    (learner,) = described(frame, {"rewarded_trace": 4}, config=cohorts.BANDIT)
    assert learner.endswith("follows rewards")


def test_the_row_and_the_story_of_a_state_that_learns():
    labels = runs((0, 40), (1, 20), (0, 540))
    made = posterior(table([200] * 3), [[(labels, {1: [0, 0, 0, 5]})] * 4])
    made.weights[:, 0] = np.outer([0, 1, 3], [1, -1, 0, 0])
    made.weights[:3, 0, 0] = np.nan  # which must not make its first session count for less
    fit = ioihsmm.Fit(made)
    first, second = (row for _, row in fit.repertoire.iterrows())
    assert first["description"] == "becomes good (50% to 95% correct)"
    assert first["first_session":"mean_dwell"].tolist() == ["1", "3", 3, 580, 0.966667, 4, 145]
    assert second[["last_session", "visits", "certainty"]].tolist() == ["1", 1, 1]
    own = fit.states.query("state == 1")
    for name in ("performance", "bias", "weight_right"):
        assert first[name] == pytest.approx(np.average(own[name], weights=own["trials"]), abs=1e-5)

    lines = str(fit).splitlines()
    assert lines[1] == f"  State 1 (sessions 1 to 3, 97% of trials): {first['description']}."
    assert lines[3].startswith("  2 switches are likely, in 1 session.")
    assert (
        repr(fit) == f"<Fit of m: 2 states in 3 sessions, {'NOT ' * (not fit.converged)}converged>"
    )


def test_a_state_without_responses_is_not_described():
    frame = table([100, 100])
    frame["choice"] = frame["choice"].where(pd.RangeIndex(200) < 103)
    assert described(frame, {"bias": 5}, {"bias": 5})[1] == "no sure habit"
