"""Conditions within animals, such as drug days or trials with light."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..columns import condition_levels, own_factors
from ..fitted_animal import FittedAnimal, measure
from ..inference import LEVEL, with_holm
from ..phrases import corrected_p, effect, joined
from ..record import Analysis, Cohort, Sentence, Tables
from ..schedules import compare

COMPARISON = ["condition", "level", "reference"]
QUANTITIES = {
    "accuracy": "accuracy",
    "rightward_share": "the share of rightward choices",
    "hit_rate": "the hit rate",
    "false_alarm_rate": "the false alarm rate",
    "go_share": "the share of goes",
    "no_response_share": "the share of trials without a response",
    "share_type_1": "the share of trials in flat states",
    "share_type_3": "the share of trials in good states",
}
"""What is compared, in words."""


def of_animal(fitted: FittedAnimal) -> Tables:
    """A row per trial of its judged sessions: each of `QUANTITIES`, and each condition's value."""
    animal, session = fitted.animal, fitted.animal.session_index
    if not fitted.limits.conditions:
        return {}
    choice, correct = np.where(animal.choice, animal.choice, np.nan), animal.correct_side
    went = np.heaviside(choice, 0)
    quantities = {
        "accuracy": np.where((correct != 0) & (animal.choice != 0), choice == correct, np.nan)
    }
    if animal.task.has_sides:
        quantities["rightward_share"] = went
    elif animal.task.go_nogo and correct.any():
        due = {"hit_rate": correct > 0, "false_alarm_rate": correct < 0}
        quantities = {name: np.where(trials, went, np.nan) for name, trials in due.items()}
    elif animal.task.go_nogo:
        quantities["go_share"] = went
    quantities["no_response_share"] = animal.choice == 0
    if not fitted.no_performance:
        types = fitted.types(_performance_as_met(fitted))
        for k in (1, 3):
            quantities[f"share_type_{k}"] = fitted.usage.on_trials(types == k) > 0.5
    trials = pd.DataFrame(quantities, dtype=np.float32)
    trials = trials.assign(
        session=session, trial=np.arange(len(session)) - animal.session_starts[session]
    )
    pairs = []
    for number, name in enumerate(fitted.limits.conditions):
        levels = condition_levels(animal, name, fitted.settings)
        trials[f"condition_{number}"] = np.select([*levels.values(), True], [*levels, ""], "")
        pairs += [(name, level, reference) for reference, level in combinations(levels, 2)]
    return {
        "_condition_trials": trials[fitted.judged[session]],
        "_condition_pairs": pd.DataFrame(pairs, columns=COMPARISON),
    }


def _performance_as_met(fitted: FittedAnimal) -> NDArray[np.floating]:
    """(draws, labels, sessions) with the user's regressors as they were there, in place of 0.

    What a state that met only the drug would do without it is all prior, which is flat. Taken at
    0, drug days would hold more flat states even if the drug did nothing.
    """
    usage = fitted.usage
    performance, active = usage.measures["performance"].copy(), usage.trials > 0
    if not usage.psychometrics.by_trial and (
        factors := own_factors(fitted.animal, fitted.settings.regressors)
    ):
        means = {
            name: usage.totals(x)[active] / usage.trials[active] for name, x in factors.items()
        }
        performance[active] = usage.psychometrics.measures(usage.weights[active], means)[
            "performance"
        ]
    return performance


def of_cohort(cohort: Cohort) -> Tables:
    """Each animal's difference in each quantity that varies, and the test of their mean."""
    if not cohort.limits.conditions:
        return {}
    numbers, subjects = pd.factorize(cohort["_condition_trials"]["subject"])
    trials, tests, animals = cohort["_condition_trials"].assign(subject=numbers), [], []
    for pair in cohort["_condition_pairs"][COMPARISON].drop_duplicates().to_dict("records"):
        level = trials[f"condition_{cohort.limits.conditions.index(pair['condition'])}"]
        own = trials.assign(on=1.0 * (level == pair["level"]))
        own = own[level.isin([pair["level"], pair["reference"]])]
        for quantity in (name for name in QUANTITIES if name in own and own[name].nunique() > 1):
            series = own[["subject", "session", "trial", "on"]].assign(value=own[quantity]).dropna()
            differences, test = compare(series)
            keys = pair | {"quantity": quantity}
            finding = {"finding": "states" if quantity.startswith("share_type") else None}
            tests.append(keys | test | finding)
            animals += [
                {"subject": subjects[number], **keys, "difference": difference, **finding}
                for number, difference in zip(differences.index, differences, strict=True)
            ]
    if not tests:
        return {}
    table = with_holm(pd.DataFrame(tests), "condition")
    name = "{condition}:{level}-{reference}:{quantity}".format_map
    measures = [
        {"subject": row["subject"], **measure(name(row), row["difference"], row["finding"], ())}
        for row in animals
    ]
    return {
        "conditions": pd.DataFrame(animals),
        "condition_tests": table,
        "measures": pd.DataFrame(measures),
    }


def sentences(cohort: Cohort) -> Iterator[Sentence]:
    tests = cohort.tables.get("condition_tests", pd.DataFrame(columns=COMPARISON))
    for name in cohort.limits.conditions:
        if name not in set(tests["condition"]):
            yield Sentence(f"Nothing is compared by {name}: no animal has two of its values.")
    for (condition, level, reference), rows in tests.groupby(COMPARISON, sort=False):
        pair = f"{level} against {reference} ({condition})"
        if rows["p"].isna().all():
            yield Sentence(f"Within animals, {pair} cannot be tested. {rows['reason'].iloc[0]}")
        for _, own in rows.dropna(subset="p").groupby("finding", dropna=False, sort=False):
            finding = next(iter(own["finding"].dropna()), None)
            for found, alike in own.groupby(own["p_holm"] <= LEVEL, sort=False):
                changes = [
                    f"{QUANTITIES[row['quantity']]} ({_effect(row)})" for _, row in alike.iterrows()
                ]
                verb = "changed" if found else "was not found to change"
                text = f"Within animals, {pair} {verb} {joined(changes, 'and' if found else 'or')}."
                yield Sentence(text, finding, f"the states under {pair}")


def _effect(test: pd.Series) -> str:
    ends = effect(test).replace(" (", ", from ")
    return f"by {ends.rstrip(')')}; {corrected_p(test['p_holm'])}"


ANALYSIS = Analysis(
    rank=30,
    question="Did the conditions matter?",
    finding=None,
    figures={"conditions": "conditions"},
    sentences=sentences,
    methods=(
        "Conditions were compared within animals, between neighbouring sessions or trials, after "
        "the cohort's mean at that session or trial had been taken out. Where the animals shared "
        "one schedule, the difference had to hold across its cycles as well as across animals. The "
        "t-tests of each condition were corrected by Holm's method."
    ),
    of_animal=of_animal,
    of_cohort=of_cohort,
)
