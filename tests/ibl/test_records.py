"""Records as real databases have them: lost files, S3, chained protocols, other collections."""

import io

import numpy as np
import pandas as pd
import pytest
from alyx.database import BIASED, TRAINING, native_trials

from ioihsmm.data.checks import input_warnings
from ioihsmm.data.ibl import download
from ioihsmm.data.read import read_animals
from ioihsmm.errors import InputWarning
from ioihsmm.settings.load import load_settings

pytestmark = pytest.mark.filterwarnings("error::ioihsmm.errors.InputWarning")
layouts = pytest.mark.parametrize("layout", ["aggregates", "sessions"])
PASSIVE = "_iblrig_tasks_passiveChoiceWorld8.1"


def aggregate(*tasks):
    """A mouse's trials from (day, protocol, trials, further columns)."""
    return pd.concat(
        native_trials(trials).assign(
            session=f"e{day}", session_start_time=f"2020-01-0{day}", task_protocol=protocol, **more
        )
        for day, protocol, trials, more in tasks
    )


def sizes(table):
    return table.groupby("session").size().tolist()


@layouts
@pytest.mark.parametrize(("fault", "reason"), [(404, "answered 404"), ("garbled", "expected MD5")])
def test_a_lost_file_costs_only_its_own_trials(alyx, add_mice, run, layout, fault, reason):
    add_mice("a", "b", layout=layout)
    alyx.fail("/a/" + ("2020-01-02" if layout == "sessions" else ""), fault)
    with pytest.warns(InputWarning) as warned:
        table, manifest = run()
    assert len(table) == {"aggregates": 80, "sessions": 120}[layout]
    assert [str(each.message) for each in warned] == manifest["warnings"]
    assert manifest["warnings"][0].startswith("a") and reason in manifest["warnings"][0]
    assert manifest["retry"]

    alyx.faults.clear()
    alyx.requests.clear()
    table, manifest = run()
    assert len(table) == 160 and not manifest["retry"] and not alyx.count("/b/")


def test_a_session_that_failed_to_extract_is_missed_in_an_aggregate(alyx, run):
    days = [(f"2020-01-0{i}T10:00", TRAINING, native_trials(5)) for i in (1, 3)]
    alyx.database.add_mouse("a", [*days, ("2020-01-02T10:00", TRAINING, None)])
    with pytest.warns(InputWarning, match="shifts its stages. The first is 2020-01-02"):
        assert sizes(run()[0]) == [5, 5]


def test_protocols_that_only_the_table_of_sessions_has(alyx, add_mice, run):
    add_mice("a")
    alyx.database.sessions.clear()
    assert sizes(run()[0]) == [40, 40]


def test_a_session_with_a_file_for_each_attribute(alyx, run):
    days = [("2020-01-01T10:00", TRAINING, None), ("2020-01-02T10:00", TRAINING, native_trials(9))]
    alyx.database.add_mouse("a", days, "sessions")
    early = native_trials(6)
    for name, column in early.drop(columns="intervals_0").items():
        np.save(file := io.BytesIO(), column.to_numpy())
        path = f"a/2020-01-01/001/alf/_ibl_trials.{name}.npy"
        alyx.database.add_dataset(path, file.getvalue(), session=alyx.database.sessions[0])
    table, _ = run()
    assert sizes(table) == [6, 9]
    assert np.array_equal(table[["choice", "stimOn_times"]][:6], early[["choice", "stimOn_times"]])


def test_the_table_of_sessions_is_fetched_only_if_needed(alyx, run):
    folder = "Subjects/lab/a"
    alyx.database.add_dataset(
        f"{folder}/_ibl_subjectTrials.table.pqt", aggregate((1, TRAINING, 5, {}))
    )
    alyx.database.add_dataset(f"{folder}/_ibl_subjectSessions.table.pqt", pd.DataFrame())
    assert len(run()[0]) == 5
    assert not alyx.count("subjectSessions.table.0")


@pytest.mark.parametrize("folder", ["aggregates/Subjects/lab/a/#2024-01-01#", "Subjects/a"])
def test_the_collections_of_aggregates(alyx, run, folder):
    for path in (folder, "Tags/some_release"):
        table = aggregate((1, TRAINING, 5, {}))
        alyx.database.add_dataset(f"{path}/_ibl_subjectTrials.table.pqt", table)
    assert run()[0]["subject"].tolist() == ["a"] * 5


def test_s3_comes_first_and_gets_no_login(alyx, add_mice, run, monkeypatch):
    add_mice("a", "b", "c", layout="sessions")
    alyx.database.mirror_on_s3()
    alyx.database.datasets[0]["file_records"][1]["exists"] = False
    alyx.file_login = "user:secret"
    monkeypatch.setenv("HTTP_DATA_SERVER_LOGIN", "user")
    monkeypatch.setenv("HTTP_DATA_SERVER_PWD", "secret")
    alyx.fail("/bucket/b/", 403)
    alyx.fail("/bucket/c/", "garbled")
    assert len(run()[0]) == 240
    assert [alyx.count(f"/files/{mouse}/") for mouse in "abc"] == [0, 2, 2]
    assert [login for path, login in alyx.requests if "/bucket/" in path] == [None] * 6


def test_a_silent_bucket_is_asked_once(alyx, add_mice, run):
    add_mice("a", layout="sessions")
    alyx.database.mirror_on_s3()
    alyx.fail("/bucket/", "stall")
    assert len(run(timeout=0.5)[0]) == 80
    assert alyx.count("/bucket/") == 1


@layouts
def test_the_protocol_with_fixed_phases_is_training(alyx, run, layout):
    protocol = "_iblrig_tasks_trainingPhaseChoiceWorld8.1"
    alyx.database.add_mouse("a", [("2020-01-01T10:00", protocol, native_trials(5))], layout)
    assert len(run()[0]) == 5


def test_chained_protocols_by_collection(alyx, run):
    chains = [[PASSIVE, TRAINING], [TRAINING, TRAINING], [TRAINING, BIASED], [TRAINING]]
    days = [(f"2020-01-0{day}T10:00", "/".join(c), None) for day, c in enumerate(chains, 1)]
    alyx.database.add_mouse("a", days, "sessions")
    for day, (session, chain) in enumerate(zip(alyx.database.sessions, chains, strict=True), 1):
        for task in range(len(chain)):
            collection = f"alf/task_0{task}"
            path = f"a/2020-01-0{day}/001/{collection}/_ibl_trials.table.pqt"
            table = native_trials(10 * day + task)
            alyx.database.add_dataset(path, table, session=session, collection=collection)
    assert sizes(run()[0]) == [11, 20, 21, 30]


def test_chained_protocols_in_an_aggregate(alyx, run, out):
    chain = f"{TRAINING}/{PASSIVE}/{TRAINING}"
    numbered = [(1, chain, 5 + task, {"protocol_number": task}) for task in (0, 2)]
    tasks = [
        *numbered,
        (2, f"{TRAINING}/{PASSIVE}", 8, {}),
        (3, TRAINING, 9, {}),
        (3, BIASED, 4, {}),
    ]
    alyx.database.add_dataset("Subjects/l/a/_ibl_subjectTrials.table.pqt", aggregate(*tasks))
    run()
    (animal,) = read_animals(out / "trials.parquet", load_settings())
    assert animal.session_starts.tolist() == [0, 5, 12, 20, 29]


def test_training_that_cannot_be_told_from_blocks(alyx, run):
    table = aggregate(
        (1, TRAINING, 5, {}), (2, f"{TRAINING}/{BIASED}", 6, {}), (3, TRAINING, 7, {})
    )
    alyx.database.add_dataset("Subjects/l/a/_ibl_subjectTrials.table.pqt", table)
    with pytest.warns(InputWarning, match="cannot be told apart"):
        assert sizes(run()[0]) == [5]


def test_a_cap_keeps_the_animal_of_the_figures(alyx, add_mice, out):
    add_mice("a", "b", "KS014", "z")
    data = {"source": "ibl", "ibl": alyx.settings | {"max_subjects": 2}}
    path = download(load_settings({"data": data, "figures": {"subject": "z"}}), out)
    assert pd.read_parquet(path)["subject"].unique().tolist() == ["KS014", "z"]


def test_a_mouse_whose_first_sessions_are_missing():
    expert = native_trials(400).assign(choice=lambda t: t["choice"].where(t["feedbackType"] > 0))
    naive = expert.assign(choice=1)
    weak = naive.replace({"contrastLeft": {0.5: 0.125}})
    settings = load_settings()
    for table, expected in ((naive, ""), (expert, "already 100%"), (weak, "down to 12%")):
        warned = input_warnings(read_animals(table, settings)[0], settings)
        assert len(warned) == bool(expected) and expected in "".join(warned)
