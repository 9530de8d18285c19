"""Tables as people save them give the clean table's result."""

import gzip
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from ioihsmm.data.formats import read_text_table

pytestmark = pytest.mark.filterwarnings("error")


def each_line(text, change):
    return "".join(change(n, line) + "\n" for n, line in enumerate(text.splitlines()))


def each_cell(text, change):
    return each_line(text, lambda _, line: ",".join(map(change, line.split(","))))


SAVED = {
    "as it is": lambda t: t,
    "byte-order mark": lambda t: "\ufeff" + t,
    "byte-order mark and quotes": lambda t: "\ufeff" + each_cell(t, '"{}"'.format),
    "CRLF": lambda t: t.replace("\n", "\r\n"),
    "CR": lambda t: t.replace("\n", "\r").encode(),
    "no last newline": lambda t: t.rstrip(),
    "tabs": lambda t: t.replace(",", "\t"),
    "R's write.table": lambda t: each_line(
        t.replace(",,", ",NA,"), lambda n, line: f'"{n}" ' * bool(n) + line.replace(",", " ")
    ),
    "aligned with spaces": lambda t: each_cell(t.replace(",,", ",NA,"), "{:>12}".format).replace(
        ",", ""
    ),
    "semicolons": lambda t: t.replace(",", ";"),
    "decimal commas": lambda t: t.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda t: re.sub(r"(-?0)\.(\d+)", r'"\1,\2"', t),
    "sep line": lambda t: "sep=;\n" + t.replace(",", ";"),
    "letter case": lambda t: re.sub("[a-z]{4,}(?!_)\\b", lambda m: m[0].upper(), t),
    "initials": lambda t: t.replace("left", "L").replace("right", "r"),
    "spaces": lambda t: each_cell(t, " {}\u00a0".format),
    "spaces before quotes": lambda t: each_cell(t, ' "{}"'.format),
    "pandas' index": lambda t: each_line(t, lambda n, line: f"{n or ''},{line}"),
    "R's row names": lambda t: each_line(t, lambda n, line: f'"{n}",{line}' if n else line),
    "separators end the rows": lambda t: each_line(t, lambda n, line: line + ",," * bool(n)),
    "empty rows": lambda t: "\n" + t.replace("\n", "\n\n,,,,,\n  \n"),
    "title": lambda t: 'Choice task, cohort 2\n"by\nsomebody";2019\n\n' + t,
    "header repeated": lambda t: t.replace("Müller_1,1,1", t.split()[0] + "\nMüller_1,1,1"),
    "shuffled": lambda t: "\n".join(np.array(t.split())[[0, 5, 7, 2, 4, 1, 6, 3]]),
    "NA": lambda t: t.replace(",,", ",NA,"),
    "MATLAB's missing text": lambda t: t.replace(",,", ",<missing>,"),
    "MATLAB's missing category": lambda t: t.replace(",,", ",<undefined>,"),
    "bars": lambda t: t.replace(",", "|"),
    "a comma in a name": lambda t: each_line(
        t.replace(",", ";"), lambda n, line: line + (";x" if n else ";note (a, b, c, d, e, f, g)")
    ),
    "a title with the columns' words": lambda t: "Subject 7 session 2\n" + t.replace(",", ";"),
    "NaN": lambda t: t.replace(",,", ",nan,"),
    "whole numbers as floats": lambda t: re.sub(r"(?<=,)(\d+)(?=[,\n])", r"\1.0", t),
    "typographic minus": lambda t: t.replace("-", "−"),
    "exponents": lambda t: t.replace("0.25", "+2.5E-01"),
    "percent signs": lambda t: t.replace("0.25", "25%").replace("-0.125", "-12.5 %"),
    "full-width": lambda t: t.replace("0.25", "０．２５").replace("left", "ｌｅｆｔ"),
    "decomposed accent": lambda t: t.replace("ü", "u\u0308", 1),
    "truth values": lambda t: t.replace(",1\n", ",TRUE\n").replace(",0\n", ",no\n"),
    "notes of two lines": lambda t: each_line(t, lambda n, line: f'{line},"a,\nnote {n}"'),
}


@pytest.mark.parametrize("way", SAVED)
def test_text(way, clean, read, assert_clean):
    assert_clean(read(SAVED[way](clean)))


@pytest.mark.parametrize("name", ["t.csv.gz", "t.TSV.GZ"])
def test_gzip(name, clean, save, read, assert_clean):
    text = clean.replace(",", "\t") if "TSV" in name else clean
    assert_clean(read(save(gzip.compress(f"\ufeff{text}".encode()), name)))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("setting", [None, "itself"])
def test_encodings(encoding, setting, clean, read, assert_clean):
    assert_clean(read(clean.encode(encoding), encoding=setting and encoding))


def test_a_byte_order_mark_outranks_the_setting(clean, read, assert_clean):
    assert_clean(read(clean.encode("utf-8-sig"), encoding="cp1252"))


@pytest.mark.parametrize("name", ["мышь1", "マウス", "→±", "Zoé"])
def test_utf_8_is_never_taken_for_something_else(name, clean, read):
    assert name in [animal.subject for animal in read(clean.replace("Müller_1", name))]


def test_an_encoding_that_must_be_named(clean, read, refusal):
    content = clean.replace("Müller_1", "マウス、").encode("shift_jis")
    assert "data.encoding" in refusal(content)
    assert read(content, encoding="shift_jis")[1].subject == "マウス、"


@pytest.mark.parametrize("mark", "#%")
def test_a_header_that_is_marked_as_a_comment(mark, clean, read, assert_clean):
    assert_clean(read(f"{mark} " + clean.replace(",,", ",NA,").replace(",", " ")))


def test_between_spaces_a_cell_cannot_be_empty(clean, refusal):
    assert "row 5: expected 6 cells" in refusal(clean.replace(",", " "))


def test_a_workbook_whose_first_row_is_bold_to_the_edge(frame, read, assert_clean, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        frame.to_excel(book, sheet_name="t")
        book.sheets["t"]["XFD1"].style = "Headline 1"
    assert_clean(read(tmp_path / "t.xlsx"))


HELD = {
    "as it is": lambda f: f,
    "nullable": lambda f: f.convert_dtypes(),
    "arrow": lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
    "a column of durations": lambda f: f.assign(rt=pd.to_timedelta(f["trial"], "s")),
    "objects": lambda f: f.astype(object),
    "categories": lambda f: f.astype("category"),
    "floats": lambda f: f.astype({"session": float, "trial": float, "stimulus": np.float32}),
    "truth values": lambda f: f.astype({"reward": bool}),
    "keys in the index": lambda f: f.set_index(["subject", "session", "trial"]),
    "repeated index": lambda f: f.set_axis([0] * len(f)),
    "a column of lists": lambda f: f.assign(licks=[[0.1, 0.2]] * len(f)),
}


@pytest.mark.parametrize("way", HELD)
def test_frames_and_parquet(way, frame, read, assert_clean, tmp_path):
    frame = HELD[way](frame)
    before = frame.copy()
    assert_clean(read(frame))
    pd.testing.assert_frame_equal(frame, before)
    frame.to_parquet(tmp_path / "t.pqt")
    assert_clean(read(tmp_path / "t.pqt"))


def test_a_column_of_arrow_lists(frame, read, assert_clean):
    licks = pd.array([[0.1]] * len(frame), dtype=pd.ArrowDtype(pa.list_(pa.float64())))
    assert_clean(read(frame.assign(licks=licks)))


def test_workbook_with_a_title_and_a_sheet_of_notes(frame, read, assert_clean, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"subject": ["007"], "sex": ["f"]}).to_excel(book, sheet_name="Notes")
        frame.to_excel(book, sheet_name="Trials", startrow=3, startcol=1)
        book.sheets["Trials"]["A1"] = "Choice task"
    assert_clean(read(tmp_path / "t.xlsx"))


def test_merged_cells_apply_to_their_rows(frame, read, assert_clean, tmp_path):
    frame.set_index(["subject", "session", "trial"]).to_excel(tmp_path / "t.xlsx", merge_cells=True)
    assert_clean(read(tmp_path / "t.xlsx"))


@pytest.mark.parametrize("keys", [["subject"], ["subject", "session"]])
def test_partitions_of_parquet(keys, frame, read, assert_clean, tmp_path):
    frame.to_parquet(tmp_path / "t.parquet", partition_cols=keys)
    assert_clean(read(tmp_path / "t.parquet"))


def test_no_sheet_of_trials_is_passed_over(frame, read, refusal, assert_clean, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        frame[:2].to_excel(book, sheet_name="May")
        frame.to_excel(book, sheet_name="June")
    assert re.search("(?s)sheet: May.* 2 trials.*June.* 7 trials", refusal(tmp_path / "t.xlsx"))
    assert "'May', 'June'" in refusal(tmp_path / "t.xlsx", sheet="July")
    assert_clean(read(tmp_path / "t.xlsx", sheet="june"))


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (["1,250", "0,5"], [1.25, 0.5]),
        (["1,250", "0.5"], [1250, 0.5]),
        (["1.250", "3"], [1.25, 3]),
        (["1.250,5", "1.250"], [1250.5, 1250]),
        (["1\u00a0250,5", "1'250"], [1250.5, 1250]),
        (["0,5", "0.25"], [0.5, 0.25]),
        (["0.1234567890123456789", "1e-3"], [0.1234567890123456789, 0.001]),
        (["TRUE", "false"], [1, 0]),
    ],
)
def test_numbers_are_read_as_their_column_suggests(written, numbers, read):
    table = pd.DataFrame({"session": 1, "stimulus": 1, "choice": "left", "Pupil": written})
    assert read(table, use=["pupil"])[0].x[:, 0].tolist() == numbers


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (["999", "1,000"], [999, 1000]),
        (["1.000", "1.001"], [1000, 1001]),
        (["1.000", "2.000"], [1, 2]),
        (["0", "7,0"], [0, 7]),
    ],
)
def test_trial_numbers(written, numbers, read):
    table = pd.DataFrame({"session": 1, "trial": written, "stimulus": 1, "choice": "left"})
    assert read(table)[0].trials["trial"].tolist() == numbers


def test_other_columns_are_kept(read):
    (animal,) = read("session;stimulus;choice;RT;note\n1;1;left;0,5;ok\n1;1;left;NA;7\n")
    assert np.array_equal(animal.trials["RT"], [0.5, np.nan], equal_nan=True)
    assert animal.trials["note"].tolist() == ["ok", "7"]


def test_keys_and_time_stamps_lose_no_digit(read):
    (animal,) = read(
        "session,stimulus,choice,n,ns,box,id\n"
        "1,1,left,12,1565087749367000001,007,123456789012345678901\n"
        "1,1,left,13,,8,1\n"
    )
    assert animal.trials[["n", "ns", "box", "id"]].to_csv(index=False, header=False).split() == [
        "12,1565087749367000001,007,123456789012345678901",
        "13,,8,1",
    ]


def test_a_side_table_stays_text(save):
    table = read_text_table(save("Our mice\nSubject;Line\n007; wt\nNA;\n"), key="subject")
    assert table.fillna("?").to_dict("list") == {"Subject": ["007", "NA"], "Line": ["wt", "?"]}
