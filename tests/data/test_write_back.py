"""Simulated choices go back into a user's frame so that it can be read again."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ioihsmm.data.read import read_like
from ioihsmm.data.write_back import with_responses
from ioihsmm.settings.load import load_settings


@pytest.mark.parametrize(
    ("choice", "reward"), [("choice", "reward"), ("Choice", "Reward"), ("resp", "water")]
)
def test_unknown_rewards_and_any_spelling_of_the_columns(choice, reward, read):
    frame = pd.DataFrame({"session": 1, "stimulus": 1, choice: list("LRRL")})
    frame[reward] = ["no", None, "yes", None]
    columns = {"choice": choice, "reward": reward}
    settings = load_settings({"data": {"columns": columns}})
    design, rows = read_like(frame, read(frame, columns=columns)[0], settings, need_choice=False)
    trials = design.trials.assign(choice=[1, 1, -1, 1], reward=[1, np.nan, 0, 1], state=1)
    written = with_responses(frame, rows, design, replace(design, trials=trials), settings)
    assert written[choice].tolist() == list("RRLR")
    (again,) = read(written, columns=columns)
    assert again.choice.tolist() == [1, 1, -1, 1]
    assert np.array_equal(again.trials["reward"], [1, np.nan, 0, 1], equal_nan=True)
