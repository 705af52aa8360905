from typing import Any

import numpy as np
import numpy.typing as npt

from .kernel import Kernel, Weights

_Ints = npt.NDArray[np.int32]
_Floats = npt.NDArray[np.float64]

MET_MEMBERS: int

class Hypothesis:
    score: float
    length: int
    correct: bool
    starts: _Ints
    ends: _Ints
    choices: _Ints
    path: _Ints
    def __init__(self, starts: npt.ArrayLike, ends: npt.ArrayLike) -> None: ...
    def copy(self) -> Hypothesis: ...

class Search:
    main: Hypothesis
    updates: int
    def __init__(
        self,
        inputs: Any,
        weights: Weights,
        main: Hypothesis,
        kernel: Kernel | None,
        vectors: tuple[npt.NDArray[np.float32], ...] | None,
        training: bool,
        rate: float,
    ) -> None: ...
    def read_arcs(self, rows: dict[str, npt.NDArray[Any]]) -> None: ...
    def check_idle(self) -> None: ...
    def scores(self, hypothesis: Hypothesis, mention: int) -> _Floats: ...
    def link(self, hypothesis: Hypothesis, arc: int, may_learn: bool = True) -> None: ...
    def members(self, hypothesis: Hypothesis, mention: int) -> list[int]: ...
    def update(self, gold: Hypothesis, predicted: Hypothesis) -> None: ...
    def beam(self, hypothesis: Hypothesis, width: int, kind: int) -> None: ...
