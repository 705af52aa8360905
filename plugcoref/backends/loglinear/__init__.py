"""A log-linear model over the perceptron's features, whose scores are log-odds."""

from ..perceptron import Config, named_weights, training_text
from .training import LogLinearSettings as Settings, fit, inherited_settings, load

__all__ = [
    "Config",
    "Settings",
    "fit",
    "inherited_settings",
    "load",
    "named_weights",
    "training_text",
]
