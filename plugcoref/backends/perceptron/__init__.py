"""The latent structured perceptron, with cost-augmented inference and averaging."""

from .inspection import named_weights, training_text
from .scorer import PerceptronConfig as Config
from .settings import PerceptronSettings as Settings
from .training import fit, inherited_settings, load

__all__ = [
    "Config",
    "Settings",
    "fit",
    "inherited_settings",
    "load",
    "named_weights",
    "training_text",
]
