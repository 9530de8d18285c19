import errno
import shutil

import pytest
from results.made import table

import ioihsmm
from ioihsmm.store import fitting
from ioihsmm.store.folder import locked
from ioihsmm.store.kinds import KINDS
from ioihsmm.support.files import folder_name

pytestmark = [
    pytest.mark.usefixtures("no_figures"),
    pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning"),
]
TABLE = table([60, 60])


def fit(out, frame=TABLE, config=None, **changes):
    options = {"chains": 2, "sweeps": 40, "cores": 1, "progress": False} | changes
    return ioihsmm.fit(frame, config, out=out, **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def sampled(monkeypatch):
    """The sweeps that were done already, each time that sampling began."""
    starts, sample = [], fitting.sample

    def spy(*args, **kwargs):
        reports = []
        samples = sample(*args, **kwargs | {"progress": lambda done, _: reports.append(done)})
        starts.append(reports[0])
        return samples

    monkeypatch.setattr(fitting, "sample", spy)
    return starts


def test_a_finished_fit_is_used_again_only_for_the_same_trials_and_settings(tmp_path, sampled):
    fit(tmp_path)
    first = contents(tmp_path / "m")
    fit(tmp_path, config={"figures": {"session": 2}})
    assert len(sampled) == 1
    assert contents(tmp_path / "m")["trials.csv"] == first["trials.csv"]
    assert ioihsmm.load(tmp_path / "m").settings["figures"]["session"] == "2"

    fit(tmp_path, seed=1)
    fit(tmp_path, TABLE[:-1], seed=1)
    fit(tmp_path, TABLE[:-1], {"regressors": {"history_decay": 1}}, seed=1)
    assert sampled == [0, 0, 0, 0]
    assert sorted(path.name for path in tmp_path.glob("[!.]*/[!.]*")) == sorted(KINDS["fit"].files)
    assert not list(tmp_path.rglob(".partial-*"))


def test_a_full_disk_keeps_the_old_fit_and_the_new_draws(tmp_path, monkeypatch, sampled):
    def fail(posterior, folder):
        raise OSError(errno.ENOSPC, "No space left on device")

    fit(tmp_path)
    (tmp_path / "m" / "notes.txt").write_text("mine")
    before = contents(tmp_path / "m")
    with monkeypatch.context() as patch:
        patch.setattr("ioihsmm.store.description.write_description", fail)
        with pytest.raises(OSError, match="No space"):
            fit(tmp_path, seed=1)
    assert contents(tmp_path / "m") == before

    resumed = fit(tmp_path, seed=1)
    assert sampled == [0, 0, 80]
    assert resumed.trials.equals(fit(None, seed=1).trials)
    assert (tmp_path / "m" / "notes.txt").read_text() == "mine"


def test_dying_while_files_are_replaced_never_mixes_two_fits(tmp_path, monkeypatch):
    def move_two(source, target, move=shutil.move):
        if len(contents(target.parent)) == 2:
            raise KeyboardInterrupt
        move(source, target)

    fit(tmp_path)
    before = contents(tmp_path / "m")
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "move", move_two)
        with pytest.raises(KeyboardInterrupt):
            fit(tmp_path, seed=1)
    kept = {name for name, _ in contents(tmp_path / "m").items() & before.items()}
    assert kept <= {"input.parquet"}  # which is the same in both
    with pytest.raises(ioihsmm.InputError, match="incomplete"):
        ioihsmm.load(tmp_path / "m")
    assert fit(tmp_path, seed=1).trials.equals(ioihsmm.load(tmp_path / "m").trials)


def test_a_second_run_is_refused_while_the_first_lasts(tmp_path):
    with locked(tmp_path), pytest.raises(ioihsmm.InputError, match="Another run"):
        fit(tmp_path)
    assert fit(tmp_path).subject == "m"


def test_a_users_own_file_is_not_overwritten(tmp_path, sampled):
    (tmp_path / "m").mkdir()
    TABLE.to_csv(path := tmp_path / "m" / "trials.csv", index=False)
    before = path.read_bytes()
    with pytest.raises(ioihsmm.InputError, match=r"would overwrite .*trials\.csv"):
        fit(tmp_path, path)
    with pytest.raises(ioihsmm.InputError, match="Expected a folder"):
        fit(path)
    assert path.read_bytes() == before
    assert sampled == []


@pytest.mark.parametrize("name", ["day1.csv", "training.csv"])
def test_a_fit_beside_an_animals_tables_hides_none_of_them(tmp_path, name):
    (tmp_path / "m").mkdir()
    TABLE[:60].to_csv(tmp_path / "m" / name, index=False)
    fit(tmp_path, tmp_path).save(tmp_path / "m")
    TABLE[60:].to_csv(tmp_path / "m" / "day2.csv", index=False)
    assert len(fit(tmp_path, tmp_path).trials) == len(TABLE)


def test_saving_does_not_overwrite_another_animal(tmp_path, small_fit):
    fit(None).save(tmp_path)
    with pytest.raises(ioihsmm.InputError, match="overwrite that of m"):
        ioihsmm.Fit(small_fit).save(tmp_path)
    assert ioihsmm.load(tmp_path).subject == "m"


@pytest.mark.parametrize("name", ["../x", "=1+1", "Müller 1", "007"])
def test_a_name_stays_text(tmp_path, name):
    fit(tmp_path / "out", TABLE.assign(subject=name))
    (written,) = tmp_path.rglob("trials.csv")
    assert written.parent == tmp_path / "out" / folder_name(name)
    assert ioihsmm.load(written.parent).subject == name
    assert not written.read_text("utf-8").splitlines()[1].startswith("=")
