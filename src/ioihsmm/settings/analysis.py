"""Settings: thresholds of the analyses."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from .section import Section
from .text import Text, Texts


class GroupSettings(Section):
    """Comparison of groups of animals, such as genotypes."""

    table: Path | None = None
    """Path of a table with a row per animal and a `subject` column."""
    by: Texts = ()
    """List of its columns to compare by; empty takes all that are not named otherwise."""
    traits: Texts = ()
    """List of its numeric columns (age, weight) to correlate with each measure."""
    measures: Texts = ()
    """List of measures, ours or that table's, to compare; empty takes the task's standard ones."""
    strata: Text | None = None
    """Its column (laboratory, say) within whose values animals are compared."""
    permutations: int = Field(9999, ge=99, le=1_000_000)
    """Shuffles of the animals per test."""


class CriterionSettings(Section):
    """When an animal counts as trained, judged from its choices alone."""

    accuracy: float = Field(0.8, gt=0, le=1)
    """Share of correct responses to easy stimuli that a session must reach, with two sides.
    Among options it moves with the chance level, as the types' performances do."""
    sessions: int = Field(2, ge=1, le=100)
    """Sessions in a row that must reach it."""


class AnalysisSettings(Section):
    """Thresholds of the analyses."""

    easy_strength: float = Field(0.5, gt=0, le=1)
    """Stimuli from this strength are easy; without any, the strongest are."""
    bias_margin: float = Field(0.05, ge=0, lt=0.5)
    """A state whose bias is further than this from 0.5 is coloured and described as leaning."""
    in_use_share: float = Field(0.05, ge=0, lt=0.5)
    """A state is in use in a session with over this share of its trials."""
    type_2_performance: float = Field(0.6, gt=0, lt=1)
    """Performance from which a state is of type 2 (one-sided). It is written as for two sides,
    and moved to the task's chance level."""
    type_3_performance: float = Field(0.7827, gt=0, lt=1)
    """Performance from which a state is of type 3 (good), likewise."""
    stage_share: float = Field(0.5, gt=0, lt=1)
    """Stage k starts once types k and above hold over this share of a session."""
    stage_sessions: int = Field(1, ge=1, le=100)
    """Sessions in a row that must hold that share."""
    min_responses: int = Field(10, ge=0)
    """A session with fewer responses is not judged."""
    regression_margin: float = Field(0.025, ge=0, lt=1)
    """A setback is a session that performs credibly this far below an earlier one."""
    trained_to_criterion: bool = False
    """Each animal's training ended at a criterion, so the length of stage 3 can be tested."""
    min_strength_spread: float = Field(0.1, ge=0, le=0.5)
    """`late_asymmetry` needs stimuli whose strengths have at least this standard deviation."""
    late_sessions: int = Field(3, ge=1)
    """Number of last sessions that give the late measures and the worse states."""
    disengagement_margin: float = Field(0.1, ge=0, lt=1)
    """A state is worse if it performs this far below a good state of the same session."""
    timeline_points: int = Field(150, ge=2, le=10_000)
    """Points of the timeline onto which each animal's sessions are stretched."""
    state_share: float = Field(0.01, ge=0, lt=0.5)
    """A state is counted if it has over this share of an animal's trials."""
    observe: Texts = ()
    """List of numeric columns, such as `reaction_time`, to summarise by state."""
    conditions: Texts = ()
    """List of columns that vary within an animal, such as `drug`, to compare by."""
    criterion: CriterionSettings = CriterionSettings()
    groups: GroupSettings = GroupSettings()

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.type_2_performance >= self.type_3_performance:
            raise ValueError("type_2_performance must be below type_3_performance")
        return self
