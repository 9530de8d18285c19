"""Every analysis of a population, from those of its animals to tidy tables."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from natsort import natsorted

from ..errors import InputError
from ..settings import Settings
from ..support.wording import listed
from . import bias, changes, conditions, disengagement, groups, introductions, stages, timeline
from .checks import check_measures
from .curves import cohort_curves
from .estimates import DRAWS, Estimates, stack
from .inference import Shuffles
from .measures import MEASURES
from .per_animal import AnimalAnalysis, analyse_animal
from .sentences import summary
from .subjects import read_numbers, read_subjects
from .verdicts import with_verdict

__all__ = ["TABLES", "AnimalAnalysis", "Unfitted", "analyse_animal", "population_tables"]

findings_of = analyse_animal
"""Its name in release 0.1.0."""

BY_ANIMAL = (
    *("sessions", "types", "stage_lengths", "introductions", "regressions", "disengagement"),
    *("disengagement_signs", "weight_changes", "type_arrivals", "stage_bias", "asymmetry"),
    "measures",
)
SUMMARIES = (
    *("curves", "timeline_means", "timeline_shares", "stage_correlations", "time_to_stage"),
    *("introduction_counts", "disengagement_profile", "disengagement_tests"),
    *("weight_change_means", "arrival_counts", "bias_prediction", "asymmetry_prediction"),
)
BY_GROUP = ("group_members", "group_tests", "group_effects", "group_time_to_stage")
BY_TRAIT = ("traits", "trait_tests")
BY_CONDITION = ("conditions", "condition_states", "condition_tests")
TABLES = (
    *("summary", "subjects", "timeline"),
    *(*BY_ANIMAL, *SUMMARIES, *BY_GROUP, *BY_TRAIT, *BY_CONDITION),
)

SUBJECT_COLUMNS = {
    "subject": "str",
    **dict.fromkeys(["sessions", "trials", "states"], "Int64"),
    "converged": "boolean",
    **dict.fromkeys([*(f"stage_{k}_sessions" for k in stages.STAGES), "final_stage"], "Int64"),
    "learned": "boolean",
    "p_learned": "float",
    **dict.fromkeys(["included", "simulated"], "boolean"),
    **dict.fromkeys(["caution", "reason"], "str"),
    **{f"converged_{name}": "boolean" for name in ("learning_curve", "stages", "states_in_use")},
    "states_posterior": "float",
    "sweeps": "Int64",
    **dict.fromkeys(["preset", "no_performance"], "str"),
    **dict.fromkeys(["switches", "switch_share", "switch_share_low", "switch_share_high"], "float"),
}
MARKS = ["subject", "converged", "learned", "included"]
"""The columns of `subjects` with which every row about one animal begins."""


@dataclass(frozen=True)
class Unfitted:
    """An animal of the input that has no fit, and why."""

    subject: str
    reason: str
    sessions: int | None = None
    trials: int | None = None


def population_tables(
    animals: Iterable[AnimalAnalysis | Unfitted],
    settings: Settings,
    table: pd.DataFrame | Path | str | None = None,
) -> dict[str, pd.DataFrame]:
    """Each of `TABLES`. One that has nothing to hold has no rows.

    Args:
        animals: In any order; those that were fitted come from `analyse_animal`.
        settings: Its `analysis` and `seed` are used.
        table: The table of subjects. It outranks `analysis.groups.table`.
    """
    ordered = natsorted(animals, lambda animal: (animal.subject, list(map(ord, animal.subject))))
    if twice := [name for name, n in Counter(a.subject for a in ordered).items() if n > 1]:
        raise InputError(f"Expected one fit per animal, found several of {twice[0]!r}.")
    asked, names = settings.analysis.groups, [animal.subject for animal in ordered]
    table = asked.table if table is None else table
    members, numbers = read_subjects(table, asked, names), read_numbers(table, asked, names)
    subjects = _subjects(ordered, settings)
    tables = {name: pd.DataFrame(columns=["subject"]) for name in TABLES} | {"subjects": subjects}
    if members is not None:
        tables["group_members"] = members
    if numbers is not None:
        tables["traits"] = numbers.dropna(subset="trait").drop(columns="measure")
    if not (fitted := [animal for animal in ordered if isinstance(animal, AnimalAnalysis)]):
        return tables

    marks = subjects.loc[subjects["states"].notna(), MARKS]
    marks = marks.astype({name: bool for name in MARKS[1:] if marks[name].notna().all()})
    parts = [animal.parts | _own_measures(animal, numbers) for animal in fitted]
    every = {name: _marked(parts, name, marks) for name in {name for own in parts for name in own}}
    found = {name: every[name].table() for name in (*BY_ANIMAL, *BY_CONDITION) if name in every}
    found["timeline"] = timeline.timeline(every["sessions"], settings.analysis.timeline_points)
    if marks["included"].any():
        included = {name: part.where(part.rows["included"]) for name, part in every.items()}
        included = {name: part for name, part in included.items() if len(part.rows)}
        found |= _summaries(included, members, settings)
        found |= _comparisons(included["measures"], tables, settings)
    tables |= {name: with_verdict(name, table, subjects) for name, table in found.items()}
    return tables | {"summary": summary(tables, settings.analysis)}


def _subjects(animals: list[AnimalAnalysis | Unfitted], settings: Settings) -> pd.DataFrame:
    anyway = settings.analysis.include_unconverged
    rows = [
        animal.summary | {"included": anyway or animal.summary["converged"]}
        if isinstance(animal, AnimalAnalysis)
        else asdict(animal) | {"included": False}
        for animal in animals
    ]
    return pd.DataFrame(rows, columns=list(SUBJECT_COLUMNS)).astype(SUBJECT_COLUMNS)


def _own_measures(animal: AnimalAnalysis, numbers: pd.DataFrame | None) -> dict[str, Estimates]:
    """The animal's measures, and after them those that the user brought."""
    if numbers is None:
        return {}
    computed = animal.parts["measures"]
    own = numbers[(numbers["subject"] == animal.subject) & numbers["measure"].notna()]
    if len(taken := own.loc[own["measure"].isin(computed.rows["measure"]), "measure"]):
        raise InputError(f"Rename {listed(taken)} in the table of subjects: we compute it too.")
    value = np.tile(own["level"].to_numpy(), (DRAWS + 1, 1))
    brought = Estimates(own[["measure"]], {"value": value, "censored": np.zeros(value.shape, bool)})
    return {"measures": stack([computed, brought])}


def _marked(parts: list[dict[str, Estimates]], name: str, marks: pd.DataFrame) -> Estimates:
    """Each animal's part, stacked, with the animal's row of `marks` before each of its rows."""
    whole = stack([own[name] for own in parts if name in own])
    marks = marks.loc[
        marks.index.repeat([len(own[name].rows) if name in own else 0 for own in parts])
    ]
    return Estimates(marks.reset_index(drop=True).join(whole.rows), whole.values)


def _summaries(
    found: dict[str, Estimates], members: pd.DataFrame | None, settings: Settings
) -> dict[str, pd.DataFrame]:
    limits, points = settings.analysis, settings.analysis.timeline_points
    shuffles = Shuffles(limits.groups.permutations, settings.seed).of
    tables = {
        "curves": cohort_curves(found["curves"], members, points),
        "timeline_means": timeline.timeline_means(found["sessions"], points),
        "timeline_shares": timeline.timeline_shares(found["sessions"], points),
        "introduction_counts": introductions.introduction_counts(found["introduction_bins"]),
        "weight_change_means": changes.weight_change_means(found["weight_changes"]),
        "asymmetry_prediction": bias.asymmetry_prediction(found["asymmetry"], shuffles("slopes")),
    }
    if "conditions" in found:
        tests = conditions.condition_tests(found["conditions"], shuffles("conditions"))
        tables["condition_tests"] = tests
    if "stage_lengths" not in found:
        return tables
    return tables | {
        "stage_correlations": stages.stage_correlations(
            found["stage_lengths"], limits.trained_to_criterion, shuffles("stages")
        ),
        "disengagement_profile": disengagement.disengagement_profile(found["disengagement_bins"]),
        "disengagement_tests": disengagement.disengagement_tests(
            found["disengagement_signs"], shuffles("disengagement")
        ),
        "arrival_counts": changes.arrival_counts(found["type_arrivals"]),
        "bias_prediction": bias.bias_persistence(found["stage_bias"], limits, shuffles("bias")),
    }


def _comparisons(
    measures: Estimates, tables: dict[str, pd.DataFrame], settings: Settings
) -> dict[str, pd.DataFrame]:
    """The times to each stage, and the tests against whichever groups and traits there are."""
    measured, found = groups.with_draws(measures), {}
    asked, known = settings.analysis.groups, measured["measure"].unique()
    check_measures(asked.measures, list(known))
    staged = "sessions_to_stage_3" in known
    if staged:
        found["time_to_stage"] = groups.time_to_stage(measured)
    chosen = measured["measure"].isin(asked.measures or MEASURES)
    if len(values := tables["group_members"].merge(measured[chosen], on="subject")):
        found["group_tests"] = groups.group_tests(values, asked.permutations, settings.seed)
        found["group_effects"] = groups.group_effects(values)
        if staged:
            values = tables["group_members"].merge(measured, on="subject")
            found["group_time_to_stage"] = groups.time_to_stage(values, by=("grouping", "group"))
    if len(values := tables["traits"].merge(measured[chosen], on="subject")):
        found["trait_tests"] = groups.trait_tests(values, asked.permutations, settings.seed)
    return found
