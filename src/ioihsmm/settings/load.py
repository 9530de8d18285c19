"""Settings from a YAML file or a mapping, with errors that name the key."""

import difflib
import reprlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from ..errors import InputError
from . import Settings
from .model import ModelSettings


def load_settings(
    source: Path | str | Mapping[str, Any] | Settings | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Settings:
    """The defaults, changed by `source` (a YAML file or nested keys), then by `overrides`."""
    origin = "the settings"
    if isinstance(source, Path | str):
        origin, source = str(source), read_config(source)
    elif isinstance(source, Settings):
        source = _beyond_preset(source)
    elif not isinstance(source, Mapping | None):
        raise InputError(
            f"Expected settings as a YAML file's path or a dict, found {type(source).__name__}."
        )
    given = merged({}, source or {})
    try:
        if overrides and _spelled_out(given):
            whole = Settings.model_validate(given)
            given = _beyond_preset(whole)
            usual = Settings.model_validate({"data": whole.data, "model": whole.model}).regressors
            if whole.regressors.use == usual.use:
                given.get("regressors", {}).pop("use", None)
        return Settings.model_validate(merged(given, overrides or {}))
    except ValidationError as error:
        # A union reports once for each of its members: keep one line for each key.
        problems = dict(map(_explain, error.errors()))
        lines = [f"  {key}: {problem}" for key, problem in problems.items()]
        raise InputError("\n".join([f"Cannot use {origin}:", *lines])) from None


def _spelled_out(given: Mapping[str, Any]) -> bool:
    """Whether these settings are a record's, such as `Fit.settings`, and not a user's choice."""
    model = given.get("model")
    return isinstance(model, Mapping) and model.keys() >= ModelSettings.model_fields.keys()


def _beyond_preset(settings: Settings) -> dict[str, Any]:
    """What only followed from the preset is left out, so that it follows another preset too."""
    model = {"preset": settings.model.preset, **settings.model.changes()}
    return settings.model_dump(exclude_unset=True) | {"model": model}


def read_config(path: Path | str) -> dict[str, Any]:
    """A YAML file's nested keys, unchecked. `007`, `no` and `2019-08-06` stay as written."""
    try:
        with Path(path).expanduser().open("rb") as file:
            content = yaml.load(file, _Loader)
    except OSError as error:
        raise InputError(f"Cannot read the configuration {path}: {error.strerror}.") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid YAML: {error}\nIndent with spaces, and put a value that starts "
            "with * or %, or holds a colon, in quotes."
        ) from None
    if not isinstance(content, dict | None):
        raise InputError(f"{path}: expected lines of `key: value`, found {reprlib.repr(content)}.")
    return content or {}


def sections(
    section: type[BaseModel] = Settings, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], type[BaseModel]]]:
    """Every group of settings, with the keys that lead to it, parents first."""
    yield path, section
    for name, field in section.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from sections(type(field.default), (*path, name))


class _Loader(yaml.SafeLoader):
    """Reads a value as a number or a truth value only if that loses nothing of its spelling.

    The rest stays text, which pydantic converts where a setting wants a number.
    """

    def construct_as_written(self, node: yaml.ScalarNode) -> Any:
        if node.value.lower() in ("true", "false"):
            return node.value.lower() == "true"
        try:
            number = float(node.value) if "." in node.value else int(node.value)
        except ValueError:
            return node.value
        return number if str(number) == node.value else node.value

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for position, (key, _) in enumerate(node.value):
            if key.value in keys[:position]:
                problem = f"the key {key.value!r} occurs twice; join the two"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


for _kind in ("bool", "int", "float", "timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", _Loader.construct_as_written)


def merged(
    base: Mapping[str, Any], changes: Mapping[str, Any], path: tuple[str, ...] = ()
) -> dict[str, Any]:
    """`base` with `changes` laid over it, section by section. An empty section changes nothing."""
    groups = dict(sections())
    result = dict(base)
    for key, value in changes.items():
        if (*path, key) not in groups or not isinstance(value, Mapping | None):
            result[key] = value
        else:
            below = base.get(key)
            below = below.model_dump() if isinstance(below, BaseModel) else below
            result[key] = merged(
                below if isinstance(below, Mapping) else {}, value or {}, (*path, key)
            )
    return result


def _explain(error: Any) -> tuple[str, str]:
    """The dotted key of one of pydantic's errors, and what is wrong with it."""
    groups = dict(sections())
    location = tuple(map(str, error["loc"]))
    depth = max(n for n in range(len(location) + 1) if location[:n] in groups)
    key = ".".join(location[: depth + 1]) or "settings"
    if error["type"] == "extra_forbidden" and len(location) == depth + 1:
        return key, f"unknown setting. The nearest is {_nearest(location)}."
    if error["type"] == "value_error":
        return key, f"{error['ctx']['error']}."
    # Somebody may put a password among the download's settings: it must not reach a log.
    found = "something else" if location[:2] == ("data", "ibl") else reprlib.repr(error["input"])
    if location in groups:
        return key, f"expected keys ({', '.join(groups[location].model_fields)}), found {found}."
    expected = error["msg"].replace("Input should be", "expected").replace("tuple", "list")
    within = f"{location[-1]}: " if error["type"] in ("extra_forbidden", "missing") else ""
    return key, f"{within}{expected}, found {found}."


def _nearest(location: tuple[str, ...]) -> str:
    """The known key most like an unknown one, which may be misspelt or in the wrong section."""

    def likeness(known: tuple[str, ...]) -> float:
        name = location[-1].rpartition(".")[2].lower()
        spelling = difflib.SequenceMatcher(None, name, known[-1]).ratio()
        place = difflib.SequenceMatcher(None, ".".join(location), ".".join(known)).ratio()
        return spelling + place / 2 + 0.2 * (known[:-1] == location[:-1])

    keys = [(*path, name) for path, section in sections() for name in section.model_fields]
    nearest = ".".join(max(keys, key=likeness))
    return f"{nearest}, written as nested keys" if "." in location[-1] else nearest
