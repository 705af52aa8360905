import numpy as np
import numpy.typing as npt

_Ints = npt.NDArray[np.int32]
_Floats = npt.NDArray[np.float32]

def best_tags(
    emissions: _Floats, transitions: _Floats, depth_before: _Ints, depth_after: _Ints, bounds: _Ints
) -> _Ints: ...
