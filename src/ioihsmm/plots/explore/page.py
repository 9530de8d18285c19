"""The page as one file, with its data and plotly.js packed inside."""

import base64
import gzip
import html
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import jinja2
import pandas as pd
from plotly.offline import get_plotlyjs

from ...errors import InputError
from ...posterior.posterior import Posterior
from ...posterior.verdict import mean_states, share_of_change
from ...support.files import write_text
from ...support.wording import counted
from ..animal import Heading
from .content import content

_SCRIPTS = ("text", "stack", "measures", "training", "session", "state", "main")


@dataclass(frozen=True, repr=False)
class Page:
    """An animal's interactive view. A notebook shows it, and `save` writes it for a browser.

    Attributes:
        subject: The animal's name.
        html: The whole page, which needs no network or server.
    """

    subject: str
    html: str

    def save(self, path: Path | str) -> None:
        """Write the page to a file whose name ends in `.html`."""
        file = Path(str(path)).expanduser()
        if file.suffix.lower() not in (".html", ".htm") or file.is_dir():
            raise InputError(f"path: expected a file that ends in .html, found {str(path)!r:.60}.")
        write_text(self.html, file)

    def _repr_html_(self) -> str:
        """In a frame, so that the page and the notebook cannot touch each other."""
        return (
            '<iframe title="ioihsmm" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 860px; border: 0" srcdoc="{html.escape(self.html)}">'
            "</iframe>"
        )

    def __repr__(self) -> str:
        return f"<Page of {self.subject}: a notebook shows it, and .save('explore.html') writes it>"


def explore_page(
    posterior: Posterior, tables: Mapping[str, pd.DataFrame], looks: pd.DataFrame
) -> Page:
    """`tables` holds each of `PAGE_TABLES`, and `looks` is from `state_looks`."""
    animal, heading = posterior.animal, Heading.of(posterior)
    data = content(posterior, tables, looks, heading)
    text = _template().render(
        heading=heading,
        curves=Heading.of(posterior, "learning_curve"),
        states=mean_states(posterior),
        size=f"{counted(len(animal.sessions), 'session')}, {counted(len(animal.x), 'trial')}",
        share_of_change=share_of_change(posterior.diagnostics),
        data=_packed(json.dumps(data, allow_nan=False, separators=(",", ":"))),
    )
    return Page(animal.subject, text)


@cache
def _template() -> jinja2.Template:
    def source(name: str) -> str:
        return files(__package__).joinpath(name).read_text(encoding="utf-8")

    fixed = {
        "style": source("page.css"),
        "script": "\n".join(source(f"{name}.js") for name in _SCRIPTS),
        "library": _packed(get_plotlyjs()),
    }
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(source("page.html"), fixed)


def _packed(text: str) -> str:
    """Without a date. A higher level would take twice as long, to save a twentieth."""
    return base64.b64encode(gzip.compress(text.encode(), 4, mtime=0)).decode()
