from numpy.typing import NDArray

def forward_backward(
    x: NDArray,
    choice: NDArray,
    session_starts: NDArray,
    first: NDArray,
    transitions: NDArray,
    weights: NDArray,
) -> tuple[float, NDArray, NDArray, NDArray, NDArray]: ...
