"""Every failure ends in the whole result or in a clear error."""

import hashlib
import socket

import pytest
from alyx import guard

from ioihsmm.errors import InputError

FILE = "subjectTrials.table.0"
FAULTS = [
    ("/auth-token", "stall", "no answer in 0.5 s"),
    ("/auth-token", 500, "answered 500"),
    ("/api/schema", "garbled", "not from an Alyx database"),
    ("/datasets", "stall", "no answer in 0.5 s"),
    ("/datasets", 500, "answered 500"),
    ("/datasets", "cut", "broke off"),
    ("/datasets", "empty page", "pages of the list are missing"),
    ("offset=2", "empty page", "expected 3 records, found 2"),
    ("offset=2", "repeated page", "expected 3 records, found 2"),
    ("offset=2", "shrunk", "pages of the list are missing"),
    ("offset=2", "grown", "expected 4 records, found 3"),
    (FILE, "stall", "no answer in 0.5 s"),
    (FILE, "stall midway", "broke off"),
    (FILE, 500, "answered 500"),
    (FILE, 503, "answered 503"),
    (FILE, "cut", "broke off"),
]


def cached(folder):
    return sorted(hashlib.md5(path.read_bytes()).hexdigest() for path in folder.glob("*"))


@pytest.mark.filterwarnings("ignore:remote results")
@pytest.mark.parametrize(("part", "fault", "message"), FAULTS)
def test_a_lasting_fault_is_an_error_and_a_passing_one_is_not(
    alyx, add_mice, run, out, part, fault, message
):
    add_mice("a", "b", "c")
    alyx.page_size = 2
    timeout = 0.5 if "stall" in str(fault) else 60
    alyx.fail(part, fault, times=2)
    with pytest.raises(InputError, match=message):
        run(timeout=timeout, retries=0)
    assert not [path for path in out.rglob("*") if path.is_file()]

    table, _ = run(timeout=timeout, retries=3)
    assert not alyx.faults
    assert len(table) == 240
    assert cached(out / "cache") == sorted(record["hash"] for record in alyx.database.datasets[::2])


@pytest.mark.parametrize(("status", "tries"), [(404, 1), (500, 3)])
def test_only_what_may_pass_is_tried_again(alyx, add_mice, run, status, tries):
    add_mice("a")
    alyx.fail(FILE, status)
    with pytest.raises(InputError, match=f"[Cc]ould not download .*/a/.*answered {status}"):
        run(retries=2)
    assert alyx.count(FILE) == tries


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_database_is_waited_for(alyx, add_mice, run, monkeypatch, status):
    pauses = []
    monkeypatch.setattr("one.webclient.sleep", pauses.append)
    add_mice("a")
    alyx.fail("/datasets", status, times=3)
    assert len(run()[0]) == 80
    assert len(pauses) == 2


def test_a_server_that_is_down(run):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="connection failed"):
            run(base_url=f"http://127.0.0.1:{closed.getsockname()[1]}")


@pytest.mark.parametrize("unknown", [["hash"], ["hash", "file_size"]])
def test_a_cut_file_is_noticed_without_a_hash(alyx, add_mice, run, unknown):
    add_mice("a")
    alyx.database.datasets[0] |= dict.fromkeys(unknown)
    alyx.fail(FILE, "cut without length", times=2)
    with pytest.raises(InputError, match=r"bytes, found|not a whole Parquet file"):
        run()
    assert [file["hash_checked"] for file in run()[1]["files"]] == [False]


def test_a_second_run_fetches_only_what_is_missing_or_damaged(alyx, add_mice, run, out, tmp_path):
    add_mice("a", "b")
    cache = tmp_path / "shared cache"
    alyx.fail("/b/", "cut", times=2)
    with pytest.raises(InputError):
        run(cache=cache)
    assert len(cached(cache)) == 1 and not out.exists()

    _, manifest = run(cache=cache)
    assert alyx.count("/a/") == 1
    assert cached(cache) == sorted(file["md5"] for file in manifest["files"])

    before = {path: path.read_bytes() for path in out.iterdir()}
    min(cache.iterdir()).write_bytes(b"PAR1")
    alyx.requests.clear()
    run(cache=cache)
    assert alyx.count("/files/") == 1
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def test_a_failure_leaves_the_last_result_alone(alyx, add_mice, run, out):
    add_mice("a")
    run()
    before = {path: path.read_bytes() for path in out.glob("*.*")}
    add_mice("b")
    alyx.fail("/b/", 500)
    with pytest.raises(InputError):
        run()
    assert {path: path.read_bytes() for path in out.glob("*.*")} == before


def test_the_guard_stops_a_connection_before_it_is_made(alyx, run, tmp_path, monkeypatch):
    monkeypatch.setattr(guard, "ALLOWED", set())  # now even the stand-in is out of bounds
    with pytest.raises(guard.NetworkUse, match="getaddrinfo"):
        run()
    with socket.socket() as client, pytest.raises(guard.NetworkUse, match="connect"):
        client.connect(alyx.server_address)
    assert not alyx.requests
    log = tmp_path / "network.log"
    assert len(log.read_text().splitlines()) == 2
    log.write_text("")
