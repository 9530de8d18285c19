"""Every analysis of a population, from those of its animals to tidy tables and sentences."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from natsort import natsorted

from ..errors import InputError
from ..posterior.findings import findings_under
from ..posterior.posterior import Posterior
from ..settings import Settings
from ..support.wording import counted, listed
from .columns import observed
from .fitted_animal import GO_NOGO, FittedAnimal, measure
from .phrases import joined
from .questions import analyses
from .record import Cohort, Tables
from .subjects import read_numbers, read_subjects
from .verdicts import FINDINGS, unconverged, verdict_column, with_verdict

SHARED = ("subjects", "sessions", "measures")
"""The tables to which any analysis may add."""


@dataclass(frozen=True, eq=False)
class AnimalAnalysis:
    """One fitted animal's rows of every table, which are far smaller than its fit.

    `left_out` has the reason for each of the `topics` that is not defined in its task.
    """

    subject: str
    topics: tuple[str, ...]
    tables: Tables
    left_out: dict[str, str]


@dataclass(frozen=True)
class Unfitted:
    """An animal of the input that has no fit, and why."""

    subject: str
    reason: str
    sessions: int | None = None
    trials: int | None = None


class _Said(NamedTuple):
    """A row of `summary`."""

    topic: str
    text: str
    unconverged_animals: int = 0
    left_out: bool = False


def analyse_animal(
    posterior: Posterior, settings: Settings, without: Collection[str] = ()
) -> AnimalAnalysis:
    """Analyse one fit with the thresholds in `settings.analysis`, whatever the fit's own were.

    `without` names analyses to leave out, such as the slow ones that fit twins.
    """
    topics = tuple(name for name in analyses() if name not in without)
    fitted, parts = FittedAnimal(posterior, settings), defaultdict(list)
    left_out = {name: why for name in topics if (why := analyses()[name].left_out(fitted))}
    asked = (analyses()[name] for name in topics if name not in left_out)
    for found in (_facts(fitted), *(analysis.of_animal(fitted) for analysis in asked)):
        for name, rows in found.items():
            parts[name].append(rows)
    tables = {
        name: pd.concat(own, axis=int(name != "measures"), ignore_index=name == "measures")
        for name, own in parts.items()
    }
    tables["measures"] = tables["measures"].dropna(subset="value")
    for rows in tables.values():
        rows.insert(0, "subject", fitted.animal.subject)
    return AnimalAnalysis(fitted.animal.subject, topics, tables, left_out)


def population_tables(
    animals: Iterable[AnimalAnalysis | Unfitted],
    settings: Settings,
    table: pd.DataFrame | Path | str | None = None,
) -> Tables:
    """The tables that apply to this study, by name. None is empty.

    Args:
        animals: In any order; those that were fitted come from `analyse_animal`.
        settings: Its `analysis` and `seed` are used.
        table: The table of subjects. It outranks `analysis.groups.table`.
    """
    ordered = natsorted(animals, lambda animal: (animal.subject, list(map(ord, animal.subject))))
    names = [animal.subject for animal in ordered]
    if twice := [name for name, n in Counter(names).items() if n > 1]:
        raise InputError(f"Expected one fit per animal, found several of {twice[0]!r}.")
    fitted = [animal for animal in ordered if isinstance(animal, AnimalAnalysis)]
    cohort = gathered(fitted, settings, table, names)
    tables, subjects, findings = cohort.tables, cohort["subjects"], {}
    if len(tasks := subjects["task"].unique()) > 1:
        raise InputError(f"Expected animals in one kind of task, found {listed(tasks)}.")
    reasons = {
        topic: Counter(a.left_out[topic] for a in fitted if topic in a.left_out)
        for topic in fitted[0].topics
    }
    for analysis in (analyses()[t] for t, own in reasons.items() if own.total() < len(fitted)):
        for name, rows in analysis.of_cohort(cohort).items():
            if len(rows):
                tables[name] = pd.concat([tables.get(name), rows], ignore_index=True)
                findings[name] = analysis.finding
    summary = pd.DataFrame(_summary(cohort, reasons))

    public = {name: rows.filter(regex="^(?!_)") for name, rows in tables.items() if name[0] != "_"}
    for name in {"measures", *findings} & set(public):
        public[name] = with_verdict(public[name], findings.get(name), subjects)
    verdicts = subjects[["subject", *map(verdict_column, FINDINGS)]]
    public["sessions"] = public["sessions"].merge(verdicts, on="subject")
    unfitted = pd.DataFrame([asdict(a) for a in ordered if isinstance(a, Unfitted)])
    everyone = pd.concat([public["subjects"], unfitted]).set_index("subject").loc[names]
    counts = [name for name in public["subjects"] if public["subjects"][name].dtype.kind == "i"]
    flags = [name for name in public["subjects"] if public["subjects"][name].dtype.kind == "b"]
    kinds = dict.fromkeys(counts, "Int64") | dict.fromkeys(
        [*flags, *verdicts.columns[1:]], "boolean"
    )
    return {"summary": summary} | public | {"subjects": everyone.astype(kinds).reset_index()}


def gathered(
    animals: list[AnimalAnalysis],
    settings: Settings,
    table: pd.DataFrame | Path | str | None = None,
    subjects: list[str] | None = None,
) -> Cohort:
    """The animals' rows together. `subjects` are all that the `table` must have."""
    if not animals:
        raise InputError("Expected at least one fitted animal, found none.")
    asked, fitted = settings.analysis.groups, [animal.subject for animal in animals]
    about = asked.table if table is None else table, asked, subjects or fitted
    members, numbers = (
        rows if rows is None else rows[rows["subject"].isin(fitted)]
        for rows in (read_subjects(*about), read_numbers(*about))
    )
    tables = {
        name: pd.concat([a.tables[name] for a in animals if name in a.tables], ignore_index=True)
        for name in dict.fromkeys(name for animal in animals for name in animal.tables)
    }
    if numbers is not None and len(own := numbers.dropna(subset="measure")):
        if len(taken := own.loc[own["measure"].isin(tables["measures"]["measure"]), "measure"]):
            raise InputError(
                f"Rename {listed(taken.unique())} in the table of subjects: we compute it too."
            )
        brought = [
            {"subject": subject, **measure(name, level, None, ())}
            for subject, name, level in own[["subject", "measure", "level"]].to_numpy()
        ]
        tables["measures"] = pd.concat(
            [tables["measures"], pd.DataFrame(brought)], ignore_index=True
        )
    return Cohort(tables, settings, members, numbers)


def _facts(fitted: FittedAnimal) -> Tables:
    """What the `SHARED` tables say of an animal before any analysis."""
    animal, posterior, task = fitted.animal, fitted.posterior, fitted.animal.task
    verdicts = findings_under(posterior, fitted.settings)
    kind = GO_NOGO if task.go_nogo else "two sides"
    subject = {
        "sessions": len(animal.sessions),
        "trials": len(animal.trials),
        **{verdict_column(name): verdicts[name]["converged"] for name in FINDINGS},
        "sweeps": posterior.samples.sweeps,
        "preset": posterior.settings.model.name,
        "simulated": animal.simulated,
        "task": f"{len(task.options)} options" if task.options else kind,
        "chance": fitted.usage.psychometrics.chance,
        "no_performance": fitted.no_performance,
        "reason": None,
    }
    sessions = {
        "session": animal.sessions,
        "session_number": np.arange(len(animal.sessions)) + 1,
        "trials": np.diff(animal.session_starts),
        "judged": fitted.judged,
    }
    measures = [
        measure("training_sessions", subject["sessions"], None, ()),
        measure("training_trials", subject["trials"], None, ()),
        measure("no_response_share", np.mean(animal.choice == 0), None),
        *(
            measure(f"median_{name}", column[animal.choice != 0].median(), None)
            for name, column in observed(animal, fitted.limits).items()
        ),
    ]
    return dict(zip(SHARED, map(pd.DataFrame, ([subject], sessions, measures)), strict=True))


def _summary(cohort: Cohort, left_out: dict[str, Counter[str]]) -> Iterator[_Said]:
    """A row per sentence. Those whose finding has not converged give way to one that says so.

    `left_out` counts, for every topic, the animals that each reason keeps out of it.
    """
    subjects = cohort["subjects"]
    for topic, reasons in left_out.items():
        for reason, n in reasons.items():
            who = f" for {n} of {counted(len(subjects), 'animal')}" * (n < len(subjects))
            text = f"The analysis of {topic.replace('_', ' ')} is left out{who}, because {reason}."
            yield _Said(topic, text, left_out=True)
        if reasons.total() == len(subjects):
            continue
        withheld = defaultdict(list)
        for text, finding, about in analyses()[topic].sentences(cohort):
            if len(unconverged(subjects, finding)):
                withheld[str(finding)].append(about)
            else:
                yield _Said(topic, text)
        for finding, abouts in withheld.items():
            count, what = (
                len(unconverged(subjects, finding)),
                joined([*dict.fromkeys(abouts)], "or"),
            )
            text = f"Nothing is said of {what}: {count} of {counted(len(subjects), 'animal')} "
            text += f"did not converge on {FINDINGS[finding]}."
            yield _Said(topic, text, count)
    yield _Said("convergence", _on_convergence(subjects))


def _on_convergence(subjects: pd.DataFrame) -> str:
    defined = [finding for finding in FINDINGS if subjects[verdict_column(finding)].count()]
    counts = {FINDINGS[finding]: len(unconverged(subjects, finding)) for finding in defined}
    if not (doubtful := [f"{name} ({n} of {len(subjects)})" for name, n in counts.items() if n]):
        return f"The chains of every animal have converged on {joined(list(counts))}."
    advice = (
        "To let them go on, raise sampler.max_sweeps (or sampler.sweeps, if it is set), and see "
        "that sampler.findings has these findings."
    )
    if subjects["preset"].str.startswith("paper").any():
        advice = "Set model.preset to flexible, the default, under which they converge far sooner."
    return f"The chains of some animals have not converged on {joined(doubtful)}. {advice}"
