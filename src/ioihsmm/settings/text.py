"""Types for settings that quote a user's table: names and values, which are always text."""

import math
import unicodedata
from typing import Annotated, Any

from pydantic import BeforeValidator

_SYNONYMS = {"yes": "true", "no": "false"}  # other YAML readers turn the former into the latter


def value_key(text: str) -> str:
    """What all spellings of a value share: `Left` and `left`, `1` and `1.0`, `yes` and `true`."""
    word = unicodedata.normalize("NFKC", text).strip().casefold().replace("−", "-")
    try:
        number = float(word.replace(",", "."))
    except ValueError:
        return _SYNONYMS.get(word, word)
    return repr(number + 0.0).removesuffix(".0") if math.isfinite(number) else word


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


Text = Annotated[str, BeforeValidator(_as_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_as_list)]
