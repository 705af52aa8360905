"""What describes an arc: templates over attributes, and the values of plugins' features."""

from .feature_set import FeatureSet, GraphFeatures
from .program import Program

__all__ = ["FeatureSet", "GraphFeatures", "Program"]
