"""Runs that are stopped, refused, or cannot write."""

import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import ioihsmm
from ioihsmm.store.folder import locked
from ioihsmm.study.launch import launch
from ioihsmm.study.study import BUNDLE
from ioihsmm.support.workers import JobError, call, dismiss

FIT = "fits/007/trials.csv"
CHAINS = "work/chains/007/*/chain*.npz"


def stop(lab, number, group):
    """Signal a run once its chains have got further. Give its status, stderr and workers."""
    before = lab.stamps(CHAINS)
    with subprocess.Popen(
        lab.command(FIT),
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as at a terminal
    ) as process:
        while lab.stamps(CHAINS).keys() <= before.keys():
            assert process.poll() is None
            time.sleep(0.01)
        workers = psutil.Process(process.pid).children(recursive=True)
        (os.killpg if group else os.kill)(process.pid, number)
        return process.wait(60), process.stderr.read(), workers


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.filterwarnings("ignore:.*NOT converged")
def test_a_run_that_is_stopped_in_every_way_leaves_no_job_and_goes_on_to_the_same_result(lab):
    lab.cores = 2
    lab.configure(sampler={"sweeps": 10**7, "max_sweeps": 10**7})
    for number, group, expected in (
        (signal.SIGINT, True, 130),
        (signal.SIGTERM, False, 143),
        (signal.SIGKILL, False, -9),
    ):
        status, said, workers = stop(lab, number, group)
        assert status == expected and "Traceback" not in said and "Error" not in said, said
        assert number == signal.SIGKILL or "Interrupted. The same command goes on" in said
        deadline = time.monotonic() + 30
        while not all(map(has_ended, workers)):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        assert workers and not (lab.out / FIT).exists()

    saved = {path: time for path, time in lab.stamps(CHAINS).items() if "latest" not in path.name}
    lab.configure(sampler={"sweeps": 50 + max(int(path.stem.split("-")[1]) for path in saved)})
    lab.cores = 1
    lab.run(FIT)
    assert saved.items() <= lab.stamps(CHAINS).items()
    unbroken = ioihsmm.fit(lab.table, lab.config, progress=False)
    assert ioihsmm.load((lab.out / FIT).parent).trials.equals(unbroken.trials)


def test_ctrl_c_while_a_worker_starts_ends_it_quietly(tmp_path, monkeypatch, capfd):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, signal\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "os.kill(os.getpid(), signal.SIGINT)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    dismiss()
    with pytest.raises(JobError, match="status 130"):
        call(None, os.getpid)
    assert not capfd.readouterr().err


def test_a_second_run_into_the_same_folder_is_refused(lab):
    with locked(lab.out), pytest.raises(ioihsmm.InputError, match="Another run is writing"):
        launch(lab.out, lab.config, {})
    assert not (lab.out / "cohort").exists()


@pytest.mark.parametrize("code", [errno.EACCES, errno.EROFS])
def test_a_read_only_folder_is_named(lab, monkeypatch, code):
    def refuse(path, *args, **kwargs):  # permissions do not bind root, who runs CI
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(Path, "mkdir", refuse)
    with pytest.raises(ioihsmm.InputError, match=f"cannot write in .*: {os.strerror(code)}"):
        launch(lab.out, lab.config, {})


@pytest.mark.parametrize(
    "name",
    [
        "report.html",
        "provenance.json",
        "figures/figure1.png",
        "population/subjects.csv",
        "fits/007/states.csv",
        "logs/report.log",
    ],
)
def test_a_users_file_is_not_overwritten(lab, name):
    (path := lab.folder / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")
    before = set(lab.folder.rglob("*"))
    with pytest.raises(ioihsmm.InputError, match=f"would overwrite .*{name}"):
        launch(Path(), lab.config, {})
    assert path.read_text() == "mine" and set(lab.folder.rglob("*")) == before


def test_one_animals_crash_costs_no_other_its_results(lab, monkeypatch):
    """The worker of one animal is killed, as for want of memory, while another's is at work."""
    (lab.folder / "sitecustomize.py").write_text(
        "import os, sys\n"
        "def crash(event, arguments):\n"
        "    if event == 'open' and str(arguments[0]).endswith('logs/fit/007.log'):\n"
        "        if arguments[1] == 'a':\n"
        "            os.kill(os.getpid(), 9)\n"
        "sys.addaudithook(crash)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(lab.folder), prepend=os.pathsep)
    lab.write(lab.read(), lab.trials("other", 1))
    lab.cores = 2
    said = lab.run(FIT, "fits/other/trials.csv", status=1)
    assert "was killed" in said and "logs/fit/007.log" in said
    assert lab.study().is_current("fit", "other") and not (lab.out / FIT).exists()


def test_no_secret_reaches_the_log_of_a_job_on_a_cluster(lab):
    """Starts Snakemake as SLURM's executor does on a node, with a stand-in for `srun`."""
    with lab.study().locked():
        pass
    (srun := lab.folder / "srun").write_text("#!/bin/sh\nexit 1\n")
    srun.chmod(0o755)
    secrets = dict.fromkeys(("ALYX_TOKEN", "ALYX_PWD", "HTTP_DATA_SERVER_PWD"), "hunter2")
    done = subprocess.run(
        [
            *(sys.executable, "-m", "snakemake", "--snakefile", BUNDLE / "Snakefile", "planning"),
            *("--config", f"workflow={{results: {lab.out}}}", "--cores", "1", "--jobs", "1"),
            *("--mode", "remote", "--executor", "slurm-jobstep", "--verbose"),
        ],
        env={"PYTHONPATH": os.getenv("PYTHONPATH", ""), "PATH": f"{lab.folder}:{os.defpath}"}
        | {"HOME": str(lab.folder), "HARMLESS": "in plain sight", **secrets},
        capture_output=True,
        text=True,
    )
    log = done.stdout + done.stderr
    assert "in plain sight" in log, log
    assert "hunter2" not in log
