"""Runs docs/tutorial.md, and checks what its text says of the results."""

import re
from pathlib import Path

import pytest

from ioihsmm.analysis.neural import read_signals
from ioihsmm.analysis.subjects import read_subjects
from ioihsmm.settings.load import load_settings

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TUTORIAL.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning", "error::ioihsmm.InputWarning")
def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks("python"):
        exec(block, names)
    assert {path.stem for path in tmp_path.glob("*.png")} == {"overview", "groups", "signals"}

    tables, fit, result = names["tables"], names["fit"], names["result"]
    stage_3 = "measure == 'sessions_to_stage_3'"
    test, effect = (tables[f"group_{kind}"].query(stage_3).iloc[0] for kind in ("tests", "effects"))
    assert test["p_holm"] < 0.05 and test["censored"] == 1
    assert (effect["group"], round(effect["difference"])) == ("mutant", 4)
    assert tables["subjects"].query("final_stage < 3")["subject"].tolist() == ["sim_12"]

    assert result.tests.query("q <= 0.05")["signal"].tolist() == ["engagement"]
    commonest = result.effects.query("signal == 'engagement'").nlargest(1, "sessions")
    assert commonest["difference"].item() == pytest.approx(1, abs=0.25)
    assert len(names["joined"]) == 2000

    # The last step takes minutes, so only its input is checked.
    Path("study.yaml").write_text(*blocks("yaml"))
    settings, subjects = load_settings("study.yaml"), list(names["fits"])
    groups = settings.analysis.groups
    assert len(read_subjects(groups.table, groups, subjects)) == 12
    recording = read_signals(settings.neural.signals, settings, subjects).of(fit.posterior.animal)
    assert recording.signals["drift"] == pytest.approx(names["signals"]["drift"].to_numpy())
