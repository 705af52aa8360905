"""`train`, `load` and `Model`: the one path that commands, workers and integrations all take."""

from .loading import load
from .model import Model
from .training import train, train_many

__all__ = ["Model", "load", "train", "train_many"]
