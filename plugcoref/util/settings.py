"""Settings are frozen dataclasses. Their fields say what is allowed, and make the flags."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

from .errors import PlugcorefError, either

_Settings = TypeVar("_Settings")


def setting(
    default: Any,
    help: str,
    *,
    least: float = 0,
    most: float | None = None,
    metavar: str | None = None,
    at_load: bool = False,
    recorded: bool = True,
) -> Any:
    """A field of a settings class. Its annotation is its type, and a `Literal` lists its choices.

    `at_load` lets `load` and `plugcoref-predict` change it. One that is not `recorded` belongs to
    a machine or a run, and a model file has no say in it: a model names no code and no host.
    """
    limits = {"least": least, "most": most, "at_load": at_load, "recorded": recorded}
    return field(default=default, metadata={"help": help, "metavar": metavar, **limits})


@dataclass(frozen=True)
class Setting:
    """One field of a settings class, as `settings_in` describes it."""

    name: str
    kind: type
    default: Any
    choices: tuple[Any, ...] = ()
    help: str = ""
    least: float | None = None
    most: float | None = None
    metavar: str | None = None
    at_load: bool = False
    recorded: bool = True

    def checked(self, value: Any) -> Any:
        """The value in the field's type, once it is known to be within its limits."""
        if self.choices or self.kind is bool:
            if value not in (choices := self.choices or (True, False)):
                raise self._refusal(value, either(map(str, choices)))
            return choices[choices.index(value)]
        if self.kind is str:
            return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
        whole = self.kind is int
        least = -math.inf if self.least is None else self.least
        most = self.most if self.most is not None else 2**32 - 1 if whole else math.inf
        is_number = isinstance(value, Integral) or (
            not whole and isinstance(value, Real) and math.isfinite(value)
        )
        if not (is_number and least <= value <= most):
            raise self._refusal(value, f"a {'whole ' * whole}number{self._limits()}")
        return int(value) if isinstance(value, Integral) else float(value)

    def _limits(self) -> str:
        if self.least is None:
            return "" if self.most is None else f", {self.most:g} or less"
        if self.most is None:
            return f", {self.least:g} or more"
        return f" from {self.least:g} to {self.most:g}"

    def _refusal(self, value: object, expected: str) -> PlugcorefError:
        return PlugcorefError(f"{self.name} is {value!r}, and must be {expected}")


def settings_in(cls: Any) -> dict[str, Setting]:
    """By name. A field's `metadata` may hold any of `Setting`'s fields from `help` on."""
    hints, found = get_type_hints(cls), {}
    for entry in fields(cls):
        hint = hints[entry.name]
        if type(None) in get_args(hint) and len(get_args(hint)) == 2:
            hint = next(kind for kind in get_args(hint) if kind is not type(None))
        choices = get_args(hint) if get_origin(hint) is Literal else ()
        kind = type(choices[0]) if choices else hint
        if kind not in (int, float, str, bool) or entry.default is MISSING:
            cause = "needs a default, and the type int, float, str, bool or a Literal"
            raise PlugcorefError(f"the setting {entry.name} {cause}")
        known = entry.metadata.keys() & {part.name for part in fields(Setting)[4:]}
        described = {key: entry.metadata[key] for key in known}
        found[entry.name] = Setting(entry.name, kind, entry.default, choices, **described)
    return found


def make_settings(cls: type[_Settings], options: Mapping[str, Any]) -> _Settings:
    """From those of the options that are its fields and are not None."""
    described = settings_in(cast("Any", cls))
    given = {name: value for name, value in options.items() if value is not None}
    return cls(**{n: described[n].checked(value) for n, value in given.items() if n in described})


def recorded_settings(settings: Any) -> dict[str, Any]:
    """What a model file keeps of them."""
    names = [name for name, setting in settings_in(type(settings)).items() if setting.recorded]
    return {name: getattr(settings, name) for name in names}
