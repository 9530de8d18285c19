"""Result files."""

import numpy as np
import pandas as pd
import pytest

from ioihsmm.support.files import atomic, folder_name, read_table, write_json, write_table


def test_ordinary_names_are_their_folders():
    names = ["007", "Müller_1", "ZFM-01576", "m1.2"]
    assert list(map(folder_name, names)) == names


def test_other_names_stay_apart():
    names = ["../x", "x", "/x", "a b", "a_b", "a  b", ".", "..", "x" * 300, "x" * 301]
    assert len(set(map(folder_name, names))) == len(names)


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "a.json"
    write_json([1], path)
    before = path.read_text()
    with pytest.raises(KeyboardInterrupt), atomic(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == before


def test_numbers_come_back_to_the_last_bit(tmp_path):
    frame = pd.DataFrame({"x": np.random.default_rng(0).lognormal(0, 10, 1000)})
    write_table(frame, tmp_path / "t.csv")
    assert read_table(tmp_path / "t.csv").equals(frame)


def test_formulas_are_escaped_and_numbers_are_not(tmp_path):
    write_table(pd.DataFrame({"session": ["=1+1", "-1"], "@w": [-0.5, 1]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == "session,'@w\n'=1+1,-0.5\n-1,1.0\n"
