import numpy as np
import numpy.typing as npt

from .kernel import Kernel

_Ints = npt.NDArray[np.int32]

def best_of_each(scores: npt.NDArray[np.float64], bounds: _Ints) -> npt.NDArray[np.int64]: ...

class KernelTrainer:
    def __init__(
        self,
        kernel: Kernel,
        anaphors: _Ints,
        antecedents: _Ints,
        offsets: _Ints,
        choices: _Ints,
        costs: npt.NDArray[np.float32],
        cost_scaling: float,
        consistent: npt.NDArray[np.uint8],
        targets: npt.NDArray[np.uint8],
    ) -> None: ...
    def learn(self, order: npt.NDArray[np.int64]) -> npt.NDArray[np.bool_]: ...

class SoftmaxTrainer(KernelTrainer):
    scale: float
    grain: float
    loss: float
