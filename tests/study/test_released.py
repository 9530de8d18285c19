"""A whole study that a release wrote opens, and goes on without sampling under its own model."""

import json

import pytest

import ioihsmm
from ioihsmm.settings import Settings
from ioihsmm.settings.load import load_settings
from ioihsmm.store.kept import clear_kept
from ioihsmm.store.kinds import KINDS, key
from ioihsmm.store.saved_fit import SavedFit
from ioihsmm.support.files import read_table

pytestmark = pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning")


def test_rerunning_it_samples_nothing_and_adds_what_is_new(released):
    out = released.out
    fits = {name: ioihsmm.load(out / "fits" / name) for name in ("m1", "m2")}
    tables = {
        name: read_table(out / name) for name in ("crossval/scores.csv", "recovery/scores.csv")
    }
    (out / "fits/m1/notes.txt").write_text("mine")
    assert ioihsmm.Population(out / "fits").tables["subjects"]["subject"].tolist() == ["m1", "m2"]

    chains = released.stamps("work/**/*.np[yz]")
    released.configure(**released.as_then)
    released.make()
    assert released.stamps("work/**/*.np[yz]") == chains
    for name, then in fits.items():
        saved = json.loads((out / "fits" / name / "diagnostics.json").read_text())
        assert saved["cpu_seconds"] == then.diagnostics["cpu_seconds"] and "findings" in saved
        assert ioihsmm.load(out / "fits" / name).trials.equals(then.trials)
        assert all((out / "fits" / name / file).stat().st_size for file in KINDS["describe"].files)
    for name, then in tables.items():
        assert read_table(out / name)[list(then)].round(12).equals(then.round(12))
    assert (out / "figures/figure3.png").stat().st_size
    assert (out / "fits/m1/notes.txt").read_text() == "mine"
    assert not (out / "work/superseded").exists()
    assert not list(out.rglob("*.changed")) and not released.make()


def test_what_is_no_longer_written_is_retired(released):
    out = released.out
    released.configure(**released.as_then)
    chains = released.stamps("work/chains/*/*/*").keys()
    record = json.loads((out / "population/provenance.json").read_text())
    record["tables"].append("gone")
    converged = record | {"tables": ["subjects"], "figures": ["converged/figure3"]}
    retired = {
        "population/gone.csv": "",
        "population_converged/subjects.csv": "",
        "population_converged/provenance.json": json.dumps(converged),
        "figures/converged/figure3.png": "",
        "neural/animals/m1/states_filtered.csv": "",
    }
    for name, text in (retired | {"population/provenance.json": json.dumps(record)}).items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_text(text)
    (out / "population/mine.csv").write_text("mine")
    released.make("cohort")
    folders = ["population_converged", "figures/converged", "cohort/ledger", "cohort/settings"]
    assert not [name for name in (*retired, *folders) if (out / name).exists()]
    assert [path.name for path in (out / "population").iterdir()] == ["mine.csv"]

    clear_kept(out, everything=False)  # the fits wait in the archive, and are still wanted
    released.make("fit")
    assert not released.stamps("work/chains/*/*/*").keys() - chains


def test_validation_that_was_cut_short_is_sampled_again(released):
    path = released.out / "crossval/scores.csv"
    whole = read_table(path)
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    released.configure(**released.as_then)
    released.make("crossval")
    assert len(read_table(path)) == len(whole)


def test_its_fits_keep_their_model_and_never_pass_for_the_default(released):
    folder = released.out / "fits" / "m1"
    fit, saved = ioihsmm.load(folder), SavedFit.at(folder)
    assert (fit.settings["model"]["preset"], fit.settings["model"]["wander"]) == (
        released.preset,
        False,
    )
    assert not fit.settings["validation"]["crossval"]["hide_from_history"]
    assert fit.posterior.settings.model.name != Settings().model.name
    assert len(fit.weights) == len(fit.trials) and fit.sessions["p_switch"].between(0, 1).all()

    trials, then = saved.record["input_hash"], load_settings(released.config, released.as_then)
    assert saved.answers(trials, then)
    assert not saved.could_answer(trials, load_settings(then, {"model": {"wander": True}}))
    for kind in ("posterior", "score", "recover_case", "power"):
        assert key(kind, saved.settings, "") == key(kind, then, "") != key(kind, Settings(), "")
