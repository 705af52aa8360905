"""The latent structured perceptron, with cost-augmented inference and averaging."""

from .settings import Settings
from .training import fit, restore

__all__ = ["Settings", "fit", "restore"]
