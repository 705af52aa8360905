"""The neural backend, and its mention detector as a finder for the other backends.

torch is imported only once one of the two is trained, or a model needs it.
"""

from ...protocols import MentionFinder, Trained, TrainedFinder, TrainingData
from ...search.approach import Approach
from ...state import State
from ...util.extras import require
from .config import FinderConfig, NetworkConfig
from .settings import NetworkSettings, NeuralSettings, inherited_settings


class NeuralBackend:
    """A network over a frozen or fine-tuned encoder, which also finds mentions and zeros."""

    Settings, Config = NeuralSettings, NetworkConfig
    hooks: tuple[str, ...] = ("make_network", "loss")
    inherited_settings = staticmethod(inherited_settings)

    def __init__(self, *, joint_anaphoricity: bool = False) -> None:
        """With `joint_anaphoricity`, a module of its own scores the arcs to the dummy."""
        self._joint_anaphoricity = joint_anaphoricity

    def fit(self, data: TrainingData, settings: NeuralSettings) -> Trained:
        require("neural", "the neural backend")
        from .training.resolver import fit_resolver

        return fit_resolver(data, settings, joint_anaphoricity=self._joint_anaphoricity)

    def load(
        self, state: State[NetworkConfig], approach: Approach, settings: NeuralSettings
    ) -> Trained:
        from .loading import load_resolver

        return load_resolver(state, approach, settings)


class LearnedFinder:
    """A neural detector, which needs no parser."""

    Settings, Config = NetworkSettings, FinderConfig
    inherited_settings = staticmethod(inherited_settings)

    def fit(self, data: TrainingData, settings: NetworkSettings) -> TrainedFinder:
        require("neural", "a learned mention detector")
        from .training.finder import fit_finder

        return fit_finder(data, settings)

    def load(self, state: State[FinderConfig], settings: NetworkSettings) -> MentionFinder:
        from .loading import load_finder

        return load_finder(state, settings)
