"""Show the plugins that are installed, and the attributes of mentions."""

from __future__ import annotations

import textwrap
from argparse import ArgumentParser, Namespace
from typing import Any

from ..util.registry import PLUGIN_KINDS

_KINDS = [group for group in PLUGIN_KINDS.values() if group != "commands"]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("kind", nargs="?", choices=_KINDS, help="(default: all)")


def run(args: Namespace) -> None:
    from ..util.registry import installed

    for kind in [args.kind] if args.kind else _KINDS:
        print(f"{kind}:")
        for name, entry in sorted(installed(kind).items()):
            package = entry.dist.name if entry.dist else "plugcoref"
            origin = "" if package == "plugcoref" else f" [{package}]"
            print(f"  {name:<20}{_summary(entry)}{origin}")
        if kind == "features":
            _print_features()
        print()


def _summary(entry: Any) -> str:
    try:
        plugin = entry.load()
    except Exception as error:  # one broken package must not hide the others
        return f"cannot be loaded: {error}"
    if entry.group == "plugcoref.costs" and not hasattr(plugin, "__name__"):
        return repr(plugin)
    if entry.group == "plugcoref.formats":
        return " ".join(getattr(plugin, "extensions", ()))
    if entry.group == "plugcoref.languages":
        return f"version {getattr(plugin, 'version', 1)}"
    return " ".join((plugin.__doc__ or "").split("\n\n")[0].split())


def _print_features() -> None:
    from ..features.ablation import GROUPS
    from ..features.templates import NAMED_COMPARISONS
    from ..mentions import ATTRIBUTES

    for name, function in sorted(ATTRIBUTES.items()):
        print(f"  {name:<20}{' '.join((function.__doc__ or '').split())}".rstrip())
    print("groups:")
    for group, names in GROUPS.items():
        print(
            textwrap.fill(
                " ".join(names), 100, initial_indent=f"  {group:<20}", subsequent_indent=" " * 22
            )
        )
    print("comparisons:")
    named = ", ".join(f"{name}={meaning}" for name, meaning in NAMED_COMPARISONS.items())
    print(textwrap.fill(named, 100, initial_indent="  ", subsequent_indent="  "))
