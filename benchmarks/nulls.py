"""Does the population's report find effects that are not there, and those that are?

Every case draws cohorts from pools of fitted animals (`pools.py`). A null gives the share of
cohorts in which a test rejects at 5%, and in which its interval holds the truth. Its planted twin
gives the power.
"""

import argparse
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pools
from scipy.stats import zscore
from threadpoolctl import threadpool_limits

from ioihsmm.analysis.inference import LEVEL
from ioihsmm.analysis.population import AnimalAnalysis, analyse_animal, gathered
from ioihsmm.analysis.questions import analyses
from ioihsmm.settings import Settings
from ioihsmm.support.streams import stream

WITH_TWINS = ("smooth", "brief", "steps", "planted")
UNBOUNDED = ["late_performance", "early_bias", "late_bias", "late_asymmetry", "late_weight_right"]
"""The measures that can be spread out: most values of the others lie at their floor."""
MEASURES = [
    *("sessions_to_stage_2", "sessions_to_stage_3", "trials_to_stage_3", "sessions_to_criterion"),
    *("late_performance", "states", "states_in_use", "regression_share", "worse_share"),
    *("early_bias", "late_bias", "late_asymmetry", "late_weight_right"),
]
PLANTED = {False: ("own days", "all on every other day"), True: ("random trials",)}
"""The schedules that get an effect, between sessions and within them."""
Row = tuple[str, str, dict]
"""A case, a test, and its `p`, `ci_low` and `ci_high`, with the `truth` if that is known."""


@cache
def pool(name: str, folder: Path) -> list[AnimalAnalysis]:
    """Each animal with a condition, whose values the cases then write anew, and its `_truth`."""
    animals = []
    for fit in pools.fits(name, folder):
        animal = fit.posterior.animal
        trials = animal.trials.assign(drug=animal.trials.get("drug", "saline"))
        observed = [column for column in trials if column.startswith("reaction_time")]
        settings = Settings(analysis={"conditions": ["drug"], "observe": observed})
        posterior = replace(fit.posterior, animal=replace(animal, trials=trials))
        without = () if name in WITH_TWINS else ("changes", "introductions")
        animals.append(analyse_animal(posterior, settings, without))
        if "truth" in trials:
            truth = trials["truth"].astype(float).groupby(animal.session_index).mean()
            animals[-1].tables["sessions"]["_truth"] = truth
    return animals


def changed(animal: AnimalAnalysis, table: str, **columns) -> AnimalAnalysis:
    return replace(animal, tables=animal.tables | {table: animal.tables[table].assign(**columns)})


class Battery:
    def __init__(self, folder: Path, rng: np.random.Generator) -> None:
        self.folder, self.rng = folder, rng

    def draw(self, *parts: tuple[str, int], again: bool = False) -> list[AnimalAnalysis]:
        """So many of each pool. Animals of one number are alike, so no number comes twice."""
        own = [pool(name, self.folder) for name, size in parts for _ in range(size)]
        numbers = self.rng.choice(min(map(len, own)), len(own), replace=again)
        animals = [each[number] for each, number in zip(own, numbers, strict=True)]
        return [
            replace(
                a,
                subject=f"a{i}",
                tables={n: t.assign(subject=f"a{i}") for n, t in a.tables.items()},
            )
            for i, a in enumerate(animals)
        ]

    def tables(self, topic, animals, table=None, conditions=(), **groups):
        asked = {"permutations": 999} | groups
        settings = Settings(
            seed=self.rng.integers(10**6), analysis={"groups": asked, "conditions": conditions}
        )
        needed = {"subjects", "sessions", "measures", "_curves", "_in_use", "_worse", "_signs"}
        needed |= {"_condition_trials", "_condition_pairs"} if conditions else set()
        animals = [
            replace(a, tables={n: a.tables[n] for n in needed & set(a.tables)}) for a in animals
        ]
        if table is not None:
            table = pd.DataFrame(table).assign(subject=[a.subject for a in animals])
        return analyses()[topic].of_cohort(gathered(animals, settings, table))

    def groups(self) -> Iterator[Row]:
        cases = {
            "real mice, sham labels, 6 against 18": (("mice", 6), ("mice", 18)),
            "like learners, 5 against 5": (("smooth", 5), ("smooth", 5)),
            "three times the SD in 6 against 18": (("smooth", 6), ("smooth", 18)),
            "100 against 400 trials a session": (("brief", 12), ("smooth", 12)),
            "22 against 14 sessions": (("long", 12), ("smooth", 12)),
            "8 of 12 against 4 of 12 with 100 trials": (("brief", 8), ("smooth", 12), ("brief", 4)),
            "planted: 3 sessions slower": (("slow", 12), ("smooth", 12)),
        }
        for case, parts in cases.items():
            animals = self.draw(*parts)
            size = parts[0][1] if len(parts) == 2 else 12
            if "SD" in case:
                animals[:size] = map(self._spread_out, animals[:size])
            labels = {"group": np.where(np.arange(len(animals)) < size, "b", "a")}
            asked = [] if size == 5 else UNBOUNDED if "SD" in case else MEASURES
            found = self.tables("groups", animals, labels, measures=asked)
            tests = found["group_tests"].merge(found["group_effects"], on="measure")
            truth = {} if "planted" in case else {"truth": 0}
            for test in tests.to_dict("records"):
                yield case, test["measure"], test | truth
            yield case, "any, corrected", {"p": tests["p_holm"].min()}

    def tasks(self) -> Iterator[Row]:
        """Sham groups and sham drugs in five-choice, go/no-go and omitting animals."""
        for task in pools.TASKS:
            animals = self.draw((task, 20))
            found = self.tables("groups", animals, {"group": ["a"] * 8 + ["b"] * 12})
            tests = found["group_tests"].merge(found["group_effects"], on="measure")
            for test in tests.to_dict("records"):
                yield f"{task}, sham labels", test["measure"], test | {"truth": 0}
            yield f"{task}, sham labels", "any, corrected", {"p": tests["p_holm"].min()}
            animals = [self._scheduled(self._by_day(a), self._own_days) for a in animals]
            yield from self._condition_rows(f"{task}, sham own days", animals, truth=0)

    def _own_days(self, session: pd.Series, trial: pd.Series) -> np.ndarray:
        return (self.rng.random(session.max() + 1) < 0.4)[session]

    def _spread_out(self, animal: AnimalAnalysis) -> AnimalAnalysis:
        rows = animal.tables["measures"]
        mean = rows["measure"].map(self._means("smooth"))
        return changed(animal, "measures", value=mean + 3 * (rows["value"] - mean))

    def _means(self, name: str) -> pd.Series:
        rows = pd.concat(
            [a.tables["measures"][["measure", "value"]] for a in pool(name, self.folder)]
        )
        return rows.groupby("measure")["value"].mean()

    def traits(self) -> Iterator[Row]:
        animals = self.draw(("mice", 24))
        sham = {"age": self.rng.exponential(size=24)}
        found = self.tables("traits", animals, sham, traits=["age"], measures=MEASURES)
        for test in found["trait_tests"].to_dict("records"):
            yield "real mice, a skewed sham trait", test["measure"], test | {"truth": 0}
        for name in ("smooth", "brief"):
            animals = self.draw((name, 24), again=True)
            truths = [a.tables["sessions"]["_truth"][-3:].mean() for a in pool(name, self.folder)]
            own = [a.tables["sessions"]["_truth"][-3:].mean() for a in animals]
            age = 0.7 * zscore(own + truths)[:24] + 0.51**0.5 * self.rng.normal(size=24)
            found = self.tables(
                "traits", animals, {"age": age}, traits=["age"], measures=["late_performance"]
            )
            test = found["trait_tests"].iloc[0].to_dict()
            yield f"planted: a true r of 0.7, {name}", "late_performance", test | {"truth": 0.7}

    def lights(self) -> Iterator[Row]:
        return self.drugs(within=True)

    def drugs(self, within: bool = False) -> Iterator[Row]:
        rng = self.rng

        def own_block(session, trial):
            return (session - rng.integers(1, max(session.max() - 4, 2))).between(0, 3)

        def own_window(session, trial):
            return (trial - rng.integers(20, 250)).between(0, 99)

        schedules: dict[str, Callable] = {
            "own days": self._own_days,
            "own four days": own_block,
            "crossover on day 5": lambda session, trial: (session < 4) == (rng.random() < 0.5),
            "all on days 5 to 8": lambda session, trial: session.between(4, 7),
            "all on every other day": lambda session, trial: session % 2 == 1,
            "random trials": lambda session, trial: rng.random(len(trial)) < 0.3,
            "own 100 trials": own_window,
            "all on trials 51 to 150": lambda session, trial: trial.between(50, 149),
            "all in turns of 25 trials": lambda session, trial: trial // 25 % 2 == 1,
        }
        for name, size in (("smooth", 20), ("mice", 8), ("rats", 8)):
            drawn = self.draw((name, size))
            by_day = [*map(self._by_day, drawn)]
            for schedule, on in schedules.items():
                if ("trials" in schedule) == within:
                    animals = [self._scheduled(a, on) for a in (drawn if within else by_day)]
                    yield from self._condition_rows(f"{name}, sham {schedule}", animals, truth=0)
        for name, schedule in product(("smooth", "mice", "rats"), PLANTED[within]):
            drawn = self.draw((name, 8 if within else 20))
            animals = [
                self._scheduled(a if within else self._by_day(a), schedules[schedule], 0.05)
                for a in drawn
            ]
            yield from self._condition_rows(f"planted: {name}, {schedule}", animals, truth=-0.05)
        if within:
            return
        yield from self._condition_rows(
            "drug as a regressor", self.draw(("drug as a regressor", 20)), truth=0
        )
        yield from self._condition_rows("planted: own drug days", self.draw(("planted", 20)))

    def _by_day(self, animal: AnimalAnalysis) -> AnimalAnalysis:
        """A test between sessions needs only their means, and is far quicker with those."""
        days = animal.tables["_condition_trials"].groupby(["subject", "session"], as_index=False)
        return replace(animal, tables=animal.tables | {"_condition_trials": days.mean(True)})

    def _scheduled(self, animal: AnimalAnalysis, on: Callable, loss: float = 0) -> AnimalAnalysis:
        """With a `loss` of accuracy, that is the only quantity."""
        trials = animal.tables["_condition_trials"]
        level = np.where(on(trials["session"], trials["trial"]), "drug", "saline")
        pair = {"condition": ["drug"], "level": "drug", "reference": "saline"}
        trials = trials.assign(condition_0=level)
        if loss:
            trials["accuracy"] -= loss * (level == "drug")
            trials = trials.filter(regex="^(?!.*share)")
        own = {"_condition_trials": trials, "_condition_pairs": pd.DataFrame(pair)}
        return replace(animal, tables=animal.tables | own)

    def _condition_rows(self, case, animals, **truth) -> Iterator[Row]:
        tests = self.tables("conditions", animals, conditions=["drug"])["condition_tests"]
        for test in tests.to_dict("records"):
            yield case, test["quantity"], test | truth
        yield case, "any, corrected", {"p": tests["p_holm"].min()}

    def journal(self) -> Iterator[Row]:
        asked = {
            "smooth": {"changes": ["changes"], "bias": ["asymmetry_prediction"]},
            "steps": {
                "introductions": ["introductions"],
                "stage_lengths": ["stage_correlations"],
                "bias": ["asymmetry_prediction"],
            },
        }
        asked["brief"] = {"changes": ["changes"]}
        asked["trained"] = {"disengagement": ["disengagement_tests"]}
        asked["planted"] = asked["smooth"] | asked["steps"] | asked["trained"]
        asked["keen"] = asked["keen, planted"] = {"bias": ["asymmetry_prediction"]}
        asked["planted"]["bias"] = ["asymmetry_prediction", "bias_persistence"]
        for name, topics in asked.items():
            animals, truth = self.draw((name, 24)), {} if "planted" in name else {"truth": 0}
            for topic, names in topics.items():
                found = self.tables(topic, animals)
                for table in names:
                    for test in found[table].to_dict("records"):
                        yield name, f"{table} {test.get('column', '')}".strip(), test | truth
        first, second = self.draw(("mice", 24)), self.draw(("mice", 24))
        for own, other in zip(first, second, strict=True):
            rows = own.tables["measures"].query("measure != 'early_bias'")
            early = other.tables["measures"].query("measure == 'early_bias'")
            own.tables["measures"] = pd.concat([rows, early])
        for table, tests in self.tables("bias", first).items():
            yield "real mice, another's early bias", table, tests.iloc[0].to_dict() | {"truth": 0}

    def means(self) -> Iterator[Row]:
        """Intervals of means. The truth is the pool's, and for a curve also the simulator's."""
        for name in ("smooth", "brief", "mice"):
            whole = self._descriptions(name)
            for size in (6, 24):
                found = self._described(self.draw((name, size), again=True))
                for table, rows in found.items():
                    for row in rows.join(whole[table]["mean"].rename("truth"), how="inner").to_dict(
                        "records"
                    ):
                        yield f"{name}, {size} animals", table, row
                if name != "mice":
                    sessions = pd.concat(a.tables["sessions"] for a in pool(name, self.folder))
                    truth = sessions.groupby("session_number")["_truth"].mean().rename("truth")
                    for row in found["curves"].join(truth).to_dict("records"):
                        yield f"{name}, {size} animals", "curves, against the true ones", row

    @cache  # noqa: B019
    def _descriptions(self, name: str) -> dict[str, pd.DataFrame]:
        return self._described(pool(name, self.folder))

    def _described(self, animals: list[AnimalAnalysis]) -> dict[str, pd.DataFrame]:
        ends = {"performance": "mean", "performance_low": "ci_low", "performance_high": "ci_high"}
        curves = self.tables("curves", animals)["curves"].query("over == 'sessions'")
        times = self.tables("stages", animals)["time_to_stage"].rename(columns={"reached": "mean"})
        timeline = self.tables("states", animals)["timeline_means"][::10]
        twice = [
            replace(
                a,
                subject=f"{a.subject}'",
                tables={n: t.assign(subject=f"{a.subject}'") for n, t in a.tables.items()},
            )
            for a in animals[:2]
        ]
        labels = {"group": ["a"] * len(animals) + ["b"] * 2}
        means = self.tables("groups", animals + twice, labels)["group_means"].query("group == 'a'")
        return {
            "curves": curves.rename(columns=ends).set_index("position"),
            "time_to_stage": times.set_index(["stage", "session_number"]),
            "timeline_means": timeline.set_index(["quantity", "position"]),
            "group_means": means.set_index("measure"),
        }


def single_animals(folder: Path) -> pd.DataFrame:
    """What is said of single animals, as shares of each pool's sessions or animals."""
    rows = {}
    for name in ("smooth", "brief", "steps", "planted", "reward-blind", "reward-led"):
        cohort = gathered(pool(name, folder), Settings())
        sessions, worse = cohort["sessions"], cohort.tables.get("_worse")
        rows[name] = {
            "reach stage 2": (cohort["subjects"]["final_stage"] >= 2).mean(),
            "switch share": cohort["subjects"].get("switch_share", pd.Series()).mean(),
            "its twin's": cohort["subjects"].get("twin_switch_share", pd.Series()).mean(),
        }
        if worse is not None:
            has_one = worse["subject"].str[1:].astype(int) % 2 * (name in ("steps", "planted")) == 1
            fell = sessions["_truth"].groupby(sessions["subject"]).cummax() - sessions["_truth"]
            rows[name] |= {
                "worse state, without": worse["worse"][~has_one].mean(),
                "with": worse["worse"][has_one].mean(),
                "setback, without": sessions["regression"][fell <= 0.025].mean(),
                "with one of 0.1": sessions["regression"][fell > 0.1].mean(),
            }
    return pd.DataFrame.from_dict(rows, orient="index")


def stateless_animals(folder: Path) -> pd.DataFrame:
    """Setbacks and worse states in the other tasks. Only odd days and sway can set these back."""
    rows = {}
    for task in pools.TASKS:
        cohort = gathered(pool(task, folder), Settings())
        for table, column in (("sessions", "regression"), ("_worse", "worse")):
            kinds = cohort[table]["subject"].str.extract(f"{task}_(.*)_", expand=False)
            rows[task, column] = cohort[table].groupby(kinds)[column].mean()
    return pd.DataFrame(rows).T


def rates(rows: Iterator[Row]) -> pd.DataFrame:
    """How often a p is given, how often it rejects, and how often an interval holds the truth."""
    found = defaultdict(list)
    for case, test, row in rows:
        p, low, high, truth = (row.get(key, np.nan) for key in ("p", "ci_low", "ci_high", "truth"))
        covers = np.nan if np.isnan(low + truth) else low - 1e-9 <= truth <= high + 1e-9
        found[case, test].append((p == p, p <= LEVEL, covers))
    means = {key: pd.DataFrame(own, dtype=float).mean() for key, own in found.items()}
    return pd.DataFrame(means).T.set_axis(["has a p", "rejects", "covers"], axis=1)


def main() -> None:
    parts = ["groups", "traits", "drugs", "lights", "journal", "means", "animals", "neural"]
    parts.append("tasks")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="the fits of 24 real mice or more, as in a study's fits/"
    )
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--repeats", type=int, default=200)
    arguments = parser.parse_args()
    for part in arguments.parts:
        if part == "neural":
            import neural

            table = neural.battery(arguments.folder)
        elif part == "tasks":
            cases = Battery(arguments.folder, stream(0, part)).tasks
            table = rates(row for _ in range(arguments.repeats) for row in cases())
            print(stateless_animals(arguments.folder).to_string(float_format="%.3f"))
        elif part == "animals":
            table = single_animals(arguments.folder)
        else:
            cases = getattr(Battery(arguments.folder, stream(0, part)), part)
            table = rates(row for _ in range(arguments.repeats) for row in cases())
        print(table.to_string(float_format="%.3f"), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
