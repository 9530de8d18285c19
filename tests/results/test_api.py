import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from results.made import table

import ioihsmm

SHORT = {"chains": 2, "sweeps": 40, "progress": False}
TWO = pd.concat([table([60, 60], subject="a"), table([50], subject="b")])
quiet = pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning")


def test_importing_the_package_loads_no_large_library():
    code = "import sys, ioihsmm; sys.exit(bool({'numpy', 'pandas'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_every_public_name_exists():
    assert all(getattr(ioihsmm, name).__doc__ for name in ioihsmm.__all__)


def test_an_unconverged_fit_warns_and_is_returned():
    with pytest.warns(ioihsmm.ConvergenceWarning, match="b: .* NOT converged"):
        fit = ioihsmm.fit(TWO, subject="b", **SHORT | {"chains": 1})
    assert not fit.converged
    assert len(fit.trials) == 50


@quiet
def test_the_seed_fixes_the_result_whatever_the_cores_and_the_other_animals():
    alone = ioihsmm.fit(TWO[TWO["subject"] == "a"], cores=1, seed=3, **SHORT)
    assert alone.trials.equals(ioihsmm.fit(TWO, {"seed": 3}, subject="a", cores=2, **SHORT).trials)
    other = ioihsmm.fit(TWO, alone.settings, subject="a", seed=4, progress=False)
    assert other.diagnostics["sweeps"] == 40
    assert not alone.trials.equals(other.trials)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "found 2. Choose one, as with subject='a'"),
        ({"subject": "a", "sweeps": 0}, "sampler.sweeps"),
        ({"subject": "a", "cores": 0}, "cores"),
        ({"subject": "a", "cores": "1"}, "cores: expected a whole number, 1 or more, found '1'"),
        ({"subject": "a", "config": {"figures": {"session": 3}}}, "a has no session 3"),
        (
            {"subject": "a", "config": {"figures": {"session": 1, "trials": [70, 80]}}},
            "run from 1 to 60",
        ),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(tmp_path, arguments, message):
    with pytest.raises(ioihsmm.InputError, match=message):
        ioihsmm.fit(TWO, out=tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "call",
    [
        lambda fit: ioihsmm.load(None),
        lambda fit: ioihsmm.fit(TWO, subject="a", out=True),
        lambda fit: ioihsmm.crossvalidate(TWO, out=True),
        lambda fit: ioihsmm.Population(None),
        lambda fit: ioihsmm.Population([3]),
        lambda fit: fit.save(None),
    ],
)
def test_what_is_no_path_is_named(small_fit, call):
    with pytest.raises(ioihsmm.InputError, match="expected the path of a folder, found"):
        call(ioihsmm.Fit(small_fit))


@quiet
def test_a_preset_takes_effect_on_another_fits_settings():
    first = ioihsmm.fit(TWO, {"model": {"labels": 7}}, subject="a", **SHORT)
    again = ioihsmm.fit(TWO, first.settings, preset="paper", progress=False)
    direct = ioihsmm.fit(TWO, {"model": {"labels": 7}}, subject="a", preset="paper", **SHORT)
    assert again.settings == direct.settings and not again.settings["model"]["wander"]
    back = ioihsmm.fit(TWO, again.settings, preset="flexible", progress=False)
    assert back.settings == first.settings


@quiet
@pytest.mark.usefixtures("no_figures")
def test_a_folders_population_passes_over_strays_and_counts_no_animal_twice(tmp_path):
    ioihsmm.fit(TWO, subject="a", out=tmp_path, **SHORT)
    (tmp_path / "plots").mkdir()
    assert ioihsmm.Population(tmp_path).tables["subjects"]["subject"].tolist() == ["a"]
    renamed = pd.concat([table([60, 60]), table([50]).assign(session=3)]).assign(subject="A1")
    ioihsmm.fit(renamed, out=tmp_path, **SHORT)
    with pytest.raises(ioihsmm.InputError, match=r"'A1' and 'a' .* would count twice"):
        ioihsmm.Population(tmp_path)
    (tmp_path / "A1/provenance.json").write_text("")
    with pytest.raises(ioihsmm.InputError, match="A1 is incomplete or damaged"):
        ioihsmm.Population(tmp_path)


@quiet
def test_swapped_sides_are_warned_of():
    with pytest.warns(ioihsmm.InputWarning, match="swapped"):
        ioihsmm.fit(table([200, 200], p_right=lambda stimulus: stimulus < 0), **SHORT)


def test_changing_a_table_does_not_change_the_fit(small_fit):
    fit = ioihsmm.Fit(small_fit)
    trials = fit.trials
    trials.loc[:, "state"] = 0
    fit.diagnostics["advice"].clear()
    assert fit.trials["state"].min() == 1
    assert "convergence" in fit.diagnostics["advice"]


def test_the_neural_analyses_are_reached_from_a_fit(small_fit):
    fit = ioihsmm.Fit(small_fit)
    assert fit.predictors(filtered=False)["state"].tolist() == small_fit.state.tolist()
    noise = np.random.default_rng(0).normal(size=len(small_fit.state))
    signals = fit.trials[["session", "trial"]].assign(cell=noise)
    assert fit.test_signals(signals).tests["signal"].tolist() == ["cell"]
