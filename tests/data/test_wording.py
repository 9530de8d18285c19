import numpy as np

from ioihsmm.support.wording import counted, listed


def test_counts_may_come_from_numpy():
    assert [counted(n, "test") for n in np.array([0, 1, 1200])] == [
        "0 tests",
        "1 test",
        "1,200 tests",
    ]


def test_long_lists_are_cut():
    assert listed(["a", "b", "c"], most=2) == "'a', 'b' and 1 more"
