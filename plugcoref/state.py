"""What a model file keeps of one component: a typed configuration, and arrays."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy.typing as npt

Arrays = dict[str, npt.NDArray[Any]]
Config_co = TypeVar("Config_co", covariant=True)


@dataclass(frozen=True)
class State(Generic[Config_co]):
    """What a model file keeps of one component.

    Attributes:
        config: A frozen dataclass of values that JSON can hold, or None.
        arrays: NumPy arrays of finite numbers, by name.
    """

    config: Config_co
    arrays: Arrays = field(default_factory=dict)


def prefixed(part: str, arrays: Arrays) -> Arrays:
    return {f"{part}/{name}": array for name, array in arrays.items()}


def section(part: str, arrays: Arrays) -> Arrays:
    """Undo `prefixed`."""
    start = f"{part}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}
