"""Numbers as captions and the report's sentences write them."""

from collections.abc import Sequence

import numpy as np


def number(value: float, spec: str = ".2f") -> str:
    """With a proper minus sign."""
    return format(value, f"z{spec}").replace("-", "−")


def percent(share: float) -> str:
    """Such as "2.5%"."""
    return f"{round(100 * share, 6):g}%"


def p_value(p: float) -> str:
    """Such as "p = 0.032"."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def with_interval(value: float, low: float, high: float) -> str:
    """With as many decimals as its size calls for.

    >>> with_interval(0.25, -0.1, 0.6), with_interval(1234.5, float("nan"), float("nan"))
    ('0.25 (−0.10 to 0.60)', '1,234')
    """
    size = np.nanmax(np.abs([value, low, high]))
    spec = f",.{sum(size < limit for limit in (100, 2, 0.2, 0.02))}f"
    ends = f" ({number(low, spec)} to {number(high, spec)})"
    return number(value, spec) + ("" if np.isnan(low + high) else ends)


def joined(texts: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def capital(text: str) -> str:
    """With its first letter in upper case, and the others as they are."""
    return text[:1].upper() + text[1:]
