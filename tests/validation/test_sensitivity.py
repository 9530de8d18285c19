from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ioihsmm.errors import InputError
from ioihsmm.plots.sensitivity import plot_sensitivity
from ioihsmm.posterior.usage import Usage
from ioihsmm.settings.load import load_settings
from ioihsmm.settings.validation import SensitivitySettings
from ioihsmm.settings.variants import prior_settings
from ioihsmm.validation.sensitivity import (
    Findings,
    compare_findings,
    compare_group_tests,
    findings_table,
)


@pytest.fixture(scope="module")
def own(small_fit):
    return Findings.of(small_fit, small_fit.settings)


def compared(own, **changes):
    rows = compare_findings(own, replace(own, **changes), SensitivitySettings())
    return findings_table({"other": rows}).set_index("finding")


def test_the_priors_are_the_other_preset_two_drifts_and_the_users():
    sensitivity = {"priors": {"few": {"model": {"labels": 3}}}, "max_sweeps": 9000}
    model = {"preset": "flexible", "drift_variance": 0.08}
    priors = prior_settings(
        load_settings({"model": model, "validation": {"sensitivity": sensitivity}})
    )
    found = {n: (s.model.concentration_rate, s.model.drift_variance) for n, s in priors.items()}
    assert found == {
        "paper": (40, 0.08), "less_drift": (2, 0.02), "more_drift": (2, 0.32), "few": (2, 0.08),
    }  # fmt: skip
    assert priors["few"].model.labels == 3
    assert {each.sampler.max_sweeps for each in priors.values()} == {9000}
    with pytest.raises(InputError, match=r"priors\.p sets regressors\.use"):
        load_settings(
            {"validation": {"sensitivity": {"priors": {"p": {"regressors": {"use": "bias"}}}}}}
        )


def test_findings_are_the_posteriors(own, small_fit):
    usage = Usage(small_fit.animal, small_fit.samples.pooled, small_fit.settings)
    assert own.curve["bias in session 2"] == pytest.approx(usage.curves["bias"][:, 1].mean())
    assert own.in_use["last third"] == pytest.approx(usage.in_use[..., 6:].sum(1).mean())
    first = int(own.onsets[3]) - 1
    assert np.mean(usage.stage[:, first - 1] == 3) < 0.5 <= np.mean(usage.stage[:, first] == 3)


def test_only_the_finding_that_moves_fails(own):
    assert compared(own)["holds"].all()
    curve = own.curve - 0.06 * (own.curve.index == "bias in session 3")
    moved = {
        "learning_curve": {"curve": curve},
        "stage_2_onset": {"onsets": own.onsets | {2: own.onsets[2] + 2}},
        "states_in_use": {"in_use": own.in_use + np.array([0.1, 0.6, 0])},
        "partition": {"state": np.ones_like(own.state)},
    }
    for finding, change in moved.items():
        assert compared(own, **change).query("not holds").index.tolist() == [finding]
    row = compared(own, curve=curve).loc["learning_curve"]
    assert (row["detail"], row["change"]) == ("bias in session 3", pytest.approx(-0.06))
    figure, caption = plot_sensitivity(compared(own, curve=curve).reset_index(), "paper")
    assert len(figure.axes) == 5
    assert "4 of 5 in all" in caption


def test_a_finding_has_its_own_verdict_and_may_be_undefined(own):
    verdicts = {name: {"converged": name != "states"} for name in own.verdicts}
    sure = replace(own, verdicts={name: {"converged": True} for name in verdicts})
    assert compared(sure, verdicts=verdicts).query("not converged").index.tolist() == ["partition"]
    never = compared(replace(own, onsets={2: 2, 3: 5}), onsets={2: 2, 3: own.sessions + 1}).loc[
        "stage_3_onset"
    ]
    assert never["detail"] == "never reached (other)"
    assert np.isnan(never["other"]) and not never["holds"]
    assert compared(replace(own, onsets={}))["holds"].isna().sum() == 2


def test_a_group_test_holds_if_its_conclusion_does():
    def tables(p, difference):
        keys = {"grouping": "sex", "measure": list("abcde")}
        tests = pd.DataFrame({**keys, "p_holm": p, "finding_converged": True})
        effects = pd.DataFrame({**keys, "group": "m", "reference": "f"}).assign(
            difference=difference,
            ci_low=np.subtract(difference, 0.5),
            ci_high=np.add(difference, 0.5),
        )
        return {"group_tests": tests, "group_effects": effects}

    before = tables([0.01, 0.01, 0.01, 0.3, 0.3], [1, 1, 1, 1, 1])
    after = tables([0.04, 0.06, 0.01, 0.9, 0.02], [2, 1, -1, -1, 1])
    rows = compare_group_tests(before, after, 0.05)
    assert [row["holds"] for row in rows] == [True, False, False, True, False]
