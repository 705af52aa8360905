from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

def hash_value(value: object) -> int: ...
def hash_column(values: Sequence[object]) -> npt.NDArray[np.uint32]: ...
def hash_sets(
    sets: Sequence[object],
) -> tuple[npt.NDArray[np.int32], npt.NDArray[np.uint32], npt.NDArray[np.uint64]]: ...
