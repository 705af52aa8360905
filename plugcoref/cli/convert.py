"""Convert between CoNLL-2012, CoNLL-U and JSON Lines, and count what the target cannot hold."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="IN", help="a file or folder")
    add("target", metavar="OUT", help="ends in .conll, .conllu or .jsonl, and perhaps .gz")
    add("-to", choices=["conll", "conllu", "jsonl"], help="the format, whatever OUT is called")


def run(args: Namespace) -> None:
    from ..errors import PlugcorefError
    from ..formats import format_of, read, write

    if not (args.to or format_of(args.target)):
        raise PlugcorefError("end the name in .conll, .conllu or .jsonl, or give -to", args.target)
    write(args.target, read(args.source), format=args.to)
