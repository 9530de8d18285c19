"""The reference page of the settings: `python -m ioihsmm.settings.reference > docs/settings.md`."""

import sys
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import yaml
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from .load import sections

_INTRODUCTION = """\
# Settings

<!-- Generated from src/ioihsmm/settings: python -m ioihsmm.settings.reference > docs/settings.md -->

One YAML file holds the settings: `--config F` for `ioihsmm`, `--configfile F` for `snakemake`.
In Python, `config` takes its path or the same keys as nested dictionaries. Give only what differs
from the defaults. A heading such as `model.durations` stands for nested keys:

```yaml
seed: 1
model:
  labels: 20
  durations: {min_mean: 30}
```

Options on the command line outrank the file. Paths are relative to the working directory. An
unknown key is refused, with the nearest known one. [Trial tables](tables.md) explains `data` and
`regressors` with examples.
"""
_NOUNS = {bool: "`true`, `false`", int: "integer", float: "number", str: "text", Path: "path"}
_BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}


def reference() -> str:
    """Every setting with its default, its values and its description, as Markdown."""
    parts = [_INTRODUCTION]
    for path, section in sections():
        if path:
            parts.append(
                f"{'#' * (len(path) + 1)} `{'.'.join(path)}`\n\n{_line(section.__doc__)}\n"
            )
        rows = [
            f"| `{name}` | {_default(field)} | {_values(field.annotation)}{_bounds(field)} "
            f"| {_line(field.description)} |\n"
            for name, field in section.model_fields.items()
            if not isinstance(field.default, BaseModel)
        ]
        if rows:
            parts.append("| key | default | values | meaning |\n| --- | --- | --- | --- |\n")
            parts[-1] += "".join(rows)
    return "\n".join(parts)


def _line(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", r"\|")


def _default(field: FieldInfo) -> str:
    if field.default is None or field.default == ():
        return "empty"
    return _yaml(str(field.default) if isinstance(field.default, Path) else field.default)


def _yaml(value: Any) -> str:
    text = yaml.safe_dump(value, default_flow_style=True, width=sys.maxsize)
    return f"`{text.splitlines()[0]}`"


def _values(kind: Any) -> str:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        bounds = [_bounds(extra) for extra in arguments[1:] if isinstance(extra, FieldInfo)]
        return _values(arguments[0]) + "".join(bounds)
    if origin is Literal:
        return ", ".join(map(_yaml, arguments))
    if origin in (Union, UnionType):
        return " or ".join(_values(each) for each in arguments if each is not NoneType)
    if origin is tuple:
        length = "" if arguments[-1] is ... else f" of {len(arguments)}"
        return f"list{length}: {_values(arguments[0])}"
    return _NOUNS[kind]


def _bounds(field: FieldInfo) -> str:
    limits = [
        f" {sign} {getattr(constraint, name)}"
        for name, sign in _BOUNDS.items()
        for constraint in field.metadata
        if hasattr(constraint, name)
    ]
    return ",".join(limits)


if __name__ == "__main__":
    sys.stdout.buffer.write(reference().encode())
