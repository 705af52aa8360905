"""Finding mentions in syntax, and describing them."""

from .attributes import MentionTable
from .detection import detect_mentions

__all__ = ["MentionTable", "detect_mentions"]
