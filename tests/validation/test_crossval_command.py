import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import ioihsmm
from ioihsmm.cli import app
from ioihsmm.errors import InputError
from ioihsmm.store.folder import locked
from ioihsmm.support.files import read_table
from ioihsmm.validation.models import MODELS

SUBJECTS = ["$x^$", "=1+1"]
SEARCH = "glm_hmm: {states: 2, starts: 1}"


@pytest.fixture
def crossval(tmp_path):
    """Runs the command on two small animals, into a folder of `tmp_path`."""
    rng = np.random.default_rng(0)
    stimulus = rng.choice([-1, -0.25, 0.25, 1], 240)
    choice = np.where(3 * stimulus > rng.logistic(size=240), "right", "left")
    choice[:3] = ""
    columns = {"subject": np.repeat(SUBJECTS, 120), "session": np.repeat([1, 2, 1, 2], 60)}
    table, config = tmp_path / "trials.csv", tmp_path / "config.yaml"
    pd.DataFrame({**columns, "stimulus": stimulus, "choice": choice}).to_csv(table, index=False)

    def run(out, options="folds: 2", *flags):
        crossval = f"chains: 1, sweeps: 20, {SEARCH}, {options}"
        config.write_text(f"validation: {{crossval: {{{crossval}}}}}")
        arguments = [table, "--out", tmp_path / out, "--config", config, "--seed", 3, "--cores", 1]
        return CliRunner().invoke(
            app, ["crossval", *map(str, arguments), *flags], catch_exceptions=False
        )

    return run


def test_every_response_is_scored_by_every_model(crossval, tmp_path):
    assert "Mean of 2 animals" in crossval("out").stdout
    scores = read_table(tmp_path / "out" / "scores.csv")
    trials = scores.groupby(["subject", "model"])["trials"].sum().unstack()
    assert set(trials) == set(MODELS)
    assert trials.eq(pd.Series([117, 120], SUBJECTS), axis=0).all(axis=None)
    assert json.loads((tmp_path / "out" / "provenance.json").read_text())["seed"] == 3
    assert (tmp_path / "out" / "crossval.png").read_bytes().startswith(b"\x89PNG")

    crossval("out", "folds: 3")
    assert set(read_table(tmp_path / "out" / "scores.csv")["fold"]) == {0, 1, 2}


def test_an_interrupted_run_goes_on_to_the_same_scores(crossval, tmp_path, monkeypatch):
    crossval("unbroken")
    real, calls = MODELS["ioihsmm"], []

    def predicting(animal, *rest):
        calls.append(animal.subject)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return real.held_out(animal, *rest)

    monkeypatch.setitem(MODELS, "ioihsmm", replace(real, held_out=predicting))
    assert crossval("out").exit_code == 130
    assert not (tmp_path / "out" / "scores.csv").exists()
    assert crossval("out").exit_code == 0
    assert len(calls) == 5  # four folds, one of them twice
    resumed, unbroken = (
        (tmp_path / out / "scores.csv").read_bytes() for out in ("out", "unbroken")
    )
    assert resumed == unbroken


@pytest.mark.parametrize("name", ["scores.csv", "provenance.json"])
def test_files_of_others_are_not_overwritten(crossval, tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match=f"overwrite .*{name}"):
        crossval(".")
    assert (tmp_path / name).read_text() == "{}"


def test_two_runs_do_not_share_a_folder(crossval, tmp_path):
    with locked(tmp_path / "out"), pytest.raises(InputError, match="Another run"):
        crossval("out")


def test_too_few_trials_are_refused_before_any_work(crossval, tmp_path):
    with pytest.raises(InputError, match="at least two folds"):
        crossval("out", "block_trials: 500")
    assert not (tmp_path / "out").exists()


def test_python_gives_the_commands_tables_for_chosen_models_and_variants(crossval, tmp_path):
    options = "folds: 2, variants: {'007': {regressors: {use: bias}}}"
    assert "from ioihsmm" in crossval("out", options, "--models", "ioihsmm, glm_hmm").stdout
    found = ioihsmm.crossvalidate(
        tmp_path / "trials.csv", tmp_path / "config.yaml", models=["ioihsmm", "glm_hmm"], seed=3
    )
    for name in ("scores", "differences"):
        saved = read_table(tmp_path / "out" / f"{name}.csv")
        pd.testing.assert_frame_equal(getattr(found, name), saved)
    assert [label.get_text() for label in found.plot().axes[0].get_yticklabels()] == [
        "GLM-HMM",
        "007",
    ]


def test_a_faulty_choice_of_models_is_refused_before_any_work(crossval, tmp_path):
    with pytest.raises(InputError, match=r"variant 'v'.*'pupil'"):
        crossval("out", "variants: {v: {regressors: {use: [pupil]}}}")
    with pytest.raises(InputError, match=r"expected .*'glm_hmm'.*found 'glmhmm'"):
        crossval("out", "folds: 2", "--models", "glmhmm")
    assert not (tmp_path / "out").exists()


def test_scores_without_their_folds_stand_until_the_settings_change(
    crossval, tmp_path, monkeypatch
):
    """As in a folder of version 0.1.0."""
    printed = crossval("out", "folds: 2", "--models", "ioihsmm").stdout
    shutil.rmtree(tmp_path / "out" / ".ioihsmm")
    monkeypatch.setitem(MODELS, "ioihsmm", replace(MODELS["ioihsmm"], held_out=None))
    assert crossval("out", "folds: 2", "--models", "ioihsmm").stdout == printed
    with pytest.raises(TypeError, match="not callable"):
        crossval("out", "folds: 3", "--models", "ioihsmm")
