"""Flags, and their help, from the fields of settings classes."""

from __future__ import annotations

from argparse import ArgumentError, ArgumentParser, Namespace
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..util.errors import either
from ..util.registry import ROLES
from .parser import FlagParser, spellings

if TYPE_CHECKING:
    from ..util.settings import Setting

PLUGIN_FLAGS = (*(role for role in ROLES if role not in ("cost_function", "mentions")), "backend")


def add_backend_flags(parser: ArgumentParser, *, at_load: bool = False) -> list[str]:
    """A flag for each setting of each installed backend and finder. Returns their names.

    Those of a `-backend FILE.py` are added if the command line that is being parsed has one.
    """
    from ..plugins.backends import find_backend, settings_by_owner
    from ..util.settings import settings_in

    if isinstance(parser, FlagParser) and not parser.needs_more_flags():
        return []  # which saves importing every backend
    owners = dict(settings_by_owner())
    chosen = parser.peek("-backend") if isinstance(parser, FlagParser) else None
    if chosen:  # first, so that its types and choices count
        owners = {f"-backend {chosen}": settings_in(find_backend(chosen).Settings)} | owners
    described: dict[str, dict[str, Setting]] = {}
    for owner, settings in owners.items():
        for name, setting in settings.items():
            if setting.at_load or not at_load:
                described.setdefault(name, {})[owner] = setting
    groups: dict[str, Any] = {}
    for by_owner in sorted(described.values(), key=len, reverse=True):
        title = f"with {either(sorted(by_owner))}".replace(", -backend", ",").replace(
            "or -backend", "or"
        )
        if title not in groups:
            groups[title] = parser.add_argument_group(title)
        with suppress(ArgumentError):  # a plugin's setting cannot take a flag from the command
            _add_flag(groups[title], _shared(list(by_owner.values())), _help(by_owner, at_load))
    return list(described)


def add_flags(parser: ArgumentParser, cls: type, names: Iterable[str]) -> None:
    from ..util.settings import settings_in

    for name in names:
        setting = settings_in(cls)[name]
        _add_flag(parser, setting, _with_default(setting))


def given(args: Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def _shared(settings: Sequence[Setting]) -> Setting:
    """A flag takes the choices of all its owners. The one that runs refuses the others'."""
    first = settings[0]
    choices = (choice for each in settings if each.kind is first.kind for choice in each.choices)
    return replace(first, choices=tuple(dict.fromkeys(choices))) if first.choices else first


def _help(by_owner: Mapping[str, Setting], at_load: bool) -> str:
    """In loading, the default of a recorded setting is the model's."""
    owners: dict[str, list[str]] = {}
    for owner, setting in by_owner.items():
        text = setting.help if at_load and setting.recorded else _with_default(setting)
        owners.setdefault(text, []).append(owner.partition(" ")[2])
    if len(owners) == 1:
        return next(iter(owners))
    return "; ".join(f"{', '.join(names)}: {text}" for text, names in owners.items())


def _with_default(setting: Setting) -> str:
    return (
        setting.help if setting.default is None else f"{setting.help} (default: {setting.default})"
    )


def _add_flag(parser: Any, setting: Setting, help: str) -> None:
    flags, help = spellings(f"-{setting.name}"), help.replace("%", "%%")
    if setting.kind is bool:
        parser.add_argument(*flags, type=_truth, nargs="?", const=True, metavar="on|off", help=help)
    elif setting.choices:
        parser.add_argument(*flags, type=setting.kind, choices=setting.choices, help=help)
    else:
        metavar = setting.metavar or {int: "N", float: "X"}.get(setting.kind, "TEXT")
        parser.add_argument(*flags, type=setting.kind, metavar=metavar, help=help)


def _truth(word: str) -> object:
    """Any other word is left for the setting to refuse."""
    return {"on": True, "true": True, "off": False, "false": False}.get(word.lower(), word)
