"""Settings: when a fit comes with advice."""

from pydantic import Field

from .section import Section


class DiagnosticSettings(Section):
    """When a fit comes with advice. None of these changes the states or the verdict."""

    max_disagreement: float = Field(0.25, gt=0, le=1)
    """A session is disputed if one chain and the others differ on more than this share of it."""
    brief_trials: float = Field(10.0, ge=1)
    """A state that keeps returning is brief if its visits average fewer trials than this."""
    max_brief_share: float = Field(0.01, ge=0, le=1)
    """Look for a missing regressor if brief states hold more of the trials than this in a chain."""
    max_label_share: float = Field(0.9, gt=0, le=1)
    """Warn if over one draw in twenty uses at least this share of `model.labels`."""
