"""File formats: reading by content, and writing by extension."""

from .format import Format, format_of
from .reading import Documents, read, read_documents
from .writing import write

__all__ = ["Documents", "Format", "format_of", "read", "read_documents", "write"]
