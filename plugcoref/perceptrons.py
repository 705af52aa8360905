"""Runs plugins written for cort: `from plugcoref import perceptrons`, and subclass `Perceptron`."""

from .cort.perceptron import Perceptron

__all__ = ["Perceptron"]
