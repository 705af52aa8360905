import numpy as np
import numpy.typing as npt

class Lattice:
    log_partition: float
    def __init__(
        self,
        emissions: npt.NDArray[np.floating],
        transitions: npt.NDArray[np.floating],
        depth_before: npt.NDArray[np.int32],
        opens: npt.NDArray[np.int32],
        depth_after: npt.NDArray[np.int32],
        bounds: npt.NDArray[np.int32],
    ) -> None: ...
    def tag_probabilities(self) -> npt.NDArray[np.float64]: ...
    def transition_counts(self) -> npt.NDArray[np.float64]: ...
    def span_probabilities(self, least: float) -> dict[tuple[int, int], float]: ...
