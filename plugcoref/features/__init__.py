"""Feature templates, and their translation into the kernel's tables."""

from .program import Encoded, Program
from .templates import default_templates, expand, read_templates

__all__ = ["Encoded", "Program", "default_templates", "expand", "read_templates"]
