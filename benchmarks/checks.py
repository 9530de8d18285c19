"""The share of sessions that the predictive checks flag, with and without a planted misfit.

The first two kinds of animal come from the model. The others come from code that shares nothing
with it: some do what it can describe, and some have a habit that it lacks.
"""

import argparse
import sys

import numpy as np
import pandas as pd
from animals import ROOT
from threadpoolctl import threadpool_limits

from ioihsmm.data.read import read_animals
from ioihsmm.model.cohort import simulate_mouse
from ioihsmm.model.simulate import STANDARD
from ioihsmm.settings.load import load_settings
from ioihsmm.validation.predictive import check_predictions
from ioihsmm.validation.recovery import fit_blind

sys.path.append(str(ROOT / "tests"))
from oracle.learners import planted_learner, smooth_learner
from oracle.responders import CONFIGS, TASKS
from validation.calibration import prior_animal
from validation.misfits import copies_earlier_choices, errs_on_easy_trials

SESSIONS, TRIALS, SWEEPS = 16, 500, 400
SETTINGS = load_settings(
    {"sampler": {"chains": 1}, "data": {"simulation": {"sessions": SESSIONS, "trials": TRIALS}}}
)


def animals(number):
    """One of each kind."""

    def read(table, use=SETTINGS.regressors.use):
        table = table.drop(columns="truth", errors="ignore")
        return read_animals(table, load_settings({"regressors": {"use": use}}))[0]

    def learner(kind):
        return smooth_learner(kind, number, SESSIONS, TRIALS)

    rng = np.random.default_rng(number)
    return {
        "from the prior": prior_animal(f"prior_{number}", [TRIALS] * SESSIONS, SETTINGS).animal,
        "simulated mouse": simulate_mouse(f"sim_{number}", SETTINGS).animal,
        "sways, tires, has odd days": read(learner("all_at_once")),
        "switches": read(planted_learner(True, True, number, SESSIONS, TRIALS)),
        "win-stay, fitted with feedback": read(learner("win_stay")),
        "misfit: win-stay, fitted without": read(learner("win_stay"), STANDARD.use),
        "misfit: copies two trials back": read(copies_earlier_choices(learner("steady"), rng)),
        "misfit: errs on the easiest trials": read(errs_on_easy_trials(learner("steady"), rng)),
    }


def other_tasks(number):
    """Five choices, go/no-go and omissions. The model has no term for omissions in runs."""
    for task, simulate in TASKS.items():
        settings = load_settings(SETTINGS, CONFIGS[task])
        for kind in ("planted", "sway", "sticky" if task == "omitting" else "tires"):
            table = simulate(kind, number, SESSIONS, TRIALS // 2).drop(
                columns="truth", errors="ignore"
            )
            yield f"{task}, {kind}", read_animals(table, settings)[0], settings


def two_sides(number):
    return [(kind, animal, SETTINGS) for kind, animal in animals(number).items()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--animals", type=int, default=10, help="of each kind")
    parser.add_argument("--other-tasks", action="store_true", help="in place of two sides")
    arguments, rows = parser.parse_args(), []
    for number in range(arguments.animals):
        for kind, animal, settings in (other_tasks if arguments.other_tasks else two_sides)(number):
            checks = check_predictions(fit_blind(animal, settings, SWEEPS), settings)
            rows += [(kind, flag) for flag in checks.groupby("session")["flagged"].any()]
    flagged = pd.DataFrame(rows, columns=["kind", "flagged"]).groupby("kind", sort=False)["flagged"]
    print(flagged.agg(sessions="size", flagged="mean").to_string(float_format="%.3f"))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
