"""From annotated documents to a model."""

from .api import train, train_many

__all__ = ["train", "train_many"]
