"""A verdict per finding: independent draws pass, and each disagreement fails its own finding."""

import json

import numpy as np
import pytest
from results.made import posterior, runs, table

from ioihsmm.posterior.findings import completed, findings_under, judge, reached
from ioihsmm.posterior.verdict import verdict
from ioihsmm.settings.load import load_settings
from ioihsmm.settings.sampler import FINDINGS, SamplerSettings

TABLE = table([100] * 3)
FLAT, GOOD, BIASED = (0, 0, 0, 0), (3, -3, 0, 0), (0, 0, 0, 1)
LATE, EARLY = runs((0, 200), (1, 100)), runs((0, 100), (1, 200))
SPLIT = runs((0, 50), (2, 50), (0, 100), (1, 100))
SLIVER = runs((0, 50), (2, 2), (0, 148), (1, 100))


def chain(seed, labels=LATE, first=FLAT, draws=60):
    noise = np.random.default_rng(seed).normal(0, 0.1, (draws, 2, 4))
    return [(labels, {0: first + a, 1: GOOD + b, 2: first + a}) for a, b in noise]


def fit(last, **config):
    return posterior(TABLE, [chain(0), chain(1), chain(2), last], **config)


def failed(findings):
    return [name for name, each in findings.items() if not each["converged"]]


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        (chain(3), []),
        (chain(3, first=BIASED), ["learning_curve"]),
        (chain(3, EARLY), ["learning_curve", "stages"]),
        (chain(3, SPLIT), ["states_in_use"]),
    ],
)
def test_a_chain_that_disagrees_fails_the_findings_that_it_changes(last, expected):
    fitted = fit(last)
    diagnostics = fitted.diagnostics
    json.dumps(diagnostics, allow_nan=False)
    assert tuple(diagnostics["findings"]) == FINDINGS
    assert failed(diagnostics["findings"]) == expected
    assert diagnostics["converged"]
    assert ("findings" in diagnostics["advice"]) == bool(expected)
    for name in FINDINGS:
        assert verdict(diagnostics, name).startswith("NOT") == (name in expected)
        settings = load_settings({"sampler": {"findings": name}})
        assert reached(fitted.animal, fitted.samples, settings) == (name not in expected)
    assert reached(fitted.animal, fitted.samples, fitted.settings) == (not expected)


def test_findings_converge_without_the_states():
    fitted = fit(chain(3), converged=False, sampler={"findings": ["learning_curve", "stages"]})
    assert failed(fitted.diagnostics["findings"]) == ["states"]
    assert reached(fitted.animal, fitted.samples, fitted.settings)
    assert not reached(fitted.animal, fitted.samples, load_settings())
    assert "Add states to sampler.findings" in fitted.diagnostics["advice"]["convergence"]


def test_a_stage_that_is_never_reached_has_converged():
    never = [chain(seed, np.zeros(300, int)) for seed in range(2)]
    stages = posterior(TABLE, never).diagnostics["findings"]["stages"]
    assert stages == {"converged": True, "rhat": 1.0, "ess_bulk": 120.0}


def test_one_chain_passes_no_finding():
    assert failed(posterior(TABLE, [chain(0)]).diagnostics["findings"]) == list(FINDINGS)


def test_independent_draws_pass_and_one_shifted_quantity_of_many_fails():
    rng = np.random.default_rng(0)
    for _ in range(5):  # 40 sessions, and the fewest draws that chains of 8,000 sweeps keep
        quantities = rng.normal(size=(4 * 150, 80))
        assert judge("learning_curve", quantities, 4, SamplerSettings())["converged"]
    quantities[:150, 7] += 1.5
    assert not judge("learning_curve", quantities, 4, SamplerSettings())["converged"]


def test_a_rare_excursion_to_another_stage_passes_and_a_long_one_fails():
    onset = np.full((1000, 1), 6)
    onset[100:120] = 5
    assert judge("stages", onset, 4, SamplerSettings())["converged"]
    onset[100:200] = 5
    assert not judge("stages", onset, 4, SamplerSettings())["converged"]


def test_diagnostics_without_findings_get_them_from_the_draws():
    fitted = fit(chain(3, EARLY))
    old = {k: v for k, v in fitted.diagnostics.items() if k not in ("findings", "mean_states")}
    assert completed(fitted.animal, fitted.samples, fitted.settings, old) == fitted.diagnostics


def test_other_thresholds_change_the_verdict_on_request_only():
    config = {"analysis": {"type_2_performance": 0.98, "type_3_performance": 0.99}}
    fitted = fit(chain(3, EARLY), **config)
    assert not fitted.diagnostics["findings"]["stages"]["converged"]
    assert findings_under(fitted, fitted.settings)["stages"]["converged"]


def test_the_number_of_states_is_a_mean_that_leaves_slivers_out():
    assert fit(chain(3, SPLIT)).diagnostics["mean_states"] == 2.25
    assert fit(chain(3, SLIVER)).diagnostics["mean_states"] == 2


@pytest.mark.parametrize(
    ("preset", "converged", "advised"),
    [("paper", False, True), ("paper", True, False), ("flexible", False, False)],
)
def test_a_failed_paper_fit_says_to_try_flexible(preset, converged, advised):
    advice = fit(
        chain(3),
        converged=converged,
        model={"preset": preset},
        regressors={"use": ["right", "left", "history", "bias"]},
    ).diagnostics["advice"]
    assert ("--preset flexible" in advice.get("preset", "")) == advised
