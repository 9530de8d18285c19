"""The list of a study's animals, which tells the rules what to do and how large it is."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from ..support.files import write_json
from .kinds import fingerprint
from .provenance import read_json


@dataclass(frozen=True)
class Member:
    """An animal of the input.

    Attributes:
        content: A hash of its table.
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
    """The animals to fit, by folder name, and the others.

    Attributes:
        simulation: The key of the simulated mice, if these are they.
    """

    fitted: dict[str, Member] = field(default_factory=dict)
    unfitted: list[Member] = field(default_factory=list)
    simulated: bool = False
    warnings: list[str] = field(default_factory=list)
    simulation: str = ""

    @property
    def input_hash(self) -> str:
        return fingerprint({member.subject: member.content for member in self.fitted.values()})

    @property
    def subjects(self) -> list[str]:
        """The names of all animals, fitted or not."""
        return [member.subject for member in (*self.fitted.values(), *self.unfitted)]

    def write(self, path: Path) -> None:
        write_json(asdict(self), path)

    @classmethod
    def read(cls, path: Path) -> Self:
        """The roster at `path`; an empty one before the first run, or if it is damaged."""
        saved = read_json(path)
        try:
            fitted = {animal: Member(**member) for animal, member in saved["fitted"].items()}
            unfitted = [Member(**member) for member in saved["unfitted"]]
            simulation = saved.get("simulation", "")
            return cls(fitted, unfitted, saved["simulated"], saved["warnings"], simulation)
        except (KeyError, TypeError):
            return cls()
