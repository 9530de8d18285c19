import json
import shutil
from dataclasses import asdict
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import ioihsmm
from ioihsmm.settings.load import sections
from ioihsmm.store.fit_files import load_posterior, write_posterior
from ioihsmm.store.kinds import KINDS
from ioihsmm.support.files import read_table

STORED = sorted((Path(__file__).parent / "stored").glob("format_*"))
"""A fit of simulated data in each format that was ever released. Add to them; never change one."""


@pytest.fixture(scope="module")
def saved(small_fit, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    write_posterior(small_fit, folder)
    return folder


@pytest.fixture
def copy(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "fit")


def test_loading_gives_back_every_draw(small_fit, saved):
    loaded = load_posterior(saved)
    assert {path.name for path in saved.iterdir()} == set(KINDS["fit"].files)
    assert loaded.diagnostics == small_fit.diagnostics
    assert loaded.settings.model_dump() == small_fit.settings.model_dump()
    assert loaded.animal.simulated
    pd.testing.assert_frame_equal(loaded.animal.trials, small_fit.animal.trials)
    for name in ("state", "probabilities", "expected", "weights"):
        np.testing.assert_equal(getattr(loaded, name), getattr(small_fit, name))
    for before, after in zip(small_fit.samples.pooled, loaded.samples.pooled, strict=True):
        np.testing.assert_equal(asdict(after), asdict(before))


def test_arviz_finds_the_same_rhat_in_the_file(small_fit, saved):
    arviz = pytest.importorskip("arviz_stats.base").array_stats
    with xr.open_datatree(saved / "posterior.nc") as tree:
        traces = tree["posterior"].to_dataset().load()
    assert {"largest_state", "log_likelihood", "segments", "alpha", "gamma"} <= set(traces)
    assert traces["log_likelihood"].dims == ("chain", "draw")
    stated = small_fit.diagnostics["quantities"]["log_likelihood"]["rhat"]
    assert arviz.rhat(traces["log_likelihood"].to_numpy()) == pytest.approx(stated)


def test_the_arrays_are_labelled_by_regressor_and_session(small_fit, saved):
    animal = small_fit.animal
    with xr.open_datatree(saved / "posterior.nc") as tree:
        draws, constant = (
            tree["draws"].to_dataset().load(),
            tree["constant_data"].to_dataset().load(),
        )
    assert draws["weights"]["regressor"].values.tolist() == list(animal.regressors)
    assert draws["active"]["session"].values.tolist() == animal.sessions
    assert (constant["x"].sel(regressor="bias") == 1).all()
    sessions = constant["session"].values[constant["session_index"]]
    assert sessions.tolist() == animal.trials["session"].tolist()


def test_the_record_spells_out_every_setting(saved):
    recorded = json.loads((saved / "provenance.json").read_text())["settings"]
    for path, section in sections():
        assert reduce(dict.get, path, recorded).keys() == section.model_fields.keys()


def test_a_changed_verdict_is_damage_but_other_line_ends_are_not(copy):
    path = copy / "diagnostics.json"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert not ioihsmm.load(copy).converged
    path.write_text(json.dumps(json.loads(path.read_text()) | {"converged": True}))
    with pytest.raises(ioihsmm.InputError, match=r"diagnostics\.json is not as it was saved"):
        ioihsmm.load(copy)


def test_there_is_a_stored_fit_in_the_format_that_is_written(saved):
    version = json.loads((saved / "provenance.json").read_text())["format_version"]
    assert f"format_{version}" in [folder.name for folder in STORED]


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)
def test_a_stored_fit_opens_with_the_tables_that_it_was_saved_with(folder):
    fit = ioihsmm.load(folder)
    for path in folder.glob("*.csv"):
        then, now = read_table(path), getattr(fit, path.stem)
        digits = {"atol": 2e-4} if path.stem == "weights" else {}  # it is rounded to four
        pd.testing.assert_frame_equal(now[list(then)], then, check_dtype=False, **digits)
    assert "sim_01 (simulated)" in repr(fit)
    assert fit.plot_overview().axes


def edit_record(folder, change):
    path = folder / "provenance.json"
    record = json.loads(path.read_text())
    change(record)
    path.write_text(json.dumps(record))


def test_a_newer_format_is_refused(copy):
    edit_record(copy, lambda record: record.update(format_version=record["format_version"] + 1))
    with pytest.raises(ioihsmm.InputError, match="Upgrade ioihsmm"):
        ioihsmm.load(copy)


def test_settings_that_came_or_went_since_do_not_matter(copy):
    edit_record(copy, lambda record: record["settings"].update(sampler={"chains": 2, "gone": 1}))
    assert ioihsmm.load(copy).settings["sampler"]["chains"] == 2


def test_retired_settings_of_analyses_are_dropped_but_an_unknown_model_is_refused(copy):
    def retire(record):
        settings = record["settings"]
        settings["data"]["gone"] = settings["analysis"]["groups"]["gone"] = 1
        settings["workflow"]["analyses"] = ["gone"]
        settings["validation"]["recovery"] |= {"cases": ["gone"], "sweeps": 77}

    edit_record(copy, retire)
    assert ioihsmm.load(copy).settings["validation"]["recovery"]["sweeps"] == 77
    edit_record(copy, lambda record: record["settings"]["model"].update(preset="gone"))
    with pytest.raises(ioihsmm.InputError, match="cannot use settings saved by"):
        ioihsmm.load(copy)


@pytest.mark.parametrize(
    "name", ["posterior.nc", "input.parquet", "diagnostics.json", "provenance.json"]
)
def test_a_file_that_was_cut_short_is_reported(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:500])
    with pytest.raises(ioihsmm.InputError, match="incomplete or damaged"):
        ioihsmm.load(copy)


def test_another_animals_input_is_noticed(copy):
    shutil.copy(STORED[0] / "input.parquet", copy)
    edit_record(copy, lambda record: record.pop("checksums"))  # which format 1 lacks
    with pytest.raises(ioihsmm.InputError, match="not all from the same fit"):
        ioihsmm.load(copy)


def test_the_folder_above_a_fit_points_to_the_fit(copy):
    with pytest.raises(ioihsmm.InputError, match=r"such as .*fit\.$"):
        ioihsmm.load(copy.parent)
