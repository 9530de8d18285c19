"""Ways to start the workflow, and mistakes that stop it before it starts."""

import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from alyx import stand_in
from alyx.database import TRAINING, native_trials

import ioihsmm
from ioihsmm import InputError
from ioihsmm.data.sources import input_files
from ioihsmm.store.roster import Roster
from ioihsmm.study import slurm
from ioihsmm.study.launch import DEMO, _anchored, _parse, choose_settings, launch
from ioihsmm.support.cores import usable_cores

CHECKOUT = Path(__file__).parents[2]
SLURM = "workflow/profiles/slurm"


def snakemake(folder, *arguments):
    command = [sys.executable, "-m", "snakemake", "--directory", folder, *arguments]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_a_dry_run_plans_every_chain_and_writes_no_result(tmp_path):
    (tmp_path / "many.yaml").write_text("data: {simulation: {animals: 30}}")
    status, text = snakemake(tmp_path, "-n", "--configfile", tmp_path / "many.yaml")
    assert status == 0 and re.search(r"^chain +120$", text, re.M)
    assert not (tmp_path / "results").exists()


def test_snakemake_names_a_mistaken_setting_without_a_traceback(tmp_path):
    status, text = snakemake(tmp_path, "-n", "--config", "sampler={chians: 2}")
    assert status == 2 and "sampler.chains" in text and "Traceback" not in text


def test_the_demos_short_chains_never_apply_to_other_data(tmp_path):
    demo, config = choose_settings([DEMO], {}), tmp_path / "mine.yaml"
    config.write_text("data: {subjects: [010]}")
    assert choose_settings([], {}) == demo
    assert choose_settings([], {"seed": 3}).sampler == demo.sampler
    assert choose_settings([], {"data": {"table": "mine.csv"}}).sampler != demo.sampler
    assert choose_settings([], {"data": {"table": "mine.csv"}}, {}).sampler.first_sweeps == 8000
    assert choose_settings([config], {}).sampler != demo.sampler
    assert choose_settings([config], {}).data.subjects == ("010",)


def test_the_scheduler_sleeps_while_a_job_runs(tmp_path):
    (tmp_path / "Snakefile").write_text(
        f"include: {str(CHECKOUT / 'Snakefile')!r}\n"
        "rule timers:\n"
        "    run:\n"
        "        import threading, time\n"
        "        time.sleep(0.3)\n"
        "        print('timers:', sum(type(t) is threading.Timer for t in threading.enumerate()))\n"
    )
    own = ["--snakefile", tmp_path / "Snakefile", "--force-use-threads", "-c1", "timers"]
    assert "timers: 0" in snakemake(tmp_path, *own)[1]
    assert "timers: 1" in snakemake(tmp_path, *own, "--max-jobs-per-timespan=5/1s")[1]


def test_snakemake_alone_needs_no_profile_and_notices_a_changed_setting(lab):
    target, alone = "results/fits/007/trials.csv", ["--cores=1", "--workflow-profile=none"]
    lab.configure(sampler={"chains": 1})
    status, text = snakemake(lab.folder, target, *alone, "--configfile", lab.config)
    assert status == 0 and "rule fit:" in text, text
    shutil.rmtree(lab.folder / ".snakemake")
    status, text = snakemake(lab.folder, target, "-c1", "--configfile", lab.config, "-C", "seed=1")
    assert status == 0 and "007: NOT converged" in text, text
    assert ioihsmm.load(lab.folder / "results/fits/007").settings["seed"] == 1


@pytest.mark.parametrize(
    ("extra", "variable"),
    [
        (["-e", "slurm", "--jobs", "9"], None),
        (["--profile", SLURM], None),
        ([f"--profile={SLURM}/"], None),
        ([], SLURM),
    ],
)
def test_a_cluster_is_not_capped_at_this_machines_cores(lab, monkeypatch, extra, variable):
    assert _parse(lab.out, None, [])[1].cores == usable_cores(None)
    if variable:
        monkeypatch.setenv("SNAKEMAKE_PROFILE", variable)
    arguments = _parse(lab.out, None, extra)[1]
    assert (arguments.executor, arguments.cores) == ("slurm", None)
    assert not arguments.groups  # Snakemake would delete a whole group's results for one failure


def test_the_launcher_lifts_only_the_default_limit_on_the_rate_of_jobs(lab):
    assert _parse(lab.out, 1, [])[1].max_jobs_per_timespan is None
    assert _parse(lab.out, 1, ["--max-jobs-per-timespan=5/1s"])[1].max_jobs_per_timespan


def test_a_cluster_that_cannot_report_is_refused_or_else_warned_of(lab, monkeypatch, caplog):
    def program(name, body):
        (lab.folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (lab.folder / name).chmod(0o755)

    def watch(command):
        slurm.watch_reports(
            SimpleNamespace(status_command=command, init_seconds_before_status_checks=40)
        )

    monkeypatch.setenv("PATH", str(lab.folder))
    program("sacct", "echo accounting storage is disabled >&2; exit 1")
    program("squeue", "true")
    program("scontrol", "echo MinJobAge = 60 sec")
    with pytest.raises(InputError, match=r"storage is disabled\nAdd `--slurm-status-command"):
        watch("sacct")
    with pytest.raises(InputError, match="MinJobAge"):
        watch("squeue")

    program("scontrol", "echo MinJobAge = 300 sec")
    threads = []
    monkeypatch.setattr(threading.Thread, "start", lambda thread: threads.append(thread))
    watch("squeue")
    program("squeue", "echo no controller >&2; exit 1")
    monkeypatch.setattr(slurm, "time", Mock(sleep=Mock(side_effect=[None, SystemExit])))
    with pytest.raises(SystemExit):
        threads[0].run()
    assert "waiting for the cluster" in caplog.text and "no controller" in caplog.text


def test_a_glob_is_found_from_a_folder_whose_name_has_brackets(lab, monkeypatch):
    (folder := lab.folder / "exp [2024]").mkdir()
    shutil.copy(lab.table, folder)
    monkeypatch.chdir(folder)
    anchored = _anchored(choose_settings([], {"data": {"table": "*.csv"}}))
    assert input_files(anchored.data) == [folder / lab.table.name]


def test_a_mistaken_argument_for_snakemake_is_named(lab):
    with pytest.raises(InputError, match="--dryish"):
        launch(lab.out, lab.config, {}, extra=["--dryish"])
    assert "No rule to produce fitz" in lab.run("fitz", status=1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data": {"table": "lost.csv"}}, "lost.csv"),
        ({"data": {"columns": {"choice": "answer"}}}, "answer"),
        ({"figures": {"subject": "008"}}, "figures.subject"),
        ({"figures": {"session": "day3"}}, "no session day3"),
        ({"analysis": {"groups": {"by": ["sex"]}}}, "analysis.groups.table"),
        ({"neural": {"signals": "lost.csv"}}, "lost.csv"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(lab, changes, message):
    lab.configure(**changes)
    with pytest.raises(InputError, match=message):
        launch(lab.out, lab.config, {})
    assert not lab.out.exists()


def test_mice_come_from_a_database_and_a_wrong_password_is_a_mistake(lab, monkeypatch):
    lab.config.unlink()
    with stand_in(lab.folder) as alyx:
        days = [(f"2020-01-0{i}T10:00:00", TRAINING, native_trials(40, i)) for i in (1, 2)]
        alyx.database.add_mouse("KS014", days)
        lab.configure(data={"source": "ibl", "subjects": ["KS014"], "ibl": alyx.settings})
        with monkeypatch.context() as wrong:
            wrong.setenv("ALYX_PWD", "not the password")
            text = lab.run(status=2)
        assert "not the password" not in text and "Traceback" not in text
        lab.run("--until", "cohort")
        asked = len(alyx.requests)
        lab.run("--until", "cohort", "--forcerun", "cohort")
        assert len(alyx.requests) == asked
    mouse = Roster.read(lab.out / "cohort" / "animals.json").fitted["KS014"]
    assert (mouse.sessions, mouse.trials) == (2, 80)


def test_without_ibls_client_a_download_is_refused_with_the_way_round(lab, monkeypatch):
    monkeypatch.setitem(sys.modules, "one", None)  # as on an Intel Mac
    lab.config.unlink()
    lab.configure(data={"source": "ibl", "ibl": {"folder": "rig"}})
    (lab.folder / "rig").mkdir()
    with pytest.raises(InputError, match="on another machine"):
        lab.make("cohort")


def test_a_folder_of_alf_files_is_read_again_when_it_gains_a_session(lab):
    def record(day):
        (folder := lab.folder / f"rig/KS014/2020-01-0{day}/001/alf").mkdir(parents=True)
        for name, column in native_trials(40, day).drop(columns="intervals_0").items():
            np.save(folder / f"_ibl_trials.{name}.npy", column.to_numpy())

    lab.config.unlink()
    lab.configure(data={"source": "ibl", "ibl": {"folder": "rig"}})
    record(1)
    lab.make("cohort")
    assert lab.study().roster.fitted["KS014"].sessions == 1
    assert lab.study().is_current("download")
    record(2)
    assert not lab.study().is_current("download")
