"""Writes the tutorial's two tables beside this file. Both are simulated.

Mutants take three times as many sessions as controls to pass through the same strategies. No mouse
is trained for more than 14 sessions.
"""

from pathlib import Path

import pandas as pd

from ioihsmm.model.cohort import simulate_mouse
from ioihsmm.settings.load import load_settings

SESSIONS = {"control": 8, "mutant": 24}
GENOTYPES = {f"sim_{n:02}": "control" if n <= 6 else "mutant" for n in range(1, 13)}


def trials_of(subject: str) -> pd.DataFrame:
    size = {"sessions": SESSIONS[GENOTYPES[subject]], "trials": 300, "non_learners": 0}
    trials = simulate_mouse(subject, load_settings({"data": {"simulation": size}})).animal.trials
    trials = trials[trials["session"].astype(int) <= 14].assign(subject=subject)
    trials["choice"] = trials["choice"].map({-1: "left", 1: "right"})
    return trials[["subject", "session", "stimulus", "choice"]]


if __name__ == "__main__":
    folder = Path(__file__).parent
    pd.concat(map(trials_of, GENOTYPES)).to_csv(
        folder / "trials.csv.gz", index=False, compression={"method": "gzip", "mtime": 0}
    )
    pd.Series(GENOTYPES, name="genotype").rename_axis("subject").to_csv(folder / "subjects.csv")
