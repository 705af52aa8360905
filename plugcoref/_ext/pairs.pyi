import numpy as np
import numpy.typing as npt

_Ints = npt.NDArray[np.int32]

def nearby_pairs(size: int, window: int, keys: list[set[str]], far: int) -> tuple[_Ints, _Ints]: ...
def by_anaphor(
    anaphors: _Ints, antecedents: _Ints, size: int, dummy: bool
) -> tuple[_Ints, _Ints, _Ints]: ...
