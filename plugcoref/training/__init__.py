"""From annotated documents to a model."""

from .api import train

__all__ = ["train"]
