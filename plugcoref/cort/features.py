"""cort's feature functions, which return a name and a value."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any


def adapt_feature(function: Callable[..., Any]) -> Callable[..., Any]:
    """As in cort, an int is a number like a float, and anything else is a category."""
    own_name = getattr(function, "__name__", None)

    @wraps(function)
    def feature(*mentions: Any) -> Any:
        result = function(*mentions)
        if not (isinstance(result, tuple) and len(result) == 2 and isinstance(result[0], str)):
            return result
        name, value = result
        if isinstance(value, int | float) and not isinstance(value, bool):
            return float(value)
        return f"{value}" if name == own_name else f"{name}={value}"

    return feature
