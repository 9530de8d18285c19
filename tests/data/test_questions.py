"""Answers are tried before they are offered, and `check` saves one."""

import numpy as np
import pandas as pd
import pytest

from ioihsmm.cli.check import check
from ioihsmm.errors import InputError
from ioihsmm.settings.load import load_settings

TABLE = "Day,stimulus,choice\n1,50,2\n1,-100,1\n1,25,2\n2,50,1\n2,-25,1\n"
CONFIG = "# Our rig\nseed: 3  # lucky\ndata:\n  subjects: [007]\n  columns: {reward: false}\n"


def test_one_answer_settles_the_doubts_that_follow(answers, refusal):
    sides = {"left": "1", "right": "2"}
    assert answers(TABLE)[0] == {
        "columns": {"session": "Day"},
        "full_strength": 100,
        "choice": sides,
    }
    problems, _, offers = refusal(TABLE).partition("Say how")
    assert all(cause in problems for cause in ("'Day'", "The largest is 100", "never guessed"))
    assert "gives 1 animal ('m1'), 2 sessions, 5 trials; choices 3 left, 2 right" in offers


def test_every_answer_gives_other_trials(answers, read):
    digests = [read(TABLE, **answer)[0].digest() for answer in answers(TABLE)]
    assert len(set(digests)) == len(digests) == 4


def test_what_does_not_work_is_not_offered_but_explained(answers, refusal):
    table = "mouse,session,stimulus,choice\na,1,1,left\n,1,1,left\nb,1,1,left\n"
    assert answers(table) == [{"columns": {"subject": False}}]
    assert "subject: mouse}} this would follow:" in refusal(table)
    assert "row 3, column 'mouse'" in refusal(table)


@pytest.mark.parametrize("before", [None, "", "# Nothing yet", CONFIG])
def test_check_saves_an_answer(before, save, tmp_path, capsys):
    config = tmp_path / "c.yaml" if before is None else save(before, "c.yaml")
    check(str(save(TABLE, "007.csv")), config, choose=2)
    assert "1 animal, 2 sessions, 5 trials" in capsys.readouterr().out
    data = load_settings(config).data
    assert (data.columns.session, data.choice.left, data.full_strength) == ("Day", ("2",), 100)
    for kept in ("# Nothing yet", "# Our rig", "seed: 3  # lucky", "[007]", "reward: false"):
        assert (kept in config.read_text()) == (kept in (before or ""))


def test_nothing_is_saved_without_such_an_answer(clean, save, tmp_path):
    config = tmp_path / "c.yaml"
    for table, file, message in (
        (TABLE, config, "no answer 9"),
        (clean, config, "nothing to choose"),
        (TABLE, None, "--config"),
    ):
        with pytest.raises(InputError, match=message):
            check(str(save(table)), file, choose=9)
    assert not config.exists()


@pytest.mark.parametrize(
    ("columns", "first"),
    [
        ({"choice": [1, 2] * 4}, {"choice": {"left": "2", "right": "1"}}),
        ({"choice": [1, -1, 0, 0] * 2}, {"choice": {"left": "-1", "right": "1", "none": "0"}}),
        ({"choice": [*"RLRLRL", "miss", "late"]}, {"choice": {"none": ["miss", "late"]}}),
        ({"stimulus": [*"RL"] * 4}, {"columns": {"stimulus": False, "side": "stimulus"}}),
        ({"reward": [*"aaaaaaab"]}, {"reward": {"unrewarded": "b", "rewarded": "a"}}),
        ({"reward": [1, None] * 4}, {"reward": {"unrewarded": ["0", ""], "rewarded": "*"}}),
        ({"session": [*"mmmmtttt"]}, {"session_order": "rows"}),
    ],
)
def test_the_likeliest_answer_comes_first(columns, first, answers):
    table = {"session": 1, "stimulus": [1, -1] * 4, "choice": [*"RLRLRLRR"]}
    assert answers(pd.DataFrame(table | columns))[0] == first


def test_a_bandits_rewards_are_offered_under_any_name(answers):
    table = pd.DataFrame({"session": 1, "choice": [*"RLRL"], "best": "R", "x": [1, 0, 1, 0]})
    offered = answers(table, columns={"stimulus": False, "correct": "best"})
    assert offered[0] == {"columns": {"reward": "x"}}


@pytest.mark.filterwarnings("error")
def test_reaction_times_named_time_are_no_clock(read, answers):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"session": 1, "stimulus": rng.choice([-1, 1], 300), "choice": "R"})
    assert read(table.assign(time=rng.lognormal(6, 0.5, 300)))
    shuffled = table.assign(time=rng.permutation(rng.uniform(2000, 6000, 300).cumsum()))
    assert answers(shuffled)[0] == {"columns": {"time": "time"}}
