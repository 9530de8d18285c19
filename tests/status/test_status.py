"""`ioihsmm status`, from the table to the files."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from oracle.responders import CONFIGS, TASKS
from oracle.trainees import Trainee
from typer.testing import CliRunner

import ioihsmm
from ioihsmm import InputError, InputWarning
from ioihsmm.cli import app
from ioihsmm.data.read import read
from ioihsmm.settings.load import load_settings, merged
from ioihsmm.store import status as store
from ioihsmm.support.files import read_table

QUICK = {"sampler": {"chains": 2}, "status": {"max_sweeps": 20}}
FILES = ("status.csv", "status.html")


def mouse(name, skill, trials=60, bias=0.0):
    skill = np.array(skill)
    return Trainee(name, skill, np.log(skill / (1 - skill)), bias + 0 * skill).table(trials)


PAIR = pd.concat([mouse("a", [0.6, 0.7, 0.8]), mouse("b", [0.7, 0.7])], ignore_index=True)


def status(table, config=None, **options):
    options = {"cores": 1, "progress": False} | options
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        return ioihsmm.status(table, merged(QUICK, config or {}), **options)


def contents(folder):
    return [(folder / name).read_bytes() for name in FILES]


@pytest.fixture
def sampled(monkeypatch):
    """The subjects that are sampled in this process. One called `broken` fails."""
    subjects, sample = [], store.sample_standing

    def spy(animal, *arguments):
        subjects.append(animal.subject)
        if animal.subject == "broken":
            raise MemoryError("no room")
        return sample(animal, *arguments)

    monkeypatch.setattr(store, "sample_standing", spy)
    return subjects


def test_rows_tell_what_was_planted_and_chains_stop_when_they_agree():
    table = pd.concat(
        [
            mouse("fell", [0.92] * 4 + [0.55] * 2, 150),
            mouse("good", [0.5, 0.95, 0.95, 0.95], 150, bias=1.0),
            mouse("new", [0.5], 150),
        ],
        ignore_index=True,
    )
    found = status(table, {"status": {"first_sweeps": 300, "max_sweeps": 5000}})
    rows = found.table.set_index("subject")
    assert rows["flag"].tolist() == ["set_back", "ready", "learning"]
    assert rows["converged"].all()
    assert rows["sweeps"].max() < 5000
    assert rows.loc["good", ["session", "stage", "sessions_in_stage"]].tolist() == ["4", 3, 3]
    assert rows.loc["good", "bias"] > 0.55
    assert (rows["performance_low"] < [0.55, 0.93, 0.5]).all()
    assert (rows["performance_high"] > [0.55, 0.93, 0.5]).all()
    last = found.curves.query("subject == 'fell'")["performance"].diff().iloc[-1]
    assert rows.loc["fell", "change"] == pytest.approx(last, abs=2e-4)
    assert rows.loc["new", ["change", "level", "p_ready"]].isna().all()
    assert "?" not in repr(found)


def test_only_what_has_changed_is_sampled_and_the_past_leaves_no_trace(tmp_path, sampled):
    def resampled(table, config=None):
        sampled.clear()
        status(table, config, out=tmp_path / "daily")
        return "".join(sampled)

    assert resampled(PAIR.query("session < 3")) == "ab"
    assert resampled(PAIR) == "a"
    unrelated = {"status": {"ready_performance": 0.6}, "analysis": {"late_sessions": 2}}
    assert resampled(PAIR.assign(note="x"), unrelated) == ""
    assert read_table(tmp_path / "daily" / "status.csv")["ready_at"].eq(0.6).all()
    for config in ({"seed": 1}, {"analysis": {"easy_strength": 1}}, {"status": {"max_sweeps": 21}}):
        assert resampled(PAIR.query("subject == 'a'"), config) == "a"
        assert resampled(PAIR) == "a"
    next(tmp_path.rglob("b/draws.npz")).write_bytes(b"damaged")
    assert (resampled(PAIR), resampled(PAIR)) == ("b", "")
    status(PAIR, out=tmp_path / "once", cores=2)
    assert sampled == []  # workers did it
    assert contents(tmp_path / "daily") == contents(tmp_path / "once")


def test_a_users_files_are_kept(tmp_path, sampled):
    (own := tmp_path / "status.csv").write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        status(PAIR, out=tmp_path)
    assert (own.read_text(), sampled) == ("mine", [])
    own.rename(record := tmp_path / "provenance.json")
    status(PAIR, out=tmp_path)
    own.write_text("my notes")
    status(PAIR, out=tmp_path)
    assert (tmp_path / "status.csv.changed").read_text() == "my notes"
    assert record.read_text() == "mine"


@pytest.mark.parametrize(("source", "out"), [("", ""), ("", "room"), ("**/*.csv", "room")])
def test_the_results_are_not_read_as_trials(tmp_path, source, out):
    PAIR.to_csv(tmp_path / "trials.csv", index=False)
    first, second = (status(tmp_path / source, out=tmp_path / out) for _ in range(2))
    assert first.table.equals(second.table)


def test_every_animal_has_a_row_whatever_befalls_the_others(tmp_path, sampled):
    table = pd.concat(
        [
            PAIR.query("subject == 'a'"),
            mouse("broken", [0.7]),
            mouse("idle", [0.7]).assign(choice=None, reward=0),
            mouse("quit", [0.7, 0.7])[:63],
            mouse("short", [0.7], 5),
        ]
    )
    table.to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "c.yaml").write_text(str(QUICK))
    options = ["--out", tmp_path / "out", "--config", tmp_path / "c.yaml", "--cores", 1]
    result = CliRunner().invoke(app, [*map(str, ["status", tmp_path / "t.csv", *options])])
    rows = read_table(tmp_path / "out" / "status.csv").set_index("subject")
    assert (result.exit_code, sampled) == (1, ["a", "broken", "quit"])
    assert rows["flag"].notna().tolist() == [True, False, False, True, False]
    assert rows["performance"].count() == 1
    reasons = ["MemoryError: no room", "no trial has a response", "3 responses", "min_responses"]
    for reason, words in zip(rows["reason"][1:], reasons, strict=True):
        assert words in reason
        assert words in " ".join(result.stdout.split())
    assert not rows.loc["a", "converged"]
    assert "learning?" in result.stdout
    assert "a: NOT converged after 20 sweeps" in result.stdout


@pytest.mark.parametrize(
    ("task", "chance", "lean"),
    [("five_choice", 0.2, []), ("go_nogo", 0.5, ["criterion"]), ("omitting", 0.5, ["bias"])],
)
def test_every_kind_of_response(task, chance, lean):
    found = status(TASKS[task]("steady", sessions=3, trials=100), CONFIGS[task])
    (row,) = found.table.to_dict("records")
    assert (row["chance"], row["lucky"]) == (chance, False)
    assert row["ready_at"] == pytest.approx(chance + 0.6 * (1 - chance))
    assert row["performance"] == pytest.approx(found.curves["easy_accuracy"].iloc[-1], abs=0.15)
    assert [name for name in ("bias", "criterion") if not pd.isna(row[name])] == lean
    assert repr(found).split("\n")[0].split()[5:-1] == lean


def test_a_bandit_needs_its_better_side_and_has_no_setbacks(tmp_path):
    table = mouse("a", [0.7] * 6).drop(columns="stimulus")
    table["better"] = np.where(table.index // 20 % 2, "left", "right")
    with pytest.raises(InputError, match=r"rests on its performance.*data\.columns\.correct"):
        status(table, {"data": {"columns": {"stimulus": False}}}, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
    found = status(table, {"data": {"columns": {"stimulus": False, "correct": "better"}}})
    assert found.table["p_set_back"].isna().all()
    assert "Setbacks are not looked for" in repr(found)


def test_names_stay_text_and_lines_fit_a_terminal(tmp_path):
    names = ["=<script>{{1}}[red]", "x" * 70]
    table = PAIR.replace({"subject": dict(zip("ab", names, strict=True))})
    table["session"] = "<b>session of day " + table["session"].astype(str)
    settings = load_settings(QUICK)
    reading = read(table, settings)
    reading.animals[0] = replace(reading.animals[0], simulated=True)
    statuses = store.find_statuses(reading, settings, tmp_path, 1, False)
    text = repr(ioihsmm.Status(statuses, settings, True))
    page = (tmp_path / "status.html").read_text()
    assert max(map(len, text.splitlines())) <= 80
    assert "[red]" in text
    assert "simulated" in text
    assert "These data are simulated" in page
    assert "=&lt;script&gt;{{1}}[red]" in page
    assert not any(markup in page for markup in ("<script", "<b>", "http:", '"nan'))
    assert page.count("<circle") == 5
    assert "\n'=<script>" in (tmp_path / "status.csv").read_text()
