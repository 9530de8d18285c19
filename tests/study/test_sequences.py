"""Random sequences of edits, runs, kills and damage, each against a study that is run afresh."""

import json
import os
import random
import shutil
from contextlib import chdir, contextmanager, suppress

import pytest

from ioihsmm.data.sources import input_files
from ioihsmm.settings.load import read_config
from ioihsmm.store.kept import clear_kept
from ioihsmm.store.kinds import fingerprint
from ioihsmm.study.study import JOBS

pytestmark = pytest.mark.filterwarnings("ignore::ioihsmm.InputWarning")
SEEDS = range(int(os.environ.get("IOIHSMM_TEST_SEQUENCES", 4)))
CHANGES = [
    [{"seed": value} for value in (0, 1)],
    [{"sampler": {"max_sweeps": value}} for value in (20, 30)],
    [{"analysis": {"easy_strength": value}} for value in (0.2, 0.5)],
    [{"analysis": {"conditions": value}} for value in ([], ["drug"])],
    [{"figures": {"session": value}} for value in ("day1", "day2")],
    [{"diagnostics": {"max_disagreement": value}} for value in (0.01, 0.9)],
    [{"validation": {"crossval": {"folds": value}}} for value in (2, 3)],
    [{"workflow": {"analyses": value}} for value in ([], ["crossval"], ["neural"])],
]
TARGETS = ["report", "report", "population", "fit", "describe", "crossval", "export"]


class Killed(BaseException):
    pass


@contextmanager
def killed_after(operations):
    """As by kill -9: after so many changes to the disk none happens, not even to tidy up."""
    left = iter(range(operations))

    def fatal(real):
        def operation(*arguments, **options):
            if next(left, None) is None:
                raise Killed
            return real(*arguments, **options)

        return operation

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for name in ("replace", "rename", "unlink", "rmdir"):
            patch.setattr(os, name, fatal(getattr(os, name)))
        yield


def comparable(path):
    """A part's record says when it was made. A fit's is what `load` goes by."""
    if path.name != "provenance.json":
        return path.read_bytes()
    return json.loads(path.read_bytes())["settings"] if path.parent.parent.name == "fits" else None


def shown(lab):
    """Each file that a user would take for a result."""
    paths = (path.relative_to(lab.out) for path in lab.out.rglob("*") if path.is_file())
    visible = (p for p in paths if p.parts[0] != "work" and "/." not in f"/{p}")
    return {path for path in visible if not path.suffix.startswith(".changed")}


def current_files(study):
    """The files of each job that passes as current. No job is trusted before the cohort's is."""
    if not study.is_current("cohort"):
        return {}
    jobs = ((kind, name) for kind in ("cohort", *JOBS) for name in study.names(kind))
    results = {job: study.result(*job) for job in jobs if study.is_current(*job)}
    return {
        job: {result.folder.relative_to(study.paths.root) / name for name in result.files}
        for job, result in results.items()
    }


class User:
    """Works on a study whose results lie in a subfolder of that of its tables."""

    def __init__(self, lab, seed, fresh_labs):
        self.lab, self.random, self.own, self.edited = lab, random.Random(seed), {}, set()
        self.fresh_labs = fresh_labs
        lab.table.unlink()
        for number, name in enumerate(("alpha", "m2")):
            self.add_animal(name, number, "a")
        lab.configure(
            data={"table": "."},
            sampler={"first_sweeps": 20, "max_sweeps": 20},
            validation={"crossval": {"models": ["ioihsmm", "static_glm"]}},
            neural={"filter_draws": 2},
            workflow={"analyses": ["crossval"]},
        )

    @property
    def tables(self):
        return sorted(path for path in self.own if path.parent == self.lab.folder)

    def write(self, path, content):
        path.write_bytes(content)
        self.own[path] = content

    def add_animal(self, name, seed, note):
        table = self.lab.trials(name, seed)[::3]
        table = table.assign(drug=table["trial"] % 2, note=note)
        self.write(self.lab.folder / f"{name}.csv", table.to_csv(index=False).encode())

    def edit_table(self):
        if len(self.tables) > 1 and self.random.random() < 0.3:
            (path := self.random.choice(self.tables)).unlink()
            del self.own[path]
        else:
            self.add_animal(*map(self.random.choice, (["alpha", "m2", "m3"], [0, 1], "ab")))

    def edit_setting(self):
        self.lab.configure(**self.random.choice(self.random.choice(CHANGES)))

    def add_file(self):
        if folders := sorted({(self.lab.out / p).parent for p in shown(self.lab) if p.parent.name}):
            self.write(self.random.choice(folders) / "notes.md", b"mine")

    def damage(self):
        files = sorted(p for p in self.lab.out.rglob("*") if p.is_file() and p not in self.own)
        files = [path for path in files if ".changed" not in path.name]
        for path in self.random.sample(files, min(len(files), 3)):
            whole = path.read_bytes()
            if whole in self.edited:
                continue
            at = self.random.randrange(len(whole) + 1)
            path.write_bytes(
                self.random.choice([b"", whole[:at], whole[:at] + b"\xff" + whole[at + 1 :]])
            )
            if path.parent.name != ".ioihsmm" and self.random.random() < 0.3:
                path.unlink()

    def annotate_result(self):
        tables = sorted(self.lab.out / p for p in shown(self.lab) if p.suffix == ".csv")
        if tables := [p for p in tables if p not in self.own and p.read_bytes() not in self.edited]:
            path = self.random.choice(tables)
            path.write_bytes(content := path.read_bytes() + b"mine %f" % self.random.random())
            self.edited.add(content)

    def clear(self):
        clear_kept(self.lab.out, self.random.random() < 0.3)

    def kill(self):
        self.random.choice([self.edit_table, self.edit_setting])()  # so that there is work
        with killed_after(self.random.randrange(self.random.choice([40, 150]))):
            self.lab.make()

    def run(self, target=None):
        """Afterwards the target is current, and so is all else that looks like a result."""
        self.lab.make(target := target or self.random.choice(TARGETS))
        study = self.lab.study()
        assert all(study.is_current(target, name) for name in study.names(target))
        current = {path for paths in current_files(study).values() for path in paths}
        mine = {path.relative_to(self.lab.out) for path in self.own.keys() - self.tables}
        assert shown(self.lab) - mine <= current

    def check(self):
        """What passes as current is what a fresh run gives. Nothing of mine is lost or hidden."""
        study = self.lab.study()
        assert sorted(path.absolute() for path in input_files(study.settings.data)) == self.tables
        assert all(path.read_bytes() == content for path, content in self.own.items())
        tables = (path for path in self.lab.out.rglob("*.csv*") if path.is_file())
        assert self.edited <= {path.read_bytes() for path in tables}
        if not (current := current_files(study)):
            return
        fresh = self.fresh_lab()
        with chdir(fresh.folder):
            fresh.make(*dict.fromkeys(kind for kind, _ in current))
            expected = current_files(fresh.study())
        for job, paths in current.items():
            assert paths == expected[job]
            for path in paths:
                assert comparable(self.lab.out / path) == comparable(fresh.out / path), path

    def fresh_lab(self):
        """A study that has known no other tables or settings. All sequences share it."""
        asked = repr([read_config(self.lab.config), [self.own[path] for path in self.tables]])
        fresh = type(self.lab)(self.fresh_labs / fingerprint(asked))
        if not fresh.folder.exists():
            fresh.folder.mkdir()
            for path in (self.lab.config, *self.tables):
                shutil.copy(path, fresh.folder)
        return fresh


@pytest.fixture(scope="module")
def fresh_labs(tmp_path_factory):
    return tmp_path_factory.mktemp("fresh")


@pytest.mark.parametrize("seed", SEEDS)
def test_what_is_shown_is_what_a_fresh_run_gives(lab, seed, fresh_labs, blank_figures, monkeypatch):
    monkeypatch.setattr("time.thread_time", lambda: 0.0)  # a fit records its seconds
    user = User(lab, seed, fresh_labs)
    first = user.fresh_lab()
    with chdir(first.folder):
        first.make()
    shutil.copytree(first.out, lab.out)

    actions = [user.edit_table, user.edit_setting, user.damage, user.kill, user.run] * 2
    actions += [user.add_file, user.annotate_result, user.clear]
    user.random.shuffle(actions)
    for action in actions:
        print(action.__name__)
        action()
        user.check()
    user.run("report")
    user.check()
