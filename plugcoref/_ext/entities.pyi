from typing import Any

import numpy as np
import numpy.typing as npt

from .kernel import Kernel, Weights

_Ints = npt.NDArray[np.int32]
_Floats = npt.NDArray[np.float64]

class Search:
    gradient: npt.NDArray[np.float32]
    choices: _Ints
    last_scores: _Floats
    met: _Ints
    updates: int
    def __init__(
        self,
        program: Any,
        columns: npt.NDArray[np.uint32],
        weights: Weights,
        anaphors: _Ints,
        antecedents: _Ints,
        offsets: _Ints,
        scores: Kernel | _Floats,
        vectors: tuple[npt.NDArray[np.float32], ...] | None = None,
        costs: npt.NDArray[np.float32] | None = None,
        targets: npt.NDArray[np.uint8] | None = None,
        rate: float = 1,
    ) -> None: ...
    def scores(self, mention: int) -> _Floats: ...
    def link(self, mention: int, at: int) -> None: ...
    def members(self, mention: int) -> list[int]: ...
    def beam(self, width: int, early: bool) -> None: ...
