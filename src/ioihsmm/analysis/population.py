"""Every analysis of a population, from those of its animals to tidy tables."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass

import pandas as pd
from natsort import natsorted

from ..errors import InputError
from ..settings import Settings
from . import bias, changes, disengagement, groups, introductions, stages, timeline
from .estimates import Estimates, stack
from .per_animal import AnimalAnalysis, analyse_animal

__all__ = ["TABLES", "AnimalAnalysis", "Unfitted", "analyse_animal", "population_tables"]

findings_of = analyse_animal
"""Its name in release 0.1.0."""

BY_ANIMAL = (
    *("sessions", "types", "stage_lengths", "introductions", "regressions", "disengagement"),
    *("weight_changes", "type_arrivals", "stage_bias", "measures"),
)
SUMMARIES = (
    *("timeline_means", "timeline_shares", "stage_correlations", "time_to_stage"),
    *("introduction_counts", "disengagement_profile", "weight_change_means", "arrival_counts"),
    "bias_prediction",
)
BY_GROUP = ("group_members", "group_tests", "group_effects", "group_time_to_stage")
TABLES = ("subjects", "timeline", *BY_ANIMAL, *SUMMARIES, *BY_GROUP)

SUBJECT_COLUMNS = {
    "subject": "str",
    **dict.fromkeys(["sessions", "trials", "states"], "Int64"),
    "converged": "boolean",
    **dict.fromkeys([*(f"stage_{k}_sessions" for k in stages.STAGES), "final_stage"], "Int64"),
    "learned": "boolean",
    "p_learned": "float",
    **dict.fromkeys(["included", "simulated"], "boolean"),
    **dict.fromkeys(["caution", "reason"], "str"),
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
    members: pd.DataFrame | None = None,
) -> dict[str, pd.DataFrame]:
    """Each of `TABLES`. One that has nothing to hold has no rows.

    Args:
        animals: In any order; those that were fitted come from `analyse_animal`.
        settings: Its `analysis` and `seed` are used.
        members: The animals' groups, from `read_subjects`.
    """
    ordered = natsorted(animals, lambda animal: (animal.subject, list(map(ord, animal.subject))))
    if twice := [name for name, n in Counter(a.subject for a in ordered).items() if n > 1]:
        raise InputError(f"Expected one fit per animal, found several of {twice[0]!r}.")
    subjects = _subjects(ordered, settings)
    tables = {name: pd.DataFrame(columns=["subject"]) for name in TABLES} | {"subjects": subjects}
    if members is not None:
        tables["group_members"] = members
    if not (fitted := [animal for animal in ordered if isinstance(animal, AnimalAnalysis)]):
        return tables

    marks = subjects.loc[subjects["states"].notna(), MARKS].astype(dict.fromkeys(MARKS[1:], bool))
    every = {name: _marked([a.parts[name] for a in fitted], marks) for name in fitted[0].parts}
    tables |= {name: every[name].table() for name in BY_ANIMAL}
    tables["timeline"] = timeline.timeline(every["sessions"], settings.analysis.timeline_points)
    if marks["included"].any():
        included = {name: part.where(part.rows["included"]) for name, part in every.items()}
        tables |= _summaries(included, settings)
        tables |= _comparisons(tables["measures"].query("included"), members, settings)
    return tables


def _subjects(animals: list[AnimalAnalysis | Unfitted], settings: Settings) -> pd.DataFrame:
    anyway = settings.analysis.include_unconverged
    rows = [
        animal.summary | {"included": anyway or animal.summary["converged"]}
        if isinstance(animal, AnimalAnalysis)
        else asdict(animal) | {"included": False}
        for animal in animals
    ]
    return pd.DataFrame(rows, columns=list(SUBJECT_COLUMNS)).astype(SUBJECT_COLUMNS)


def _marked(parts: list[Estimates], marks: pd.DataFrame) -> Estimates:
    """A part per animal, stacked, with the animal's row of `marks` before each of its rows."""
    whole = stack(parts)
    marks = marks.loc[marks.index.repeat([len(part.rows) for part in parts])]
    return Estimates(marks.reset_index(drop=True).join(whole.rows), whole.values)


def _summaries(found: dict[str, Estimates], settings: Settings) -> dict[str, pd.DataFrame]:
    points = settings.analysis.timeline_points
    return {
        "timeline_means": timeline.timeline_means(found["sessions"], points),
        "timeline_shares": timeline.timeline_shares(found["sessions"], points),
        "stage_correlations": stages.stage_correlations(found["stage_lengths"]),
        "introduction_counts": introductions.introduction_counts(found["introduction_bins"]),
        "disengagement_profile": disengagement.disengagement_profile(found["disengagement_bins"]),
        "weight_change_means": changes.weight_change_means(found["weight_changes"]),
        "arrival_counts": changes.arrival_counts(found["type_arrivals"]),
        "bias_prediction": bias.bias_prediction(found["stage_bias"], settings.analysis),
    }


def _comparisons(
    measured: pd.DataFrame, members: pd.DataFrame | None, settings: Settings
) -> dict[str, pd.DataFrame]:
    """The times to each stage and, if any measured animal has a group, the groups' tables."""
    tables = {"time_to_stage": groups.time_to_stage(measured)}
    if members is None or (values := members.merge(measured, on="subject")).empty:
        return tables
    permutations = settings.analysis.groups.permutations
    return tables | {
        "group_tests": groups.group_tests(values, permutations, settings.seed),
        "group_effects": groups.group_effects(values),
        "group_time_to_stage": groups.time_to_stage(values, by=("grouping", "group")),
    }
