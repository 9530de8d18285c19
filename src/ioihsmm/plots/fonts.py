"""Fonts for names in scripts that the figures' own font lacks, such as Chinese."""

import warnings
from collections.abc import Iterator
from functools import cache

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, findfont, fontManager, get_font
from matplotlib.text import Text
from matplotlib.ticker import ScalarFormatter

from ..errors import InputWarning

FONT = "DejaVu Sans"
_NOTE = "Boxes: no installed font has these characters"


def supply_fonts(figure: Figure) -> None:
    """Give each text installed fonts that have its characters, or say that there are none."""
    lacking = False
    for text in _texts(figure):
        foreign = [character for character in text.get_text() if _is_foreign(character)]
        fonts = [font for font in map(_font_with, foreign) if font]
        lacking |= len(fonts) < len(foreign)
        if fonts:  # such fonts seldom have a bold
            text.set(family=[FONT, *dict.fromkeys(font.name for font in fonts)], weight="normal")
    if lacking and not any(text.get_text() == _NOTE for text in figure.texts):
        figure.text(0.995, 0.002, _NOTE, size=6, ha="right", va="bottom")
        warnings.warn(
            "A name has characters that no installed font has, so figures show boxes. For Chinese, "
            "Japanese and Korean, install Noto Sans CJK, and delete the fontlist files in "
            f"{matplotlib.get_cachedir()}.",
            InputWarning,
            stacklevel=1,
        )


def _texts(artist: Artist) -> Iterator[Text]:
    """Like `findobj`, which is slow because it makes ticks of every axis, needed or not."""
    if isinstance(artist, Text):
        yield artist
    elif isinstance(artist, Axis):
        yield artist.label
        if not isinstance(artist.get_major_formatter(), ScalarFormatter):
            yield from artist.get_majorticklabels()
    else:
        for child in artist.get_children():
            yield from _texts(child)


@cache
def _is_foreign(character: str) -> bool:
    return not character.isascii() and not get_font(findfont(FONT)).get_char_index(ord(character))


@cache
def _font_with(character: str) -> FontEntry | None:
    """Sans-serif if there is one. Last Resort has a box for everything."""
    upright = (f for f in fontManager.ttflist if f.style == "normal" and "Resort" not in f.name)
    for font in sorted(upright, key=lambda f: ("Sans" not in f.name, f.weight != 400, f.name)):
        try:
            if get_font(font.fname).get_char_index(ord(character)):
                return font
        except (OSError, RuntimeError):  # uninstalled since Matplotlib listed it, or damaged
            continue
    return None
