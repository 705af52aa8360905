"""Check that an approach keeps the plugin contract, and can learn."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..errors import PlugcorefError
from .parser import add_files


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("named", nargs="?", metavar="NAME|FILE.py|module:object")
    parser.add_argument("-approach", help="the same, as a flag")
    add_files(parser, "-in", "a few documents to check on (default: the bundled sample)")


def run(args: Namespace) -> None:
    from ..testing import check_approach

    if bool(args.named) == bool(args.approach):
        raise PlugcorefError("name one approach to check")
    for finding in check_approach(args.named or args.approach, args.documents):
        print(f"ok: {finding}")
