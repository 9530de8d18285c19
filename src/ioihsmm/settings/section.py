"""The base of every group of settings."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Section(BaseModel):
    """Immutable settings. A field's docstring is its description in the reference page."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False
    )


def recorded_if_set(default: Any) -> Any:
    """A setting that records leave out at its default, so that older records still equal them."""
    return Field(default, exclude_if=lambda value: value == default)
