import re
import shutil
import subprocess
import sys
import tarfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from ioihsmm.plots.style import new_figure
from ioihsmm.settings.load import load_settings, read_config
from ioihsmm.store.description import Description
from ioihsmm.store.provenance import FIRST_DEFAULTS
from ioihsmm.study import steps
from ioihsmm.study.study import Study


def trials(subject, seed):
    """Three sessions of an animal that starts to follow the stimulus halfway."""
    rng = np.random.default_rng(seed)
    stimulus = rng.choice([-1, -0.25, 0, 0.25, 1], 240)
    right = np.where(np.arange(240) < 120, 2, 4 * stimulus) > rng.logistic(size=240)
    return pd.DataFrame(
        {
            "subject": subject,
            "session": np.repeat(["day1", "day2", "day10"], 80),
            "trial": np.tile(np.arange(1, 81), 3),
            "stimulus": stimulus,
            "choice": np.where(right, "right", "left"),
        }
    )


class Lab:
    """A user's folder, with a table, a configuration and the results of `ioihsmm run`."""

    ODD = "../<b>$(touch x) {y}'"
    trials = staticmethod(trials)
    cores = 1  # each further one is a worker that imports the libraries again

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "my results"
        self.table, self.config = folder / "my trials.csv", folder / "config.yaml"

    def configure(self, **changes):
        settings = load_settings(self.config if self.config.exists() else None, changes)
        self.config.write_text(yaml.safe_dump(settings.model_dump(mode="json", exclude_unset=True)))

    def read(self):
        return pd.read_csv(self.table, dtype={"subject": str})

    def write(self, *frames):
        pd.concat(frames).to_csv(self.table, index=False)

    def command(self, *extra):
        options = ["--config", self.config.name, "--out", self.out.name, "--cores", str(self.cores)]
        return [sys.executable, "-m", "ioihsmm.cli", "run", *options, "--", *extra]

    def run(self, *extra, status=0):
        done = subprocess.run(self.command(*extra), cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def jobs(self, *extra):
        """How often each rule runs. `said` keeps what the command printed."""
        self.said = self.run(*extra)
        log = self.said if "--dry-run" in extra else (self.out / "logs/snakemake.log").read_text()
        return Counter(re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):$", log, re.M))

    def study(self):
        """As a step gets it. The working directory must be `folder`."""
        return Study(load_settings(self.config, {"workflow": {"results": self.out.name}}))

    def make(self, *targets):
        """Run the jobs that Snakemake would for these kinds, in this process, and count them."""
        study, ran, done = self.study(), Counter(), set()

        def visit(kind, name=""):
            if (kind, name) not in done and not planned.is_current(kind, name):
                for job in planned.needs(kind, name):
                    visit(*job)
                study.again().run(kind, name)
                ran[kind] += 1
            done.add((kind, name))

        with study.locked():
            for kind in ["download"] * (study.settings.data.source == "ibl") + ["cohort"]:
                planned = study.again()
                visit(kind)
            planned = study.again()
            for kind in targets or ["report"]:
                for name in planned.names(kind):
                    visit(kind, name)
        return ran

    def stamps(self, pattern):
        return {path: path.stat().st_mtime_ns for path in self.out.glob(pattern)}


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """Nothing has run yet. Its folder is the working directory."""
    monkeypatch.chdir(tmp_path)
    return _new_lab(tmp_path)


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """Every rule has run: on 007, on an odd name, and on an animal that never responds."""
    lab = _new_lab(tmp_path_factory.mktemp("a lab"))
    lab.write(lab.read(), trials(Lab.ODD, 1), trials("idle", 2).assign(choice=None))
    (lab.folder / "groups.csv").write_text(f"subject,sex,lab\n007,f,A\n{Lab.ODD},m,A\nidle,m,A\n")
    signals = lab.read().query("subject == '007'")[["subject", "session", "trial"]]
    signals.assign(rate=np.sin(np.arange(240))).to_csv(lab.folder / "signals.csv", index=False)
    lab.configure(
        analysis={"groups": {"table": "groups.csv", "permutations": 99}},
        neural={"signals": "signals.csv", "filter_draws": 2},
        validation={
            "recovery": {"replay": True},
            "sensitivity": {"standard": ["paper"]},
            "planning": {"sessions": 2, "trials": 40, "sizes": [2], "replicates": 1, "sweeps": 20},
        },
        workflow={"analyses": ["crossval", "recovery", "ablations", "planning", "sensitivity"]},
    )
    lab.cores = 2
    lab.first_jobs = lab.jobs()
    return lab


@pytest.fixture
def moved(finished, tmp_path, monkeypatch, blank_figures):
    """A copy of `finished` in another place, to change. It is the working directory."""
    monkeypatch.chdir(shutil.copytree(finished.folder, tmp_path / "moved"))
    return Lab(tmp_path / "moved")


@pytest.fixture
def blank_figures(monkeypatch):
    """Drawing is most of a tiny study's work. With this, jobs in this process draw nothing."""

    def blank(*arguments):
        return new_figure(0.1, 0.1, constrained=False), "A caption."

    def population(tables, settings):
        return [(name, *blank()) for name in ("figure3", "curves")]

    for name in ("overview", "session", "learning_curve", "by_condition", "diagnostics"):
        monkeypatch.setattr(Description, name, blank)
    for name in filter(lambda name: name.startswith("plot_"), dir(steps)):
        monkeypatch.setattr(steps, name, blank)
    monkeypatch.setattr(steps, "population_figures", population)


@pytest.fixture(params=["0.1.0", "4550306"])
def released(request, tmp_path, monkeypatch, blank_figures):
    """A study of two simulated animals as a release left it, but with its pictures emptied.

    The first is under `paper`, and the second under `flexible`. `as_then` asks for that model.
    """
    stored = Path(__file__).with_name("stored") / f"study_{request.param}.tar.xz"
    with tarfile.open(stored) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    lab = Lab(tmp_path)
    (tmp_path / "results").rename(lab.out)
    lab.preset = "paper" if request.param == "0.1.0" else "flexible"
    lab.as_then = {
        "model": {"preset": lab.preset, "wander": False},
        "regressors": {"use": ["right", "left", "history", "bias"]},
        "validation": FIRST_DEFAULTS["validation"],
    }
    return lab


def _new_lab(folder):
    lab = Lab(folder)
    lab.write(trials("007", 0))
    lab.configure(**read_config(Path(__file__).with_name("tiny.yaml")))
    lab.configure(data={"table": lab.table.name})
    return lab
