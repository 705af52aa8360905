"""Detectors of the mentions that have an antecedent (after Moosavi and Strube, 2017)."""

from .detector import Detector, load, train

__all__ = ["Detector", "load", "train"]
