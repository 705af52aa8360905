import numpy as np
import numpy.typing as npt

_Ints = npt.NDArray[np.int32]

def distant_pairs(keys: list[set[str]], window: int, far: int) -> tuple[_Ints, _Ints]: ...
def by_anaphor(anaphors: _Ints, antecedents: _Ints, size: int) -> tuple[_Ints, _Ints, _Ints]: ...
