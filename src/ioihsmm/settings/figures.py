"""Settings: what the figures show."""

from typing import Self

from pydantic import model_validator

from .section import Section
from .text import Text


class FigureSettings(Section):
    """What the figures show."""

    subject: Text | None = None
    """The animal of the workflow's figures 1 and 2; empty takes the first."""
    session: Text | None = None
    """Figure 2's session, for `subject` or else for every animal; empty takes the one with the
    most states in use."""
    trials: tuple[int, int] | None = None
    """The numbers of the first and last trial of `session` in figure 2; empty shows them all."""
    pdf: bool = False
    """Save each animal's own figures as PDF too. Those of the whole study always are."""

    @model_validator(mode="after")
    def _a_range(self) -> Self:
        if self.trials and self.trials[0] > self.trials[1]:
            raise ValueError("trials must be [first, last], in that order")
        if self.trials and self.session is None:
            raise ValueError("trials needs the session that they are in")
        return self

    def excerpt(self, subject: str) -> tuple[str | None, tuple[int, int] | None]:
        """The session and trials that were asked for in this animal's figure 2."""
        return (self.session, self.trials) if self.subject in (None, subject) else (None, None)
