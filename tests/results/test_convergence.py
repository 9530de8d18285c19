"""The verdict, and running until it holds."""

import json

import numpy as np
import pytest

from ioihsmm.model.cohort import simulate_mouse
from ioihsmm.posterior.diagnostics import diagnose
from ioihsmm.posterior.findings import reached
from ioihsmm.posterior.sampling import sample, start_chain, stopping_lengths
from ioihsmm.sampler.samples import OCCUPANCY, QUANTITIES, Samples
from ioihsmm.settings.load import load_settings
from ioihsmm.settings.sampler import SamplerSettings
from ioihsmm.store.checkpoints import SavedChains

NOISE = np.random.default_rng(0).normal(size=(4, 2000))
APART = NOISE + np.array([[0], [0], [0], [2]])
SLOW = np.tile(np.sin(np.arange(2000) * 2 * np.pi / 200), (4, 1))
TINY = load_settings({"data": {"simulation": {"sessions": 3, "trials": 60}}})
ANIMAL = simulate_mouse("sim", TINY).animal


def failed(chains=4, **traces):
    traces = {name: traces.get(name, NOISE)[:chains] for name in QUANTITIES}
    verdict = diagnose(Samples(traces, [[]] * chains, 2000, 0, 1.0, {}), SamplerSettings())
    json.dumps(verdict, allow_nan=False)
    assert verdict["converged"] == (not verdict["failed"])
    return verdict["failed"]


@pytest.mark.parametrize("name", QUANTITIES)
def test_chains_that_disagree_fail_on_occupancy_and_likelihood(name):
    assert failed(**{name: APART}) == [name] * (name in (*OCCUPANCY, "log_likelihood"))


def test_only_occupancy_needs_an_effective_sample_size():
    assert failed(largest_state=SLOW, log_likelihood=SLOW) == ["largest_state"]


def test_a_constant_passes_only_if_all_chains_share_it():
    own = np.tile([[1.0], [1.0], [1.0], [2.0]], 2000)
    assert failed(states_over_20pct=0 * own, states_over_10pct=own) == ["states_over_10pct"]


def test_chains_that_stand_still_apart_have_no_rhat():
    traces = dict.fromkeys(QUANTITIES, np.tile([[1.0], [1.0], [1.0], [2.0]], 300))
    verdict = diagnose(Samples(traces, [[]] * 4, 300, 0, 1.0, {}), SamplerSettings())
    assert verdict["quantities"]["largest_state"]["rhat"] is None


def test_one_chain_never_passes():
    assert failed(chains=1)


def sampled(folder=None, **sampler):
    settings = load_settings(TINY, {"sampler": {"first_sweeps": 40, "chains": 2} | sampler})
    if folder:
        for chain in range(2):
            start_chain(ANIMAL, settings, chain, SavedChains(folder))
    samples = sample(ANIMAL, settings, checkpoints=folder and SavedChains(folder))
    return samples, reached(ANIMAL, samples, settings)


def test_chains_stop_at_the_first_length_that_passes(tmp_path):
    samples, converged = sampled()
    assert converged and samples.sweeps > 40
    lengths = stopping_lengths(SamplerSettings(first_sweeps=40, max_sweeps=samples.sweeps))
    assert not sampled(max_sweeps=[*lengths][-2])[1]
    np.testing.assert_equal(sampled(tmp_path)[0].traces, samples.traces)


def test_the_budget_and_a_fixed_length_are_kept_to():
    samples, converged = sampled(max_sweeps=100, min_ess=1e6)
    assert samples.sweeps == 100 and not converged
    assert sampled(sweeps=130, max_rhat=9, min_ess=1)[0].sweeps == 130
