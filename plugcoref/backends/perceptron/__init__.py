"""The latent structured perceptron, with cost-augmented inference and averaging."""

from .inspection import named_weights
from .settings import Settings
from .training import fit, inherited_settings, restore

__all__ = ["Settings", "fit", "inherited_settings", "named_weights", "restore", "takes_jobs"]

takes_jobs = True
