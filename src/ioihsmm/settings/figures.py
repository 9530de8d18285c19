"""Settings: what the figures show."""

from typing import Self

from pydantic import ConfigDict, model_validator

from .section import Section


class FigureSettings(Section):
    """What the figures show."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    subject: str | None = None
    """The animal of the workflow's figures 1 and 2; empty lets the workflow choose."""
    session: str | None = None
    """Figure 2's session, by name; empty takes the one with the most states in use."""
    trials: tuple[int, int] | None = None
    """The numbers of the first and last trial in figure 2; empty shows the whole session."""
    pdf: bool = False
    """Save each animal's own figures as PDF too. Population figures always are."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.trials and self.trials[0] > self.trials[1]:
            raise ValueError("trials must be [first, last], in that order")
        return self
