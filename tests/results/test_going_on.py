"""Saved chains are extended, and earlier fits found again, with no sweep run twice."""

import errno
import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from results.made import table
from typer.testing import CliRunner

import ioihsmm
from ioihsmm.cli import app
from ioihsmm.posterior import summary
from ioihsmm.sampler.chain import Chain
from ioihsmm.store.folder import locked
from ioihsmm.store.kept import clear_kept

pytestmark = [
    pytest.mark.usefixtures("no_figures"),
    pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning"),
]
TABLE = table([60, 60])
NEVER = {"min_ess": 1e6}
AT_ONCE = {"min_ess": 1e-3, "max_rhat": 1e6, "findings": "states"}


@pytest.fixture
def fit(tmp_path, monkeypatch):
    """Fits with two chains into a folder of `tmp_path`. Gives the sweeps that each chain ran."""
    ran, advance = [], Chain.advance
    monkeypatch.setattr(Chain, "advance", lambda self, n: (ran.append(n), advance(self, n)))

    def fit(out="out", seed=0, progress=False, preset=None, **sampler):
        ran.clear()
        config = {"seed": seed, "sampler": {"chains": 2, "first_sweeps": 20} | sampler}
        ioihsmm.fit(TABLE, config, out=tmp_path / out, cores=1, preset=preset, progress=progress)
        return sum(ran) / 2

    return fit


def saved(folder):
    return [(folder / "m" / name).read_bytes() for name in ("trials.csv", "posterior.nc")]


@pytest.mark.parametrize(
    ("first", "then", "added"),
    [
        ({"sweeps": 50}, {"sweeps": 60}, 10),
        ({"max_sweeps": 50, **NEVER}, {"max_sweeps": 80, **NEVER}, 30),
        ({"max_sweeps": 50, **AT_ONCE}, {"max_sweeps": 50, **NEVER}, 30),
        ({"sweeps": 50}, {"max_sweeps": 80, **NEVER}, 30),
        ({"sweeps": 50}, AT_ONCE, 0),
        ({"sweeps": 50}, {"sweeps": 35}, 5),
        ({"sweeps": 50}, {"sweeps": 50, "warmup": 0.5}, 0),
        ({"sweeps": 50}, {"sweeps": 50, "chains": 3}, 25),
        ({"max_sweeps": 50, **AT_ONCE}, {"max_sweeps": 5000, **AT_ONCE}, 0),
    ],
    ids=["sweeps", "budget", "verdict", "adaptive", "earlier", "fewer", "warmup", "chains", "done"],
)
def test_chains_go_on_to_the_bytes_of_one_run(fit, tmp_path, first, then, added):
    fit(**first)
    assert fit(**then) == added
    fit("fresh", **then)
    assert saved(tmp_path / "out") == saved(tmp_path / "fresh")


def test_an_animal_that_converged_at_the_end_of_its_budget_is_not_sampled_again(fit):
    fit(first_sweeps=100, max_sweeps=30, **AT_ONCE)
    assert fit(first_sweeps=100, max_sweeps=5000, **AT_ONCE) == 0


def test_the_chains_stop_for_the_findings_that_are_asked_for_and_go_on_for_more(fit):
    strict = {"max_sweeps": 50, "max_rhat": 1e6, **NEVER}  # the curve's ESS is capped by its draws
    assert fit(findings="learning_curve", **strict) == 20
    assert fit(**strict) == 30


def test_an_earlier_fit_is_found_again_even_without_its_chains(fit, tmp_path):
    fit(sweeps=30)
    first = saved(tmp_path / "out")
    fit(sweeps=30, seed=1)
    shutil.rmtree(tmp_path / "out/.ioihsmm/chains")
    assert fit(sweeps=30) == 0 and saved(tmp_path / "out") == first
    assert fit(sweeps=30, seed=1) == 0
    assert fit(seed=1, **AT_ONCE) == 0  # its draws pass, and cannot be extended


def test_saved_draws_keep_their_estimate_whatever_the_estimator_becomes(fit, tmp_path, monkeypatch):
    fit(sweeps=30)
    first = saved(tmp_path / "out")
    monkeypatch.setattr(summary, "trial_states", lambda draw: np.arange(len(TABLE)) % 9 + 1)
    assert fit(sweeps=30) == 0 and saved(tmp_path / "out") == first


def test_a_truncated_fit_is_made_again_from_its_chains(fit, tmp_path):
    fit(sweeps=30)
    whole = saved(tmp_path / "out")
    (tmp_path / "out/m/posterior.nc").write_bytes(whole[1][:500])
    with pytest.warns(ioihsmm.InputWarning, match=r"posterior\.nc has changed"):
        assert fit(sweeps=30) == 0 and saved(tmp_path / "out") == whole


def test_the_advice_to_try_flexible_comes_at_the_first_failed_verdict(fit, capsys, monkeypatch):
    said_at, advance = [], Chain.advance

    def listen(chain, sweeps):
        said_at.extend([chain.record.sweeps] * capsys.readouterr().err.count("preset flexible"))
        advance(chain, sweeps)

    monkeypatch.setattr(Chain, "advance", listen)
    fit(max_sweeps=50, progress=True, preset="paper", **NEVER)
    assert said_at == [20]


def test_what_is_kept_is_listed_and_cleared(fit, tmp_path):
    def kept(*options):
        arguments = ["kept", str(tmp_path / "out"), *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    fit(sweeps=30, seed=1)
    fit(sweeps=30)
    (mine := tmp_path / "out/.ioihsmm/superseded/m/notes.txt").write_text("mine")
    assert "an earlier fit of m: 30 sweeps" in kept() and "seed: 1" in kept()
    assert "Deleted 2 folders" in kept("--clear")
    assert "earlier" not in kept() and mine.exists()
    assert fit(sweeps=40) == 10
    kept("--clear", "--all")
    assert kept().startswith("Nothing") and ioihsmm.load(tmp_path / "out/m").subject == "m"


@pytest.mark.parametrize("finished_before", [False, True])
def test_clearing_spares_the_chains_of_a_fit_that_was_stopped(
    fit, tmp_path, monkeypatch, finished_before
):
    def stop(*arguments):
        raise KeyboardInterrupt

    if finished_before:  # so that an earlier fit has the same chains, though shorter
        fit(sweeps=20)
        fit(sweeps=20, seed=1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("ioihsmm.store.fitting.summarise", stop)
        fit(sweeps=30)
    clear_kept(tmp_path / "out", everything=False)
    assert fit(sweeps=30) == 0


@pytest.mark.filterwarnings("ignore::ioihsmm.InputWarning")
@pytest.mark.parametrize("name", ["provenance.json", "trials.csv", ".ioihsmm/fit.json"])
def test_a_fit_with_an_emptied_file_is_made_again_without_sampling(fit, tmp_path, name):
    fit(sweeps=30)
    whole = saved(tmp_path / "out")
    (tmp_path / "out/m" / name).write_text("")
    with pytest.warns(ioihsmm.InputWarning, match="made again"):
        assert fit(sweeps=30) == 0
    assert saved(tmp_path / "out") == whole and ioihsmm.load(tmp_path / "out/m").subject == "m"


def test_saving_over_a_fit_keeps_it(tmp_path):
    for seed in (1, 2):
        ioihsmm.fit(TABLE, chains=1, sweeps=20, seed=seed, progress=False).save(tmp_path)
    assert ioihsmm.load(tmp_path / ".ioihsmm/superseded/m").settings["seed"] == 1


def test_a_users_file_with_a_name_that_a_released_fit_lacked_is_not_overwritten(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("stored") / "format_1", tmp_path / "fit")
    (folder / "curves.csv").write_text("mine")
    with pytest.raises(ioihsmm.InputError, match=r"would overwrite .*curves\.csv"):
        ioihsmm.load(folder).save(folder)


def test_the_lock_works_without_flock_and_ends_with_its_process(tmp_path, monkeypatch):
    code = errno.ENOSYS

    def unsupported(*args):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", unsupported)
    program = f"""if True:
        import fcntl, pathlib, sys
        from ioihsmm.store.folder import locked
        def unsupported(*args): raise OSError({code}, "")
        fcntl.flock = unsupported
        with locked(pathlib.Path(sys.argv[1])):
            input("held\\n")
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, tmp_path], **pipes) as holder:
        assert holder.stdout.readline() == b"held\n"
        with pytest.raises(ioihsmm.InputError, match="Another run"), locked(tmp_path):
            pass
        holder.kill()
    for _ in range(2):
        with locked(tmp_path):
            pass
