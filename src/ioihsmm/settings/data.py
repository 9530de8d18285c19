"""Settings: where the trials come from, and how their table is laid out."""

import io
import os
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from .ibl import IblSettings
from .section import Section
from .simulation import SimulationSettings
from .task import MAX_OPTIONS
from .text import Text, Texts, value_key


class ColumnSettings(Section):
    """Your table's names for the columns. Empty takes the standard name; `false` takes none."""

    subject: Literal[False] | Text | tuple[Text, ...] | None = None
    """The animal; a list of columns is joined by `_`."""
    session: Literal[False] | Text | tuple[Text, ...] | None = None
    """The same for the session. With `false`, each file is one."""
    trial: Literal[False] | Text | None = None
    """A whole number that orders a session's trials."""
    stimulus: Literal[False] | Text | None = None
    """Signed strength, or unsigned with `side`. With `options`, the cue's strength."""
    side: Text | None = None
    """The stimulus's side or the cued option, if named. Without `stimulus`, the strength is 1."""
    choice: Text | None = None
    """The response."""
    reward: Literal[False] | Text | tuple[Text, ...] | None = None
    """The outcome; of a list of columns, rewarded if any says so."""
    correct: Text | None = None
    """The better side or option, if named. Naming the rewards makes a rewarded choice correct."""
    available: Text | None = None
    """With `options`, the columns that say whether each could be chosen: `open_{option}`."""
    time: Text | None = None
    """A clock that orders trials without numbers."""
    date: Text | None = None
    """Dates or time stamps that order the sessions."""

    @property
    def has_stimulus(self) -> bool:
        return self.stimulus is not False or self.side is not None


class Coding(Section):
    """What a column's values mean. Each field is one meaning, and lists its spellings."""

    @model_validator(mode="after")
    def _one_meaning_each(self) -> Self:
        counts = Counter(key for _, values in self for key in set(map(value_key, values)))
        for key, count in counts.items():
            if count > 1:
                raise ValueError(f"the value {key!r} is given more than one meaning")
        fields = list(self)
        for (one, these), (other, those) in zip(fields[::2], fields[1::2], strict=False):
            if bool(these) != bool(those):
                raise ValueError(f"expected values for both {one} and {other}, found only one's")
        return self


class SideCoding(Coding):
    """The sides' codes, each a value or list. Empty takes words, initials, or −1 and 1."""

    left: Texts = ()
    """A stimulus on the left."""
    right: Texts = ()
    """On the right."""
    go: Texts = ()
    """One that calls for a go. Empty takes `go`, or the choices' code."""
    nogo: Texts = ()
    """One that calls for a no-go."""


class ChoiceCoding(SideCoding):
    """The choices' codes, each a value or list. Empty takes words or initials."""

    left: Texts = ()
    """A leftward choice."""
    right: Texts = ()
    """A rightward choice."""
    go: Texts = ()
    """A go. With `nogo`, in place of the sides, it makes the task go/no-go."""
    nogo: Texts = ()
    """A trial on which the animal held back; `""` is an empty cell."""
    none: Texts = ()
    """No response, besides an empty cell and `NA`."""


class RewardCoding(Coding):
    """The outcomes' codes, each a value or list."""

    rewarded: Texts = ()
    """A rewarded trial; `*` is any other filled cell."""
    unrewarded: Texts = ()
    """A trial without reward."""


class DataSettings(Section):
    """Where the trials come from, and how their table is laid out."""

    source: Literal["simulated", "table", "ibl"] = "simulated"
    """What the workflow fits. Giving `table` makes it `table`."""
    table: str | None = None
    """The trial table: a file, a folder or a glob, relative to the working directory."""
    subjects: Texts = ()
    """The animals to use; empty uses all."""
    full_strength: float = Field(1.0, gt=0)
    """The value of the strongest possible stimulus: 100 for a column in percent."""
    positive: Literal["right", "left"] = "right"
    """The side on which a positive stimulus lies."""
    keep: dict[Text, Texts] = Field({})
    """The rows to use, by values or lists: `{phase: training}`."""
    within_session: Texts = ()
    """Columns that look like a new animal or day, but do change within a session."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """`dmy`, `mdy` or `ymd`, for ambiguous dates."""
    session_order: Literal["natural", "rows", "names"] | tuple[Text, ...] = "natural"
    """`natural` asks where unclear; `rows` follows the table; `names` sorts from the left; or a
    list such as `[pre, post]`."""
    daily_sessions: bool | None = None
    """Whether `session` holds time stamps, whose days are the sessions."""
    invalid_times: Literal["drop", "keep"] | None = None
    """`drop` or `keep` the trials in an NWB file's invalid times."""
    path_names: str | None = None
    """Where a path names subject and session; a repeated field is joined by `_`."""
    encoding: str | None = None
    """Of text files, such as `shift_jis`."""
    sheet: Text | None = None
    """The sheet of a workbook to read."""
    options: Texts = ()
    """List of the codes of 2 to 12 responses, for a task that is not left against right."""
    repeats: bool = True
    """With `options`: false if the one chosen last cannot be chosen next, as in a maze."""
    columns: ColumnSettings = ColumnSettings()
    choice: ChoiceCoding = ChoiceCoding()
    side: SideCoding = SideCoding()
    reward: RewardCoding = RewardCoding()
    ibl: IblSettings = IblSettings()
    simulation: SimulationSettings = SimulationSettings()

    @property
    def listed_sessions(self) -> tuple[str, ...]:
        return () if isinstance(self.session_order, str) else self.session_order

    @field_validator("options")
    @classmethod
    def _distinct_options(cls, options: tuple[str, ...]) -> tuple[str, ...]:
        if options and not 2 <= len(options) <= MAX_OPTIONS:
            raise ValueError(f"expected 2 to {MAX_OPTIONS} options, found {len(options)}")
        keys = [value_key(option.replace(":", "/")) for option in options]
        for option, key in zip(options, keys, strict=True):
            if keys.count(key) > 1 or not key:
                raise ValueError(f"{option!r} is {'listed twice' if key else 'no name'}")
        return tuple(option.strip() for option in options)

    @model_validator(mode="after")
    def _one_task(self) -> Self:
        kinds = {
            "options": self.options,
            "go and nogo": self.choice.go or self.side.go,
            "left and right": self.choice.left or self.side.left or self.positive == "left",
        }
        if len(found := [kind for kind, given in kinds.items() if given]) > 1:
            raise ValueError(f"expected either {', or '.join(found)}, found settings for each")
        if self.side.go and not self.choice.go:
            raise ValueError("side.go and side.nogo need choice.go and choice.nogo")
        if self.columns.available and "{option}" not in self.columns.available:
            raise ValueError("expected {option} in columns.available, as in open_{option}")
        if not self.options and (self.columns.available or not self.repeats):
            raise ValueError("repeats and columns.available need options")
        if twice := set(map(value_key, self.options)) & set(map(value_key, self.choice.none)):
            raise ValueError(f"{min(twice)!r} is among both options and choice.none")
        return self

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
        except LookupError:
            raise ValueError(f"expected an encoding such as cp1252, found {encoding!r}") from None
        return encoding

    @field_validator("path_names")
    @classmethod
    def _usable_pattern(cls, pattern: str | None) -> str | None:
        parts = [re.findall(r"\{[^}]*\}", part) for part in (pattern or "{subject}").split("/")]
        fields = {field for part in parts for field in part}
        twice = any(len(set(part)) < len(part) for part in parts)
        if twice or not fields or fields - {"{subject}", "{session}"}:
            raise ValueError(
                f"expected {{subject}} or {{session}}, once each in a name, found {pattern!r}"
            )
        return pattern

    @model_validator(mode="before")
    @classmethod
    def _table_is_the_source(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and isinstance(given.get("table"), str | os.PathLike):
            return {**given, "source": "table", "table": os.fspath(given["table"])}
        return given
