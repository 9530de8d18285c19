from collections.abc import Sequence

from numpy.typing import NDArray

from ..settings.model import ModelSettings

def instruction_sets() -> list[str]: ...

class ChainInputs:
    def __init__(
        self,
        x: NDArray,
        choice: NDArray,
        session_starts: NDArray,
        regressors: Sequence[str],
        model: ModelSettings,
        instruction_set: str | None = None,
    ) -> None: ...
