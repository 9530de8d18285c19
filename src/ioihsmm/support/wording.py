"""Small pieces of the messages that users read."""

from collections.abc import Collection


def counted(number: int, noun: str) -> str:
    """A number of things.

    >>> counted(1, "state"), counted(1200, "trial")
    ('1 state', '1,200 trials')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(texts: Collection[str], most: int = 15) -> str:
    """Users' texts for a message: quoted, and neither too many nor too long."""
    shown = [repr(text if len(text) <= 60 else text[:60] + "…") for text in list(texts)[:most]]
    return ", ".join(shown) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
