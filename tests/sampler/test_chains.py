"""A seed fixes the chains, however they are batched, spread over cores or interrupted."""

from dataclasses import astuple

import numpy as np
import pytest

from ioihsmm.model.cohort import simulate_mouse
from ioihsmm.sampler import chain
from ioihsmm.sampler.ensemble import Ensemble
from ioihsmm.sampler.starts import dispersed_start
from ioihsmm.settings.load import load_settings
from ioihsmm.store.archive import Archive
from ioihsmm.store.checkpoints import SavedChains
from ioihsmm.store.fitting import Fitting

SETTINGS = load_settings(
    {"data": {"simulation": {"sessions": 4, "trials": 100}}, "model": {"infer_drift": True}}
)
ANIMAL = simulate_mouse("sim", SETTINGS).animal


@pytest.fixture(autouse=True)
def thin_early(monkeypatch):
    monkeypatch.setattr(chain, "MOST_TRACED", 50)
    monkeypatch.setattr(chain, "MOST_DRAWS", 32)


def run(lengths, numbers=(0, 1, 2, 3), cores=1, folder=None, settings=SETTINGS):
    """The traces and draws, with the chains taken up again at each of these lengths."""
    for sweeps in lengths:
        ensemble = Ensemble(ANIMAL, settings, numbers, checkpoints=folder and SavedChains(folder))
        ensemble.run_to(sweeps, cores)
    samples = ensemble.samples()
    return samples.traces, [astuple(draw) for draw in samples.pooled], samples.acceptance


def test_neither_cores_nor_checkpoints_change_a_bit(tmp_path):
    np.testing.assert_equal(run([1, 37, 101, 150], cores=2, folder=tmp_path), run([150]))


def test_a_chain_does_not_depend_on_the_others():
    alone, among = (run([40], numbers)[0]["log_likelihood"] for numbers in ([2], [0, 1, 2]))
    assert np.array_equal(alone[0], among[2]) and not np.array_equal(among[1], among[2])


def test_what_is_kept_is_bounded_and_follows_the_warm_up():
    traces, draws, _ = run([400], [0])
    assert traces["alpha"].shape == (1, 400 // 8 - 100 // 8)
    assert len(draws) == 400 // 16 - 100 // 16


@pytest.mark.parametrize(
    ("animal", "change", "resumed"),
    [
        (ANIMAL, {"figures": {"pdf": True}}, True),
        (ANIMAL, {"sampler": {"chains": 2, "max_rhat": 1.01, "sweeps": 50}}, True),
        (ANIMAL, {"seed": 5}, False),
        (ANIMAL, {"model": {"drift_variance": 0.05}}, False),
        (simulate_mouse("sim", load_settings(SETTINGS, {"seed": 9})).animal, {}, False),
    ],
    ids=["figures", "sampler", "seed", "model", "data"],
)
def test_only_its_own_checkpoint_is_used(tmp_path, animal, change, resumed):
    place = tmp_path / "sim", Archive(tmp_path)
    run([20], [0], folder=Fitting(ANIMAL, SETTINGS, *place).chains.folder)
    chains = Fitting(animal, load_settings(SETTINGS, change), *place).chains
    assert bool(chains.load(0, 20, 20)) == resumed


@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_a_damaged_checkpoint_is_made_again(tmp_path, kept):
    run([20], [0], folder=tmp_path)
    (path,) = tmp_path.glob("*.npz")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    np.testing.assert_equal(run([30], [0], folder=tmp_path), run([30], [0]))


def test_the_starts_are_dispersed():
    rng, starts = np.random.default_rng(0), np.arange(0, 5001, 500)
    draws = [
        dispersed_start(number, starts, ANIMAL.regressors, SETTINGS.model, rng)
        for number in range(3)
    ]
    one, by_session, many = ((len(set(draw.labels)), len(draw.labels)) for draw in draws)
    assert one == (1, 10) and by_session == (10, 10) and many > (12, 40)
