"""The model that a command is given, as files or as an approach that needs no training."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..plugins import assemble
from ..util.errors import PlugcorefError
from .loading import load
from .model import Model


def needs_no_file(paths: Sequence[str], options: Mapping[str, Any]) -> bool:
    """Whether a command is given an approach and no model."""
    return not paths and bool(options.get("approach"))


def open_model(paths: Sequence[str], options: Mapping[str, Any]) -> Model:
    """As `load`, but an approach that needs no training may come without a file."""
    options = {name: value for name, value in options.items() if value is not None}
    if not needs_no_file(paths, options):
        return load(paths or None, **options)
    roles = {role: options.get(role) for role in ("approach", "extractor", "perceptron")}
    if not assemble(roles).approach.score_arcs:
        raise PlugcorefError(f"{options['approach']} needs training: give its -model")
    from .training import train  # which is slow to import

    return train(documents=(), **options)
