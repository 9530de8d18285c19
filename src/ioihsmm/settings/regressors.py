"""Settings: what a state's choices may depend on."""

from pydantic import Field, PrivateAttr, field_validator

from .section import Section
from .task import Task
from .text import Text, Texts

MAX_REGRESSORS = 32
OF_THE_PAPER = ("right", "left", "history", "bias")
WITHOUT_STIMULUS = ("rewarded_trace", "history", "choice_1", "feedback", "bias")
WITH_A_CUE = ("cue", "history", "choice_1", "feedback", "bias")
IN_A_MAZE = ("rewarded_trace", "choice_2", "sequel_1", "sequel_2", "bias")


def usual_regressors(task: Task, has_stimulus: bool, of_the_paper: bool) -> tuple[str, ...]:
    """Among options without a cue, states would imitate an animal's routes if no regressor did."""
    if has_stimulus and task.has_sides:
        return OF_THE_PAPER if of_the_paper else RegressorSettings().use
    if not task.repeats:  # so that a weight on the last choice could do nothing
        return ("cue",) * has_stimulus + IN_A_MAZE
    if has_stimulus:
        return WITH_A_CUE
    return (*WITHOUT_STIMULUS[:-1], *["sequel_1"] * (len(task.options) > 2), "bias")


class RegressorSettings(Section):
    """What a state's choices may depend on."""

    use: Texts = ("right", "left", "history", "choice_1", "feedback", "bias")
    """Built-in regressors, columns of your table, `column=value`, and products `a:b`. Under the
    preset `paper` the default is `[right, left, history, bias]`. With `data.options`, or go and
    no-go, `cue` replaces `right` and `left`."""
    reference: dict[Text, Text] = Field({})
    """For a column of conditions, the value that others are compared with: `{drug: saline}`."""
    steepness: float = Field(5.0, gt=0)
    """The p in tanh(p c) / tanh(p), by which `right` and `left` saturate with the strength c."""
    history_decay: float = Field(0.25, gt=0)
    """Rate per trial at which `history` and the two traces of rewards forget a choice."""

    _task: Task = PrivateAttr(Task())

    @property
    def task(self) -> Task:
        """That of the whole settings, in which these regressors have their meaning."""
        return self._task

    def for_task(self, task: Task) -> "RegressorSettings":
        own = self.model_copy()
        own._task = task
        return own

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
