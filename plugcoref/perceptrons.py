"""Runs plugins written for cort: `from plugcoref import perceptrons`, and subclass `Perceptron`."""

from .compat.perceptron import Perceptron

__all__ = ["Perceptron"]
