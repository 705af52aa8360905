"""One view of a document's syntax, whether its file had UD trees, phrase structure or none."""

from .conventions import Conventions
from .view import Syntax, with_heads

__all__ = ["Conventions", "Syntax", "with_heads"]
