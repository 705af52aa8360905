"""The systems of an experiment: each approach with each combination of the varied options."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from ..plugins.backends import find_backend, find_finder, is_hook
from ..util.errors import PlugcorefError
from ..util.settings import settings_in

_NOT_VARIED = {
    "random_seed": "give the seeds",
    **dict.fromkeys(("dev", "test", "out"), "make a comparison for each"),
    **dict.fromkeys(("callback", "checkpoint", "progress", "curve"), "it does not change a model"),
}


class Variant(NamedTuple):
    """One system of an experiment: an approach with values for the varied options."""

    name: str
    approach: str  # the name of that part
    varied: Mapping[str, Any]
    arguments: Mapping[str, Any]  # of `train`, the varied ones too


def variants(
    approaches: object, vary: Mapping[str, Any], options: Mapping[str, Any]
) -> list[Variant]:
    for name in {*vary, *options} & _NOT_VARIED.keys():
        raise PlugcorefError(f"{name} is no option of a comparison; {_NOT_VARIED[name]}")
    vary, options = dict(vary), {name: v for name, v in options.items() if v is not None}
    if given := vary.pop("approach", None) or options.pop("approach", None):
        if approaches is not None:
            raise PlugcorefError("the approaches are given twice")
        approaches = given
    is_one = not isinstance(approaches, list | tuple | Mapping)
    named = _by_name([approaches] if is_one else approaches, "approach")
    choices = [_by_name(values, name).items() for name, values in vary.items()]
    combinations = [
        (
            title or ("init" if "init" in options else "ranking"),
            approach,
            dict(zip(vary, chosen, strict=True)),
        )
        for (title, approach), *chosen in product(named.items(), *choices)
    ]
    arguments = [_arguments(options, approach, chosen) for _, approach, chosen in combinations]
    known = list(map(_settings_of, arguments))
    found: dict[str, Variant] = {}
    for (title, _, chosen), own, settings in zip(combinations, arguments, known, strict=True):
        # An option of one backend must not stop the systems of another.
        foreign = set[str]().union(*filter(None, known)) - settings if settings else set()
        chosen = {option: pair for option, pair in chosen.items() if option not in foreign}
        labels = [label for label, _ in chosen.values() if label]
        name = " ".join([title] * (len(named) > 1 or not labels) + labels)
        varied = {option: value for option, (_, value) in chosen.items()}
        kept = {option: value for option, value in own.items() if option not in foreign}
        found.setdefault(name, Variant(name, title, varied, kept))
    return list(found.values())


def _arguments(
    options: Mapping[str, Any], approach: object, chosen: Mapping[str, tuple[str, Any]]
) -> dict[str, Any]:
    """A varied value replaces the one that all share, but `without` adds to it."""
    own: dict[str, Any] = {"approach": approach} | {
        option: value for option, (_, value) in chosen.items()
    }
    arguments = {**options, **{option: value for option, value in own.items() if value is not None}}
    if "without" in arguments:
        lists = options.get("without") or (), own.get("without") or ()
        arguments["without"] = [
            n for each in lists for n in ([each] if isinstance(each, str) else each)
        ]
    return arguments


def _by_name(values: Any, option: str) -> dict[str, Any]:
    """A dict names its values itself. None, which leaves the option as it is, has no name."""
    if isinstance(values, str | os.PathLike) or not isinstance(values, Iterable):
        raise PlugcorefError(f"vary needs a list of values for {option}")
    named = dict(values) if isinstance(values, Mapping) else {}
    for value in () if isinstance(values, Mapping) else values:
        name = "" if value is None else f"{option}=" * (option != "approach") + _spelling(value)
        if name in named and named[name] != value:
            name += f" ({len(named) + 1})"
        named[name] = value
    if not named:
        raise PlugcorefError(f"there is no value for {option}")
    return named


def _spelling(value: object) -> str:
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, str | int | float):
        return str(value)
    if isinstance(value, Sequence) and all(isinstance(item, str) for item in value):
        return "+".join(value) or "none"
    return str(getattr(value, "__name__", type(value).__name__))


def _settings_of(arguments: Mapping[str, Any]) -> set[str] | None:
    """The names that a system's backend and finder take, unless its `init` is to say which."""
    if "init" in arguments and "backend" not in arguments:
        return None
    backend = find_backend(arguments.get("backend", "perceptron"))
    names = set(settings_in(backend.Settings))
    if backend.reads_graphs:
        mentions = None if is_hook(arguments.get("mentions")) else arguments.get("mentions")
        finder = find_finder(mentions or settings_in(backend.Settings)["mentions"].default)
        names |= set(settings_in(finder.Settings))
    return names
