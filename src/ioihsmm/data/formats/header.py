"""Column names: when two are the same, and which row of a file holds them."""

import re
import unicodedata
from collections.abc import Collection, Hashable, Sequence
from functools import lru_cache

SEARCHED_ROWS = 200


@lru_cache(maxsize=4096, typed=True)  # a header is sought among many cells that repeat
def name_key(name: Hashable) -> str:
    """What all spellings of a column's name share: `Session num` and `session_num`."""
    text = unicodedata.normalize("NFKC", str(name)).casefold()
    return "_".join(re.findall(r"[^\s_\-#\ufeff\u200b]+", text))


def words(name: str) -> list[str]:
    """The words of a name, however they are joined: `Mouse.ID`, `mouseId` and `mouse id`."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def find_header(
    rows: Sequence[Sequence[Hashable]], wanted: Collection[str]
) -> tuple[int, int, int]:
    """How many `wanted` names the likeliest header has, its filled cells, and its position.

    That is the first row with the most of those names or, if none has any, the first widest.
    """
    keys = set(map(name_key, wanted))
    best = (0, 0, 0)
    for position, row in enumerate(rows):
        cells = [name_key(cell) for cell in row if cell is not None]
        known, filled = len(keys.intersection(cells)), sum(map(bool, cells))
        if known > best[0] or (not best[0] and filled > best[1]):
            best = (known, filled, position)
    return best
