"""Every signal of every animal against its states, as tidy tables."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd
from natsort import natsorted
from scipy.stats import false_discovery_control

from ...posterior.posterior import Posterior
from .signals import Recording, Signals
from .within_session import Row, WithinSessionTest

TEST_COLUMNS = {
    **dict.fromkeys(["subject", "signal"], "str"),
    "converged": "boolean",
    **dict.fromkeys(["trials", "sessions", "switching_sessions"], "Int64"),
    **dict.fromkeys(["p", "q"], "float"),
    "reason": "str",
}
EFFECT_COLUMNS = {
    **dict.fromkeys(["subject", "signal"], "str"),
    **dict.fromkeys(["state", "reference", "sessions"], "int"),
    **dict.fromkeys(["difference", "ci_low", "ci_high", "sd"], "float"),
}


def signal_tables(posteriors: Iterable[Posterior], signals: Signals) -> dict[str, pd.DataFrame]:
    """`tests`, a row per animal and signal, and `effects`, a row per such test and pair of states.

    `q` is Benjamini and Hochberg's correction over all rows that have a `p`; the others give
    their `reason`. The posteriors are read one at a time.
    """
    found: dict[str, list[Row]] = {}
    effects = []
    for posterior in posteriors:
        subject, converged = posterior.animal.subject, posterior.diagnostics["converged"]
        recording = signals.of(posterior.animal)
        results = _tests(posterior, recording)
        own = [{"signal": name} | results[name][0] for name in recording.signals]
        own = own or [{"reason": "the animal has no signals"}]
        found[subject] = [row | {"converged": converged} for row in own]
        for name in recording.signals:
            effects += [{"subject": subject, "signal": name} | row for row in results[name][1]]
    rows = [
        {"subject": subject} | row
        for subject in natsorted(signals.subjects)
        for row in found.get(subject, [{"reason": "the animal has no fit"}])
    ]
    tests = _table(rows, TEST_COLUMNS)
    tested = tests["p"].notna()
    tests.loc[tested, "q"] = false_discovery_control(tests.loc[tested, "p"])
    return {"tests": tests, "effects": _table(effects, EFFECT_COLUMNS)}


def _tests(posterior: Posterior, recording: Recording) -> dict[str, tuple[Row, list[Row]]]:
    """Signals that were recorded on the same trials share most of their test's work.

    A session in which a signal is constant, as that of a lost unit is, counts as not recorded.
    """
    alike, results = defaultdict(list), {}
    firsts, session = posterior.animal.session_starts[:-1], posterior.animal.session_index
    for name, values in recording.signals.items():
        varies = np.fmax.reduceat(values, firsts) > np.fmin.reduceat(values, firsts)
        if varies.any():
            alike[(np.isfinite(values) & varies[session]).tobytes()].append(name)
        else:
            results[name] = {"reason": "the signal is constant within sessions"}, list[Row]()
    for recorded, names in alike.items():
        test = WithinSessionTest(posterior, np.frombuffer(recorded, bool), recording.covariates)
        results |= {name: test(recording.signals[name]) for name in names}
    return results


def _table(rows: list[Row], columns: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(columns)).astype(columns)
