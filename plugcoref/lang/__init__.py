"""Languages: a folder each, for its word lists and rules."""

from .language import Language

__all__ = ["Language"]
