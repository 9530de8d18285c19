"""Numbers as captions and the report's sentences write them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def number(value: float, spec: str = ".2f") -> str:
    """With a proper minus sign."""
    return format(value, f"z{spec}").replace("-", "−")


def percent(share: float) -> str:
    """Such as "2.5%"."""
    return f"{round(100 * share, 6):g}%"


def p_value(p: float) -> str:
    """Such as "p = 0.032"."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def corrected_p(p: float) -> str:
    """Such as "corrected p = 0.032"."""
    return f"corrected {p_value(p)}"


def with_interval(
    value: float, low: float, high: float, *, share: bool = False, decimals: int | None = None
) -> str:
    """As a percentage if it is a `share`, else with as many decimals as its size calls for.

    >>> with_interval(0.25, -0.1, 0.6), with_interval(1234.5, float("nan"), float("nan"))
    ('0.25 (−0.10 to 0.60)', '1,234')
    """
    size = np.nanmax(np.abs([value, low, high]))
    decimals = (
        sum(0 < size < limit for limit in (100, 2, 0.2, 0.02)) if decimals is None else decimals
    )
    spec = ".0%" if share else f",.{decimals}f"
    ends = f" ({number(low, spec)} to {number(high, spec)})"
    return number(value, spec) + ("" if np.isnan(low + high) else ends)


def effect(test: pd.Series, name: str = "difference", *, share: bool = False) -> str:
    """The column `name` of a row of a table, with its interval."""
    return with_interval(*test[[name, "ci_low", "ci_high"]], share=share)


def joined(texts: Sequence[str], last: str = "and") -> str:
    """Such as "a, b and c"."""
    return f" {last} ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def named(measure: str) -> str:
    """Such as "late d′"."""
    return measure.replace("d_prime", "d′").replace("no_response", "no-response").replace("_", " ")


def in_words(*measures: str) -> str:
    """Such as "the number of states and late performance"."""
    words = list(map(named, measures))
    counts = ("states", "sessions to", "trials to")
    return joined([f"the number of {name}" if name.startswith(counts) else name for name in words])


def capital(text: str) -> str:
    """With its first letter in upper case, and the others as they are."""
    return text[:1].upper() + text[1:]
