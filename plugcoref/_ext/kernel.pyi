from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

_Ints = npt.NDArray[np.int32]
DISTANCE_LIMITS: tuple[int, ...]
VECTOR_LENGTH: int
LABEL_OFFSET: int

class Weights:
    array: npt.NDArray[np.float32]
    totals_array: npt.NDArray[np.float64]
    step: int
    dropout: int
    def __init__(self, array: npt.NDArray[np.float32], training: bool = False) -> None: ...
    def use_adagrad(self, rate: float, first_square: float) -> None: ...
    def discount_steady_terms(self) -> None: ...
    def averaged(self) -> npt.NDArray[np.float32]: ...

class Kernel:
    weights: Weights
    n_mentions: int
    n_labels: int
    listed: tuple[npt.NDArray[Any], ...] | None
    updated: npt.NDArray[np.uint8] | None
    def __init__(
        self,
        program: Any,
        encoded: Any,
        weights: Weights,
        scored_labels: Sequence[bool],
        listed: Any = None,
    ) -> None: ...
    def score(
        self, anaphors: _Ints, antecedents: _Ints, row: int = 0
    ) -> npt.NDArray[np.float64]: ...
    def read_listed(self, listed: Any) -> None: ...
    def update(self, anaphor: int, antecedent: int, row: int, label: int, delta: float) -> None: ...
    def places_of(self, anaphors: _Ints, antecedents: _Ints) -> _Ints: ...
    def outcomes_of(self, anaphors: _Ints, antecedents: _Ints) -> npt.NDArray[np.uint8]: ...
