"""Gathering an approach from the plugins that a user names, and checking its parts."""

from .assembly import ROLES, Assembly, assemble, name_of

__all__ = ["ROLES", "Assembly", "assemble", "name_of"]
