"""What was found, in a few plain sentences that are made from the population's tables."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..settings.analysis import AnalysisSettings
from ..support.wording import counted
from .conditions import COMPARISON, QUANTITIES
from .disengagement import NO_RESPONSE
from .estimates import CREDIBLE
from .inference import LEVEL
from .measures import TIMES, describe
from .phrases import capital, joined, p_value, percent, with_interval
from .verdicts import FINDINGS, unconverged, verdict_column

Tables = Mapping[str, pd.DataFrame]


class _Sentence(NamedTuple):
    topic: str
    text: str
    findings: tuple[str | None, ...] = ()


def summary(tables: Tables, limits: AnalysisSettings) -> pd.DataFrame:
    """A row per sentence: its `topic`, its `text`, and the animals not converged on it."""
    tables = {name: t[t["included"]] if "included" in t else t for name, t in tables.items()}
    animals, rows = tables["subjects"], []
    sentences = [_Sentence("convergence", "No animal has converged, and all are left out.")]
    if len(animals):
        sentences = [
            *_learning(tables, limits),
            *_states(tables),
            *_disengagement(tables),
            *_slopes(tables),
            *_groups(tables),
            *_traits(tables),
            *_conditions(tables),
            *_convergence(animals),
        ]
    for topic, text, findings in sentences:
        doubtful = {name for finding in findings for name in unconverged(animals, finding)}
        rows.append({"topic": topic, "text": text, "unconverged_animals": len(doubtful)})
    return pd.DataFrame(rows)


def median_session(curve: pd.DataFrame) -> int | None:
    """The session by which half of the animals have reached a stage, on its Kaplan-Meier curve."""
    halfway = curve.loc[curve["reached_pooled"] >= 0.5 - 1e-9, "session_number"]
    return int(halfway.iloc[0]) if len(halfway) else None


def _learning(tables: Tables, limits: AnalysisSettings) -> Iterator[_Sentence]:
    subjects = tables["subjects"]
    for reason in subjects["no_performance"].dropna().unique():
        yield _Sentence("learning", f"Performance, types and stages are left out. {reason}")
    if (animals := subjects.dropna(subset="p_learned")).empty:
        return
    text = (
        f"{(animals['p_learned'] >= 0.5).sum()} of {counted(len(animals), 'animal')} learned, "
        "which means reaching stage 3, in which most trials are in states with a performance of "
        f"{limits.type_3_performance:.0%} or more."
    )
    medians = {k: median_session(curve) for k, curve in tables["time_to_stage"].groupby("stage")}
    if reached := [f"stage {k} by session {median}" for k, median in medians.items() if median]:
        text += f" {'It' if len(animals) == 1 else 'Half of all'} had reached {joined(reached)}."
    yield _Sentence("learning", text, ("stages",))

    curve = tables["curves"].query("over == 'timeline'")["performance"][: limits.timeline_points]
    if len(known := curve.dropna()):
        judged = " with enough responses" * bool(curve.iloc[[0, -1]].isna().any())
        text = (
            f"Mean performance was {known.iloc[0]:.0%} in the first session{judged} and "
            f"{known.iloc[-1]:.0%} in the last."
        )
        yield _Sentence("learning", text, ("learning_curve",))
    times = tables["measures"].query("measure == 'sessions_to_criterion'")
    text = (
        f"By their choices alone, {(~times['censored']).sum()} of {len(times)} met the criterion "
        f"of {percent(limits.criterion.accuracy)} correct in "
        f"{counted(limits.criterion.sessions, 'session')} running."
    )
    yield _Sentence("learning", text)


def _states(tables: Tables) -> Iterator[_Sentence]:
    states = tables["subjects"]["states_posterior"]
    spread = f" on average, from {states.min():.1f} to {states.max():.1f}" * (len(states) > 1)
    text = f"An animal had {states.mean():.1f} states{spread} (posterior means)."
    yield _Sentence("states", text, ("states",))
    means = tables["timeline_means"].query("quantity == 'states_in_use'")["mean_posterior"]
    thirds = [f"{third.mean():.1f}" for third in np.array_split(means.repeat(3).to_numpy(), 3)]
    text = (
        f"A session used {joined(thirds)} of them in the first, middle and last third of training."
    )
    yield _Sentence("states", text, ("states_in_use",))
    shares = tables["subjects"]["switch_share"]
    spread = f" on average, from {shares.min():.0%} to {shares.max():.0%}" * (len(shares) > 1)
    text = f"Switches made {shares.mean():.0%} of an animal's change{spread}. The rest was gradual."
    yield _Sentence("states", text, ("states",))


def _disengagement(tables: Tables) -> Iterator[_Sentence]:
    if tables["disengagement"].empty:
        return
    animals = tables["disengagement"].query("sessions_posterior >= 0.5")
    if not (found := (animals["p_disengaged"] >= CREDIBLE).sum()):
        return
    text = (
        f"In {found} of the {counted(len(animals), 'animal')} that ended with a good state, the "
        "last sessions credibly held a worse one too."
    )
    for test in tables["disengagement_tests"].query(f"p_holm <= {LEVEL}").itertuples():
        what = (
            "the share of trials without a response" if test.column == NO_RESPONSE else test.column
        )
        way = "higher" if test.difference > 0 else "lower"  # type: ignore[operator]
        text += f" In it, {what} was {way} ({_corrected(test.p_holm)})."
    yield _Sentence("disengagement", text, ("states",))


def _slopes(tables: Tables) -> Iterator[_Sentence]:
    test = tables["asymmetry_prediction"].iloc[0]
    if pd.isna(test["p"]):
        return
    claim = "was not found to predict the later difference between the two sides' slopes"
    if test["p"] <= LEVEL:
        verb = "predicted" if test["ci_low"] * test["ci_high"] > 0 else "may predict"
        side = "preferred" if test["r"] > 0 else "other"
        claim = f"{verb} a steeper slope on the {side} side, late in training"
    text = (
        f"Early bias {claim}: r = {with_interval(*test[['r', 'ci_low', 'ci_high']])}, "
        f"{p_value(test['p'])}, {counted(test['animals'], 'animal')}."
    )
    yield _Sentence("bias", text, ("learning_curve",))


def _groups(tables: Tables) -> Iterator[_Sentence]:
    for grouping, tests in _by(tables["group_tests"], "grouping"):
        found = tests[tests["p_holm_pooled"] <= LEVEL]
        if found.empty:
            yield _nothing("groups", f"differ by {grouping}", tests, "p_holm_pooled")
        for _, test in found.iterrows():
            effects = tables["group_effects"].merge(test[["grouping", "measure"]].to_frame().T)
            effects = effects.dropna(subset="difference_pooled")
            text = f"{_label(test)} differed by {grouping} ({_corrected(test['p_holm_pooled'])})"
            if len(effects):
                pair = effects.loc[effects["difference_pooled"].abs().idxmax()]
                ends = pair[["difference_pooled", "ci_low_pooled", "ci_high_pooled"]]
                text += f": {'at most, ' * (len(effects) > 1)}{pair['group']} less "
                text += f"{pair['reference']} was {with_interval(*ends)}"
            yield _Sentence(
                "groups", f"{text}.{_training(test)}", (describe(test["measure"]).finding,)
            )


def _traits(tables: Tables) -> Iterator[_Sentence]:
    for trait, tests in _by(tables["trait_tests"], "trait"):
        found = tests[tests["p_holm"] <= LEVEL]
        if found.empty:
            yield _nothing("traits", f"go with {trait}", tests, "p_holm")
        for _, test in found.iterrows():
            text = (
                f"{_label(test)} {'rose' if test['r'] > 0 else 'fell'} with {trait}: r = "
                f"{with_interval(*test[['r', 'ci_low', 'ci_high']])}, {_corrected(test['p_holm'])}."
            )
            yield _Sentence("traits", text + _training(test), (describe(test["measure"]).finding,))


def _conditions(tables: Tables) -> Iterator[_Sentence]:
    for (condition, level, reference), tests in _by(tables["condition_tests"], COMPARISON):
        subject = f"between {level} and {reference} ({condition}) within animals"
        if tests["reason"].notna().all():
            yield _Sentence(
                "conditions", f"Nothing is compared {subject}. {tests['reason'].iloc[0]}"
            )
        elif (found := tests[tests["p_holm"] <= LEVEL]).empty:
            yield _nothing("conditions", f"differ {subject}", tests, "p_holm")
        else:
            changes = [
                f"{QUANTITIES.get(test['quantity'], test['quantity'])} by "
                f"{with_interval(*test[['difference', 'ci_low', 'ci_high']])}, "
                + _corrected(test["p_holm"])
                for _, test in found.iterrows()
            ]
            text = f"Within animals, {level} against {reference} ({condition}) changed "
            yield _Sentence("conditions", f"{text}{'; '.join(changes)}.", _findings(found))


def _convergence(animals: pd.DataFrame) -> Iterator[_Sentence]:
    defined = [f for f in FINDINGS if animals[verdict_column(f)].notna().any()]
    counts = {FINDINGS[finding]: len(unconverged(animals, finding)) for finding in defined}
    total = counted(len(animals), "animal")
    if sound := [name for name, count in counts.items() if not count]:
        yield _Sentence("convergence", f"Converged for every animal: {joined(sound)}.")
    if not (doubtful := [f"{name} ({n} of {total})" for name, n in counts.items() if n]):
        return
    advice = (
        "To let the chains go on, raise sampler.max_sweeps (or sampler.sweeps, if it is set), and "
        "see that sampler.findings has these findings."
    )
    if animals["preset"].str.startswith("paper").any():
        advice = (
            "Set model.preset to flexible, the default, under which chains converge far sooner."
        )
    text = (
        f"Not converged: {joined(doubtful)}. These results may change with the "
        f"seed, so do not publish them yet. {advice}"
    )
    yield _Sentence("convergence", text)


def _by(table: pd.DataFrame, keys: Any) -> list[tuple[Any, pd.DataFrame]]:
    return list(table.groupby(keys, sort=False)) if len(table) else []


def _nothing(topic: str, what: str, tests: pd.DataFrame, p: str) -> _Sentence:
    if (tests := tests.dropna(subset=p)).empty:
        return _Sentence(topic, f"There are too few animals to test whether measures {what}.")
    text = (
        f"Of {counted(len(tests), 'measure')}, none was found to {what} (smallest "
        f"{_corrected(tests[p].min())}). With {counted(tests['animals'].max(), 'animal')}, that "
        "does not show that there is no effect."
    )
    return _Sentence(topic, text, _findings(tests))


def _findings(tests: pd.DataFrame) -> tuple[str, ...]:
    return tuple(tests["finding"].dropna())


def _label(test: pd.Series) -> str:
    return capital(describe(test["measure"]).label)


def _corrected(p: Any) -> str:
    return f"corrected {p_value(p)}"


def _training(test: pd.Series) -> str:
    """A warning if the effect does not hold among animals with equally many sessions."""
    if test["measure"] in TIMES or test["p_equal_training"] <= LEVEL:
        return ""
    p = "" if pd.isna(p := test["p_equal_training"]) else f" (allowing for it, {p_value(p)})"
    return f" The length of training may account for this{p}."
