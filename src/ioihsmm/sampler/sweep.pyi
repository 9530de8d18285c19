import numpy as np
from numpy.typing import NDArray

from .plan import Plan
from .state import State

STEPS: tuple[str, ...]

class Sweeper:
    state: State
    def __init__(self, state: State, plan: Plan) -> None: ...
    def run(self, done: int, stop: int, stride: int = 1) -> NDArray[np.float64]: ...
    def settle(self) -> None: ...
    def step(self, name: str) -> None: ...
