from collections.abc import Sequence

from numpy.typing import NDArray

from ..model.response import Responses
from ..settings.model import ModelSettings

def instruction_sets() -> list[str]: ...

class ChainInputs:
    def __init__(
        self,
        responses: Responses,
        session_starts: NDArray,
        regressors: Sequence[str],
        model: ModelSettings,
        instruction_set: str | None = None,
    ) -> None: ...
