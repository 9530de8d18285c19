"""A bias that persists is no prediction of which side is learned."""

import numpy as np
import pytest
from population.handmade import fit, table_of, tables_of
from scipy.special import expit

from ioihsmm.settings import Settings

STIMULI = [-1, 1, 0]


def learner(bias, asymmetry=0.0, stimulus=STIMULI, **more):
    """Four sessions: flat, middling, middling, and good with the asymmetry."""
    slopes = [(0, 0), (1, -1), (1, -1), (3 + asymmetry / 2, -3 + asymmetry / 2)]
    sessions = [[(k, 60, np.array([*s, 0, bias]))] for k, s in zip("abbc", slopes, strict=True)]
    return fit(sessions, stimulus=stimulus, **more)


def test_early_bias_and_late_asymmetry_by_hand():
    row = table_of("asymmetry", learner(0.8, -0.6)).iloc[0]
    assert row[["early_bias", "late_asymmetry"]].tolist() == pytest.approx([expit(0.8) - 0.5, -0.6])


@pytest.mark.parametrize("planted", [0, 1])
def test_only_the_slopes_tell_prediction_from_persistence(planted):
    biases, noise = np.linspace(-1, 1, 8), np.array([1, -1, -1, 1, 1, -1, -1, 1]) / 10
    mice = zip(biases, planted * biases + noise, strict=True)
    tables = tables_of(*(learner(*mouse, subject=f"m{i}") for i, mouse in enumerate(mice)))
    assert tables["bias_prediction"]["r"].item() > 0.95
    slopes = tables["asymmetry_prediction"].iloc[0]
    assert (slopes["animals"], slopes["p"] <= 0.05) == (8, planted)
    assert ("Early bias predicted" in " ".join(tables["summary"]["text"])) == planted


@pytest.mark.parametrize(
    ("task", "reason"),
    [
        ({"stimulus": [-1, 1]}, "clearly different strengths"),
        ({"stimulus": [-1, 1, -0.5, 0.5]}, "clearly different strengths"),
        ({"stimulus": [0] * 180 + [-1, 1] * 30}, "clearly different strengths"),
        (
            {"settings": Settings(regressors={"use": ["right", "left", "history", "feedback"]})},
            "regressors",
        ),
    ],
)
def test_where_slope_and_bias_cannot_be_told_apart_there_is_a_reason(task, reason):
    tables = tables_of(learner(0.5, **task))
    assert tables["asymmetry"]["late_asymmetry_posterior"].isna().all()
    row = tables["asymmetry_prediction"].iloc[0]
    assert (row["animals"], row["left_out_animals"]) == (0, 1)
    assert reason in row["reason"]
