"""The Udapi block. udapy looks for it in the module of its name in lower case."""

from .resolve import Resolve

__all__ = ["Resolve"]
