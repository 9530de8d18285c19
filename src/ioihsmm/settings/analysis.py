"""Settings: thresholds of the analyses."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from .section import Section
from .text import Text, Texts


class GroupSettings(Section):
    """Comparison of groups of animals, such as genotypes."""

    table: Path | None = None
    """Path of a table with a row per animal: a `subject` column, and columns that name groups."""
    by: Texts = ()
    """Columns of that table to compare by; empty takes every column that is not named otherwise."""
    traits: Texts = ()
    """Numeric columns of that table (age, weight) to correlate with each measure."""
    measures: Texts = ()
    """What to compare: names from `measures.csv`, and numeric columns of that table. Empty takes
    the four standard measures. The fewer, the milder the correction of p."""
    strata: Text | None = None
    """Column within whose values (laboratories, say) the tests shuffle the animals."""
    permutations: int = Field(9999, ge=99, le=1_000_000)
    """Shuffles of the animals per test."""


class CriterionSettings(Section):
    """When an animal counts as trained, judged from its choices alone."""

    accuracy: float = Field(0.8, gt=0, le=1)
    """Share of correct responses on the easy stimuli that a session must reach."""
    sessions: int = Field(2, ge=1, le=100)
    """Sessions in a row that must reach it."""


class AnalysisSettings(Section):
    """Thresholds of the analyses."""

    easy_strength: float = Field(0.5, gt=0, le=1)
    """Performance is measured on stimuli at least this strong or, without any, on the strongest."""
    bias_margin: float = Field(0.05, ge=0, lt=0.5)
    """A bias further than this from 0.5 counts as leftward or rightward."""
    in_use_share: float = Field(0.05, ge=0, lt=0.5)
    """A state is in use in a session if it has more than this share of the trials."""
    type_2_performance: float = Field(0.6, gt=0, lt=1)
    """Performance from which a state is of type 2 (one-sided) and no longer of type 1 (flat)."""
    type_3_performance: float = Field(0.7827, gt=0, lt=1)
    """Performance from which a state is of type 3 (good)."""
    stage_share: float = Field(0.5, gt=0, lt=1)
    """Stage k starts once types k and above hold more than this share of a session's trials."""
    stage_sessions: int = Field(1, ge=1, le=100)
    """Sessions in a row that must hold that share. Above 1, one lucky session starts no stage."""
    min_responses: int = Field(10, ge=0)
    """A session with fewer responses starts no stage and is no setback."""
    regression_margin: float = Field(0.025, ge=0, lt=1)
    """A session is a setback (`regression`) if it performs credibly this far below an earlier one."""
    trained_to_criterion: bool = False
    """Each animal's training ended at a criterion, as IBL's does. Only then does the length
    of stage 3 say something of the animal, and only then is it tested."""
    min_strength_spread: float = Field(0.1, ge=0, le=0.5)
    """`late_asymmetry` needs stimuli that differ this much: the standard deviation of their
    strength as `right` and `left` see it."""
    late_sessions: int = Field(3, ge=1)
    """Number of an animal's last sessions that give its late measures and its worse states."""
    disengagement_margin: float = Field(0.1, ge=0, lt=1)
    """A state is worse if it performs this far below a good state of the same session."""
    timeline_points: int = Field(150, ge=2, le=10_000)
    """Points of the common timeline onto which each animal's sessions are stretched."""
    state_share: float = Field(0.01, ge=0, lt=0.5)
    """Posterior means of the number of states count those with over this share of an animal's
    trials."""
    observe: Texts = ()
    """Numeric columns of the trial table, such as `reaction_time`, to summarise by state. The model
    does not see them, unless they are regressors too."""
    conditions: Texts = ()
    """Columns of the trial table that vary within an animal, such as `drug`. Behaviour and the use
    of states are compared between their values."""
    criterion: CriterionSettings = CriterionSettings()
    groups: GroupSettings = GroupSettings()

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.type_2_performance >= self.type_3_performance:
            raise ValueError("type_2_performance must be below type_3_performance")
        return self
