"""Settings: what a state's choices may depend on."""

from pydantic import Field, field_validator

from .section import Section
from .text import Text, Texts

MAX_REGRESSORS = 32
OF_THE_PAPER = ("right", "left", "history", "bias")
WITHOUT_STIMULUS = ("rewarded_trace", "history", "choice_1", "feedback", "bias")


class RegressorSettings(Section):
    """What a state's choices may depend on."""

    use: Texts = ("right", "left", "history", "choice_1", "feedback", "bias")
    """Built-in regressors, columns of your table, `column=value`, and products `a:b`. Under the
    preset `paper` the default is `[right, left, history, bias]`."""
    reference: dict[Text, Text] = Field({})
    """For a column of conditions, the value that others are compared with: `{drug: saline}`."""
    steepness: float = Field(5.0, gt=0)
    """The p in tanh(p c) / tanh(p), by which `right` and `left` saturate with the strength c."""
    history_decay: float = Field(0.25, gt=0)
    """Rate per trial at which `history` and the two traces of rewards forget a choice."""

    @field_validator("use")
    @classmethod
    def _usable(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not 1 <= len(names) <= MAX_REGRESSORS:
            raise ValueError(f"expected 1 to {MAX_REGRESSORS} regressors, found {len(names)}")
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"{name!r} is listed twice")
            parts = {part.partition("=")[0].strip().casefold() for part in name.split(":")}
            if parts & {"choice", "reward"}:
                raise ValueError(
                    f"{name!r} would give away the choice that is to be predicted; "
                    "for the previous trial's, use choice_1 or feedback"
                )
            if parts & {"subject", "session"}:
                raise ValueError(f"{name!r} is a name, not a quantity")
        return names
