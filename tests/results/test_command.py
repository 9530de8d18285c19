import json
import signal
import subprocess
import sys

import pandas as pd
import pytest
from results.made import table
from typer.testing import CliRunner

import ioihsmm
from ioihsmm.cli import app
from ioihsmm.store.kinds import KINDS


def start(*arguments):
    program = "import ioihsmm.support.progress as p; p.LOG_SECONDS = 0; import ioihsmm.cli.__main__"
    command = [sys.executable, "-c", program, "fit", *map(str, arguments)]
    return subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        # A shell ignores Ctrl-C in what it runs in the background, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def run_here(*arguments):
    result = CliRunner().invoke(app, ["fit", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result


def test_the_command_writes_every_file_and_ends_well_without_convergence(tmp_path):
    table([60, 60]).to_csv(path := tmp_path / "trials.csv")
    (config := tmp_path / "c.yaml").write_text("figures: {pdf: true}\nseed: 1")
    options = ("--config", config, "--chains", 2, "--sweeps", 40, "--seed", 5)
    result = run_here(path, "--out", tmp_path / "out", *options)
    folder = tmp_path / "out" / "m"
    assert "NOT converged after 2 chains of 40 sweeps" in result.stdout
    pdfs = {"overview.pdf", "session.pdf", "curves.pdf", "diagnostics.pdf"}
    files = {*KINDS["fit"].files, *KINDS["describe"].files, *pdfs}
    record = json.loads((folder / "provenance.json").read_text())
    assert {path.name for path in folder.glob("[!.]*")} == files == set(record["files"])
    assert (record["seed"], record["ioihsmm_version"]) == (5, ioihsmm.__version__)
    assert json.loads((folder / "diagnostics.json").read_text())["converged"] is False


@pytest.mark.usefixtures("no_figures")
def test_every_animal_of_a_table_is_fitted_and_counted(tmp_path):
    pd.concat([table([40], subject=name) for name in "ab"]).to_csv(path := tmp_path / "t.csv")
    result = run_here(path, "--out", tmp_path, "--sweeps", 20)
    assert result.stdout.endswith("0 of 2 animals converged. NOT converged: a, b.\n")
    assert [ioihsmm.load(tmp_path / name).subject for name in "ab"] == ["a", "b"]


def test_a_mistake_exits_with_2_and_no_traceback(tmp_path):
    table([40]).drop(columns="choice").to_csv(path := tmp_path / "trials.csv")
    with start(path, "--out", tmp_path / "out") as process:
        message = process.stderr.read()
    assert process.returncode == 2
    assert message.startswith("Error: ")
    assert "choice" in message
    assert not (tmp_path / "out").exists()


@pytest.mark.usefixtures("no_figures")
def test_a_run_that_is_stopped_in_every_way_ends_like_an_unbroken_one(tmp_path):
    table([300] * 4).to_csv(path := tmp_path / "trials.csv")
    options, out = (path, "--chains", 2, "--sweeps", 1500, "--out"), tmp_path / "broken"
    begun_at = []
    for stop, code in ((signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)):
        with start(*options, out, "--cores", 1) as process:
            done = (int(line.split()[1].replace(",", "")) for line in process.stderr)
            begun_at.append(next(done))
            next(sweeps for sweeps in done if sweeps > begun_at[-1])
            process.send_signal(stop)
            message = process.stderr.read()
        assert process.returncode == code
        assert stop == signal.SIGKILL or "Interrupted. The same command goes on" in message
        assert not (out / "m").exists()
    assert begun_at[0] < begun_at[1] < begun_at[2]

    run_here(*options, out, "--cores", 2)
    run_here(*options, tmp_path / "unbroken")
    broken, unbroken = (tmp_path / name / "m" / "trials.csv" for name in ("broken", "unbroken"))
    assert broken.read_bytes() == unbroken.read_bytes()
    assert not list(out.rglob("*-latest.npz"))
