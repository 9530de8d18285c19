"""How well the population's analyses find what was planted: in measures, and in simulated mice."""

import argparse

import numpy as np
import pandas as pd

from ioihsmm.analysis.groups import group_effects, group_tests
from ioihsmm.analysis.population import analyse_animal, population_tables
from ioihsmm.model.cohort import simulate_mouse
from ioihsmm.model.draw import Draw
from ioihsmm.model.simulate import Simulated
from ioihsmm.posterior.matching import match_labels, matched_posterior
from ioihsmm.posterior.partitions import first_appearance
from ioihsmm.posterior.posterior import Posterior
from ioihsmm.results.fitting import fit_animal
from ioihsmm.sampler.samples import Samples
from ioihsmm.settings.load import load_settings
from ioihsmm.support.streams import stream

SHUFFLES = 199
PER_GROUP = 12
MUTANT = np.repeat([False, True], PER_GROUP)
LAB = np.repeat([0, 1, 0, 1], [9, 3, 3, 9])
LAST_SESSION = {"censored times": 14, "unequal training": np.where(MUTANT, 30, 10)}
STUDIES = ("skewed measure", "unequal laboratories", *LAST_SESSION)


def study(kind: str, planted: bool, rng: np.random.Generator) -> pd.DataFrame:
    """One measure of 24 animals. What is planted is 1.5 SD, or twice the time to a stage."""
    shift, columns = planted * MUTANT, {"measure": "states", "censored": False, "stratum": 0}
    if kind == "skewed measure":
        columns["value"] = rng.exponential(size=len(shift)) + 1.5 * shift
    elif kind == "unequal laboratories":
        columns |= {"value": rng.normal(3 * LAB + 1.5 * shift), "stratum": LAB}
    else:
        time, last = np.ceil(rng.gamma(4, 9 / 4 * (1 + shift))), LAST_SESSION[kind]
        columns |= {"value": np.minimum(time, last), "censored": time > last}
        columns["measure"] = "sessions_to_stage_3"
    return pd.DataFrame(columns | {"subject": range(len(shift)), "group": MUTANT})


def error_rates(repeats: int) -> None:
    """Rejections at 5%, and how often the interval of no difference holds 0."""
    rows = {}
    for kind in STUDIES:
        rng = stream(0, kind)
        null, planted = (
            pd.concat(study(kind, planted, rng).assign(grouping=i) for i in range(n))
            for planted, n in ((False, repeats), (True, repeats // 4))
        )
        effects = group_effects(null[null["grouping"] < repeats // 4])
        rows[kind] = {
            "rejects without": (group_tests(null, SHUFFLES, 0)["p"] <= 0.05).mean(),
            "rejects with": (group_tests(planted, SHUFFLES, 0)["p"] <= 0.05).mean(),
            "covers 0": effects.eval("ci_low <= 0 <= ci_high").mean(),
        }
    print(pd.DataFrame(rows).T.round(3))


def true_posterior(mouse: Simulated, fit: Posterior) -> Posterior:
    """All the mass on the states and weights that made the choices."""
    bounds = np.union1d(np.flatnonzero(np.diff(mouse.state)) + 1, mouse.animal.session_starts)
    labels, unused = mouse.state[bounds[:-1]] - 1, np.zeros(0)
    draw = Draw(bounds, labels, mouse.weights, unused, unused, 0, 0, unused)
    samples, state = Samples({}, [[draw]], 0, 0, 0, {}), first_appearance(mouse.state) + 1
    matches = match_labels([draw], draw)
    return matched_posterior(
        mouse.animal, fit.settings, samples, state, fit.p_right, matches, {"converged": True}
    )


def cohorts(sessions: list[int], sweeps: int, splits: int) -> None:
    """Fit mice of which half learn more slowly, and compare the findings with the truth."""
    found, true = [], []
    for number, slow in enumerate(MUTANT):
        simulation = {"sessions": sessions[int(slow)], "trials": 600}
        settings = load_settings(
            {"data": {"simulation": simulation}, "sampler": {"chains": 2, "sweeps": sweeps}}
        )
        mouse = simulate_mouse(f"sim_{number + 1:02}", settings)
        fit = fit_animal(mouse.animal, settings, progress=False)
        found.append(analyse_animal(fit, settings))
        true.append(analyse_animal(true_posterior(mouse, fit), settings))
    columns = {"subject": [animal.subject for animal in found], "group": MUTANT, "stratum": 0}
    members = pd.DataFrame(columns).assign(grouping="pace")
    fitted, truth = (population_tables(each, settings, members) for each in (found, true))
    print(f"Converged: {fitted['subjects']['converged'].sum()} of {len(found)}")
    tests = fitted["group_tests"].set_index("measure")[["p", "p_holm"]]
    print(tests.assign(p_from_truth=truth["group_tests"]["p"].to_numpy()).round(4))

    estimate, actual = (
        t["measures"].query("measure.str.contains('stage')") for t in (fitted, truth)
    )
    covered = actual["value"].between(estimate["value_low"], estimate["value_high"])
    close = (estimate["value"] - actual["value"]).abs() <= 1
    print(f"Starts of stages, of {len(close)}: {close.sum()} within 1, {covered.sum()} in interval")
    print("Same final stage:", (fitted["subjects"] == truth["subjects"])["final_stage"].sum())
    print(fitted["arrival_counts"].assign(true=truth["arrival_counts"]["animals"]))

    rng = stream(0, "splits")
    shuffled = [members.assign(grouping=i, group=rng.permutation(MUTANT)) for i in range(splits)]
    tests = group_tests(pd.concat(shuffled).merge(fitted["measures"]), 999, 0)
    any_measure = tests.groupby("grouping")["p_holm"].min() <= 0.05
    print(f"Random groups: {(tests['p'].dropna() <= 0.05).mean():.3f} of the tests reject;")
    print(f"after correction, any test of {any_measure.mean():.3f} of the {splits} splits")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["tests", "cohorts"])
    parser.add_argument("--repeats", type=int, default=1000, help="studies without a difference")
    parser.add_argument("--sessions", type=int, nargs=2, default=[6, 18], help="each group's mean")
    parser.add_argument("--sweeps", type=int, default=800)
    parser.add_argument("--splits", type=int, default=300, help="of the mice into random groups")
    arguments = parser.parse_args()
    if arguments.part == "tests":
        error_rates(arguments.repeats)
    else:
        cohorts(arguments.sessions, arguments.sweeps, arguments.splits)
