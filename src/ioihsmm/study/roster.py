"""The list of a study's animals, which tells the rules what to do and how large it is."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from ..support.files import write_json


def fingerprint(content: Any) -> str:
    """SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Member:
    """An animal of the input.

    Attributes:
        content: A hash of its table, or of the settings that simulate it.
        digest: A hash of the part of that which the sampler sees.
        reason: Why it has no fit.
    """

    subject: str
    sessions: int | None = None
    trials: int | None = None
    content: str | None = None
    digest: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Roster:
    """The animals to fit, by folder name, and the others. `fit_key` hashes the fits' settings."""

    fitted: dict[str, Member] = field(default_factory=dict)
    unfitted: list[Member] = field(default_factory=list)
    simulated: bool = False
    fit_key: str = ""
    warnings: list[str] = field(default_factory=list)

    @property
    def input_hash(self) -> str:
        return fingerprint({member.subject: member.content for member in self.fitted.values()})

    @property
    def subjects(self) -> list[str]:
        """The names of all animals, fitted or not."""
        return [member.subject for member in (*self.fitted.values(), *self.unfitted)]

    def has(self, animal: str, member: Member) -> bool:
        """Whether `animal` is here with the table that `member` has."""
        return animal in self.fitted and self.fitted[animal].content == member.content

    def write(self, path: Path) -> None:
        write_json(asdict(self), path)

    @classmethod
    def read(cls, path: Path) -> Self:
        """The roster at `path`; an empty one before the first run."""
        if not path.exists():
            return cls()
        saved = json.loads(path.read_bytes())
        fitted = {animal: Member(**member) for animal, member in saved["fitted"].items()}
        unfitted = [Member(**member) for member in saved["unfitted"]]
        return cls(**saved | {"fitted": fitted, "unfitted": unfitted})
