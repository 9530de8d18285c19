"""Every example of the manual runs, on a small simulated cohort."""

import shutil
import warnings

import numpy as np
import pandas as pd
import pytest

from docs.manual import PAGES, ROOT, blocks, follow
from ioihsmm import ConvergenceWarning, InputError
from ioihsmm.model.cohort import simulate_cohort
from ioihsmm.settings.load import load_settings

TEXTS = {page: (ROOT / page).read_text(encoding="utf-8") for page in PAGES}
WITH_EXAMPLES = [page for page in PAGES if blocks(TEXTS[page]) and page != "docs/tutorial.md"]
COHORT = {"animals": 6, "sessions": 12, "trials": 120, "reaction_times": True, "drug": {"every": 2}}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """A folder with the files that examples may take for granted."""
    folder, rng = tmp_path_factory.mktemp("inputs"), np.random.default_rng(0)
    mice = simulate_cohort(load_settings({"data": {"simulation": COHORT}}))
    trials = pd.concat(mouse.trials.assign(subject=mouse.subject) for mouse in mice)
    trials = trials[trials["session"].astype(int) <= 6]
    keys = ["subject", "session", "trial"]
    trials = trials[[*keys, "stimulus", "choice", "reward", "drug", "reaction_time"]]
    trials["choice"] = trials["choice"].map({-1: "left", 1: "right"})
    trials.to_csv(folder / "trials.csv", index=False)
    signals = trials[keys].assign(signal=rng.normal(size=len(trials)))
    signals.to_csv(folder / "signals.csv", index=False)
    subjects = {
        "subject": [mouse.subject for mouse in mice],
        "genotype": ["control"] * 3 + ["mutant"] * 3,
        "sex": ["female", "male"] * 3,
        "age": [11, 14, 12, 16, 13, 10],
    }
    pd.DataFrame(subjects).to_csv(folder / "subjects.csv", index=False)
    shutil.copytree(ROOT / "config", folder / "config")
    return folder


@pytest.fixture(autouse=True)
def own_folder(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "reader"))


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_the_examples_run(page):
    if "python" not in dict(blocks(TEXTS[page])):  # a command works through every animal
        for path in ("trials.csv", "signals.csv", "subjects.csv"):
            pd.read_csv(path).query("subject <= 'sim_02'").to_csv(path, index=False)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        follow(TEXTS[page])


@pytest.mark.parametrize(
    ("language", "content", "error", "message"),
    [
        ("python", "import ioihsmm\nioihsmm.fitt", AttributeError, "fitt"),
        ("sh", "ioihsmm check absent.csv\ntrue", AssertionError, "Error: .*absent.csv"),
        ("yaml", "sampler: {chain: 2}", InputError, "sampler.chain"),
        ("", "ioihsmm check trials.csv", AssertionError, "say what this block is"),
    ],
)
def test_a_broken_example_is_noticed(language, content, error, message):
    with pytest.raises(error, match=message):
        follow(f"Text.\n\n```{language}\n{content}\n```\n")
