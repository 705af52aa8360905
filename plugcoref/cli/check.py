"""Check that a plugin keeps its contract: an approach, a backend, a finder, a format or any other.

A file is checked as every kind of plugin that it defines. A flag checks it as that kind alone.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..util.errors import PlugcorefError
from ..util.registry import PLUGIN_KINDS
from .parser import add_files


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("named", nargs="?", metavar="NAME|FILE.py|module:object")
    for kind in PLUGIN_KINDS:
        parser.add_argument(f"-{kind}", metavar="PATH", help="the same, as this kind")
    add_files(parser, "-in", "a few documents to check on (default: the bundled sample)")


def run(args: Namespace) -> None:
    from ..testing import check_plugin

    plugins = [(getattr(args, kind), kind) for kind in PLUGIN_KINDS if getattr(args, kind)]
    if not (args.named or plugins):
        raise PlugcorefError("name a plugin to check")
    for plugin, kind in [(args.named, None)] * bool(args.named) + plugins:
        for finding in check_plugin(plugin, args.documents, kind=kind):
            print(f"ok: {finding}")
