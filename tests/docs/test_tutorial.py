"""The tutorial runs on its own tables, and finds what its text says."""

import shutil
from pathlib import Path

import pytest

from docs import quick
from docs.manual import ROOT, blocks, follow

TEXT = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")


@pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning", "error::ioihsmm.InputWarning")
def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "docs" / "example", tmp_path / "reader"))
    monkeypatch.setitem(quick.QUICK["sampler"], "sweeps", 200)
    monkeypatch.setattr("ioihsmm.analysis.twins.SWEEPS", 20)  # the text says nothing of twins
    names, printed = follow(TEXT)

    assert set(dict(blocks(TEXT))["text"].splitlines()) <= set(printed.splitlines())
    shown = {path.name for path in ROOT.glob("docs/images/tutorial_*.png")}
    assert {f"tutorial_{path}" for path in Path().glob("*.png")} == shown

    fit = names["fit"]
    performance = fit.curves["performance"].to_numpy()
    assert max(performance[:3]) < 0.6 < performance[3] < 0.9 < min(performance[7:])
    assert fit.sessions["p_switch"][3] > 0.95

    tables = names["population"].tables
    effect = tables["group_effects"].iloc[0]
    assert (effect["group"], effect["difference"]) == ("mutant", pytest.approx(6, abs=0.75))
    assert tables["group_tests"]["p"].item() < 0.01
    assert tables["subjects"].query("not learned")["subject"].min() > "sim_06"
