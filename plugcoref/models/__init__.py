"""Trained models, and the one file that stores each."""

from .base import Model
from .loading import load

__all__ = ["Model", "load"]
