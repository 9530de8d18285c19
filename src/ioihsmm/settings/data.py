"""Settings: where the trials come from, and how their table is laid out."""

import io
import os
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from .ibl import IblSettings
from .section import Section, recorded_if_set
from .simulation import SimulationSettings
from .text import Text, Texts, value_key


class ColumnSettings(Section):
    """Your table's names for the columns. Empty takes the column of the standard name, if there
    is one; `false` leaves that column unread."""

    subject: Literal[False] | Text | tuple[Text, ...] | None = None
    """The animal; several columns are joined by `_`. Without it: from the file's path."""
    session: Literal[False] | Text | tuple[Text, ...] | None = None
    """Numbers, dates or text; several columns are joined by `_`. With `false`, each file is one
    session."""
    trial: Literal[False] | Text | None = None
    """A whole number that orders a session's trials. Without it: the order of the rows."""
    stimulus: Literal[False] | Text | None = None
    """Signed strength; or unsigned, together with `side`. With `false` and no `side`, the task has
    no stimulus."""
    side: Text | None = None
    """The stimulus's side; read only if named here. Without `stimulus`, the strength is 1."""
    choice: Text | None = None
    """The response."""
    reward: Literal[False] | Text | tuple[Text, ...] | None = None
    """The outcome; of several columns, rewarded if any says so. Without it: whether the choice is
    correct."""
    correct: Text | None = recorded_if_set(None)
    """The better side, in the codes of `data.choice`; read only if named here. Naming the column
    of rewards means that the rewarded side is the correct one. Without it: the stimulus's side."""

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
        (one, these), (other, those), *_ = self
        if bool(these) != bool(those):
            raise ValueError(f"expected values for both {one} and {other}, found only one's")
        return self


class SideCoding(Coding):
    """The values of the side column. Left empty, they are `left` and `right`, `L` and `R`, or
    −1 (left) and 1 (right)."""

    left: Texts = ()
    """The value, or list of values, for a stimulus on the left."""
    right: Texts = ()
    """The same for the right."""


class ChoiceCoding(Coding):
    """The values of the choice column. Left empty, they are `left` and `right`, or `L` and `R`:
    numbers are never guessed."""

    left: Texts = ()
    """The value, or list of values, for a leftward choice."""
    right: Texts = ()
    """The same for a rightward choice."""
    none: Texts = ()
    """Values for no response, besides an empty cell and `NA`."""


class RewardCoding(Coding):
    """The values of the reward column. Left empty, they are 1 and 0 (or −1), `true` and `false`,
    or `yes` and `no`. An empty cell is unknown."""

    rewarded: Texts = ()
    """The value, or list of values, for a rewarded trial."""
    unrewarded: Texts = ()
    """The same for a trial without reward."""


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
    positive: Literal["right", "left"] = recorded_if_set("right")
    """The side on which a positive stimulus lies."""
    keep: dict[Text, Texts] = recorded_if_set({})
    """The rows to use, by a value or list of values for some columns: `{phase: training}`."""
    within_session: Texts = recorded_if_set(())
    """Columns that look like a new animal or day, but do change within a session."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """The order of day, month and year in the sessions' dates, where that is not evident."""
    session_order: Literal["natural", "rows", "names"] = "natural"
    """`natural` sorts sessions by number, date or name, and asks where that is unclear; `rows`
    keeps their order in the table; `names` sorts by their numbers and letters, from the left."""
    path_names: str | None = recorded_if_set(None)
    """Which parts of a file's path name its subject and its session, where it has no such column:
    `{subject}_{session}`, or `{subject}/{session}/*`."""
    encoding: str | None = None
    """Encoding of text files, such as `shift_jis`; empty tells UTF-8, UTF-16 and `cp1252` apart."""
    sheet: Text | None = None
    """The sheet to read, in a workbook that has trials on several."""
    columns: ColumnSettings = ColumnSettings()
    choice: ChoiceCoding = ChoiceCoding()
    side: SideCoding = SideCoding()
    reward: RewardCoding = RewardCoding()
    ibl: IblSettings = IblSettings()
    simulation: SimulationSettings = SimulationSettings()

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
        fields = sorted(re.findall(r"\{[^}]*\}", pattern or "{subject}"))
        if fields not in (["{session}"], ["{subject}"], ["{session}", "{subject}"]):
            raise ValueError(f"expected {{subject}} or {{session}}, once each, found {pattern!r}")
        return pattern

    @model_validator(mode="before")
    @classmethod
    def _table_is_the_source(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and isinstance(given.get("table"), str | os.PathLike):
            return {**given, "source": "table", "table": os.fspath(given["table"])}
        return given
