"""A whole study that version 0.1.0 wrote opens, and goes on without sampling."""

import json

import pytest

import ioihsmm
from ioihsmm.results.fit_names import DESCRIPTION_FILES
from ioihsmm.results.identity import key
from ioihsmm.results.provenance import stored_settings
from ioihsmm.settings import Settings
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

    released.run()
    assert not (out / "work/chains").exists() and not (out / "work/cache/folds").exists()
    for name, then in fits.items():
        saved = json.loads((out / "fits" / name / "diagnostics.json").read_text())
        assert saved["cpu_seconds"] == then.diagnostics["cpu_seconds"] and "findings" in saved
        assert ioihsmm.load(out / "fits" / name).trials.equals(then.trials)
        assert all((out / "fits" / name / file).stat().st_size for file in DESCRIPTION_FILES)
    for name, then in tables.items():
        assert read_table(out / name)[list(then)].round(12).equals(then.round(12))
    assert (out / "figures/figure3.png").stat().st_size
    assert (out / "fits/m1/notes.txt").read_text() == "mine"
    assert not (out / "work/superseded").exists()
    assert "Nothing to be done" in released.run()


def test_the_defaults_that_sampling_depends_on_are_still_the_released_ones(released):
    """Keys leave defaults out. If this fails, raise the revision of what a default has changed."""
    record = json.loads((released.out / "provenance.json").read_text())
    assert key("posterior", stored_settings(record), "") == key("posterior", Settings(), "")
