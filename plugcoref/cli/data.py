"""Fetch an open corpus from its makers at a pinned version, and write its standard splits."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", choices=["gum", "litbank", "ecbplus", "sample"])
    add("-out", metavar="FOLDER", help="(default: the corpus's name)")
    add("-mirror", metavar="URL", help="serves OWNER/REPOSITORY/archive/COMMIT.zip, as GitHub does")
    add("-source", nargs="+", metavar="PATH", help="local copies: clones, folders or zip files")


def run(args: Namespace) -> None:
    from ..data.fetching import CORPORA, fetch
    from ..util.errors import PlugcorefError

    if args.mirror and args.source:
        raise PlugcorefError("give -mirror or -source, not both")
    print(CORPORA[args.corpus].terms, flush=True)
    written = fetch(args.corpus, args.out or args.corpus, args.mirror, args.source)
    for path, documents, mentions in written:
        print(f"Wrote {path}: {documents} documents, {mentions:,} mentions")
