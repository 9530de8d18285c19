from numpy.typing import NDArray

def forward_backward(
    leads: NDArray,
    bounds: NDArray,
    session_starts: NDArray,
    first: NDArray,
    transitions: NDArray,
    weights: NDArray,
) -> tuple[float, NDArray, NDArray, NDArray, NDArray]: ...
