"""Do the population's analyses find what was planted, and nothing where nothing was?

`cohorts` goes from simulated choices to findings. `measures` tests groups on made-up measures.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from population_mice import given_states, mouse

from ioihsmm.analysis import bias, conditions, disengagement, stages
from ioihsmm.analysis.estimates import CREDIBLE, Estimates, stack
from ioihsmm.analysis.groups import group_effects, group_tests, trait_tests, with_draws
from ioihsmm.analysis.inference import LEVEL, Shuffles
from ioihsmm.analysis.measures import MEASURES, TIMES
from ioihsmm.analysis.population import analyse_animal
from ioihsmm.settings import Settings
from ioihsmm.settings.load import load_settings
from ioihsmm.store.fitting import fit_animal
from ioihsmm.support.streams import stream

SHUFFLES = 999
"""With under 260, no p that is corrected for 13 measures could reach 0.05."""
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


Parts = dict[str, Estimates]


def analysed(mice: int, planted: bool, sweeps: int, settings: Settings) -> tuple[Parts, Parts]:
    """The analyses of the mice's fits, and of their true states and weights."""
    found, true = defaultdict(list), defaultdict(list)
    for number in range(mice):
        truth = mouse(number, planted, settings)
        fit = fit_animal(truth.animal, settings, progress=False) if sweeps else None
        fits = fit or given_states(truth, settings), given_states(truth, settings, draws=0)
        for parts, posterior in zip((found, true), fits, strict=True):
            for name, part in analyse_animal(posterior, settings).parts.items():
                parts[name].append(Estimates(part.rows.assign(subject=number), part.values))
    return tuple({name: stack(each) for name, each in parts.items()} for parts in (found, true))


def across_animals(found: Parts, shuffles: Shuffles, planted: bool) -> Iterator[tuple[str, object]]:
    """The p-values of one cohort, by test."""
    persistence = bias.bias_persistence(found["stage_bias"], Settings().analysis, shuffles)
    yield "persistence of bias (a true effect in both)", persistence["p_pooled"]
    yield "early bias, later slopes", bias.asymmetry_prediction(found["asymmetry"], shuffles)["p"]
    lengths = stages.stage_correlations(found["stage_lengths"], False, shuffles)
    yield "stages 1 and 2: p", lengths["p"][:1]
    yield "stages 1 and 2: p_pooled", lengths["p_pooled"][:1]
    yield "stage 3 and another: p", lengths["p"][1:]
    signs = disengagement.disengagement_tests(found["disengagement_signs"], shuffles)
    yield "disengaged: reaction time", signs.query("column == 'reaction_time'")["p"]
    tests = conditions.condition_tests(found["conditions"], shuffles)
    if planted:
        yield "drug days", tests.query("condition == 'drug' and quantity == 'share_type_3'")["p"]
    else:
        yield "disengaged: no response", signs.query("column == 'no_response'")["p"]
        yield "drug days", tests.query("condition == 'drug'")["p"]
        yield "trials with light", tests.query("condition == 'light'")["p"]


def of_measures(
    found: Parts, true: Parts, planted: bool, rng: np.random.Generator
) -> Iterator[tuple[str, object]]:
    """The same for groups and traits. What is planted goes with the true time to stage 2."""
    values = with_draws(found["measures"]).assign(stratum=0, grouping="", trait="")
    truth = true["measures"].table().pivot(index="subject", columns="measure", values="value")
    seed, z = rng.integers(1 << 30), (truth - truth.mean()) / truth.std()
    level = planted * z["sessions_to_stage_2"] + rng.normal(size=len(z))
    values = values[values["measure"].isin(["sessions_to_stage_2"] if planted else MEASURES)]
    level = values["subject"].map(level)
    tests = group_tests(values.assign(group=level > level.median()), SHUFFLES, seed)
    yield "groups", tests["p_pooled"]
    yield "trait", trait_tests(values.assign(level=level), SHUFFLES, seed)["p"]
    if planted:
        return
    yield "groups: any measure, corrected", [tests["p_holm_pooled"].min()]
    longer = values["subject"].map(2 * z["training_sessions"] + rng.normal(size=len(z)) > 0)
    tests = group_tests(values.assign(group=longer), SHUFFLES, seed)
    timed = tests["measure"].isin(TIMES)
    yield "one group trained longer: times", tests["p_pooled"][timed]
    yield "one group trained longer: others, p_pooled", tests["p_pooled"][~timed]
    yield "one group trained longer: others, p_equal_training", tests["p_equal_training"][~timed]


def within_animals(found: Parts, true: Parts, planted: bool) -> dict[str, float]:
    """What is said of single animals and sessions, beside the truth."""
    fit, truth = ({name: part.table() for name, part in each.items()} for each in (found, true))
    sessions, fell = fit["sessions"], truth["sessions"]["regression"]
    worse, tired = fit["disengagement"], truth["disengagement"]["trial_share"] > 0
    kept = fell if planted else ~fell
    chosen = tired if planted else ~tired & (truth["disengagement"]["sessions"] > 0)
    rows = {
        "sessions called regression": sessions["regression"][kept].mean(),
        "sessions called credible_regression": sessions["credible_regression"][kept].mean(),
        "animals with a disengaged state, point": (worse["trial_share"][chosen] > 0).mean(),
        "animals with a disengaged state, credibly": (
            worse["p_disengaged"][chosen] >= CREDIBLE
        ).mean(),
    }
    times = fit["measures"]["measure"].str.startswith("sessions_to_stage")
    ends = fit["measures"][times]["value_low"], fit["measures"][times]["value_high"]
    rows["true starts of stages in their interval"] = (
        truth["measures"]["value"][times].between(*ends).mean()
    )
    for kind, tables in (("found", fit), ("true", truth)):
        measures = tables["measures"].groupby("measure")["value_posterior"].mean()
        bins = (
            tables["introduction_bins"]
            .query("over == 'session'")
            .groupby("start")["states_posterior"]
            .sum()
        )
        rows[f"states, {kind}"] = measures["states"]
        rows[f"states in use, {kind}"] = measures["states_in_use"]
        rows[f"new states in a session's first 5%, {kind}"] = bins.iloc[0] / bins.sum()
        rows[f"types reached by drift, {kind}"] = tables["type_arrivals"]["p_drift"].mean()
    return rows


def cohorts(mice: tuple[int, int], repeats: int, sweeps: int, config: str | None) -> None:
    """Draw cohorts of 24 from a pool of `mice` without the effects, and from one with them."""
    analysis = {"conditions": ["drug", "light"], "observe": ["reaction_time"]}
    sampler = {"chains": 2, "sweeps": sweeps or None}
    settings = load_settings(config, {"analysis": analysis, "sampler": sampler})
    columns = {}
    for planted, pool, n in zip((False, True), mice, (repeats, repeats // 4), strict=True):
        found, true = analysed(pool, planted, sweeps, settings)
        rng, p = stream(0, "cohorts", planted), defaultdict(list)
        for i in range(n):
            chosen = rng.choice(pool, 2 * PER_GROUP, replace=False)
            cohort, truth = (
                {name: part.where(part.rows["subject"].isin(chosen)) for name, part in each.items()}
                for each in (found, {"measures": true["measures"]})
            )
            tests = [*across_animals(cohort, Shuffles(SHUFFLES, i), planted)]
            if planted or i % 4 == 0:  # a cohort gives 13 of each
                tests += of_measures(cohort, truth, planted, rng)
            for name, values in tests:
                p[name] += list(values)
        rejects = {name: (pd.Series(values).dropna() <= LEVEL).mean() for name, values in p.items()}
        columns["planted" if planted else "null"] = rejects | within_animals(found, true, planted)
    print(pd.DataFrame(columns).round(3).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["cohorts", "measures"])
    parser.add_argument("--repeats", type=int, default=400, help="studies without an effect")
    parser.add_argument("--mice", type=int, nargs=2, default=[360, 72], help="null, and planted")
    parser.add_argument(
        "--sweeps", type=int, default=0, help="0 fits the weights of the true states"
    )
    parser.add_argument("--config")
    arguments = parser.parse_args()
    if arguments.part == "measures":
        error_rates(arguments.repeats)
    else:
        cohorts(arguments.mice, arguments.repeats, arguments.sweeps, arguments.config)
