"""The types of a graph's arrays, and copies that keep a plugin from changing them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any, TypeVar, cast

import numpy as np
import numpy.typing as npt

Ints = npt.NDArray[np.int32]
Floats = npt.NDArray[np.float64]
Flags = npt.NDArray[np.bool_]

_Item = TypeVar("_Item")
_Array = TypeVar("_Array", bound=npt.NDArray[Any])

CONTAINERS = (list, set, dict)


def read_only(array: _Array) -> _Array:
    """A copy in immutable memory, which no flag can make writable again."""
    return cast("_Array", np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape))


def kept_copy(value: Any) -> Any:
    """A plugin's value, safe from the plugin's later changes to it."""
    if isinstance(value, CONTAINERS):
        return copy(value)
    if isinstance(value, np.ndarray):
        return value.copy() if value.dtype.hasobject else read_only(value)
    return tuple(value) if isinstance(value, Iterator) else value


class ReusableCopy(list[_Item]):
    """A copy that can be handed out again and again, until someone changes it."""

    changed = False


def _noting_the_change(name: str) -> Callable[..., Any]:
    def method(self: ReusableCopy[Any], *arguments: Any, **keywords: Any) -> Any:
        self.changed = True
        return getattr(list, name)(self, *arguments, **keywords)

    return method


for _name in (
    *("append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort"),
    *("__delitem__", "__iadd__", "__imul__", "__setitem__"),
):
    setattr(ReusableCopy, _name, _noting_the_change(_name))
