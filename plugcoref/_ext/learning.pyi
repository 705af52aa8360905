import numpy as np
import numpy.typing as npt

from .kernel import Kernel

_Ints = npt.NDArray[np.int32]

def best_of_each(scores: npt.NDArray[np.float64], bounds: _Ints) -> npt.NDArray[np.int64]: ...
def train(
    kernel: Kernel,
    anaphors: _Ints,
    antecedents: _Ints,
    offsets: _Ints,
    choices: _Ints,
    first_choice: _Ints,
    costs: npt.NDArray[np.float32],
    consistent: npt.NDArray[np.uint8],
    targets: npt.NDArray[np.uint8],
    order: npt.NDArray[np.int64],
) -> int: ...
