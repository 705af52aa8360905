"""Gathering an approach from the plugins that a user names, and checking its parts."""

from .assembly import Assembly, assemble, name_of

__all__ = ["Assembly", "assemble", "name_of"]
