"""Convert between formats, and count what the target cannot hold.

Reads CoNLL-2012, CoNLL-U, JSON, brat, WebAnno, Label Studio, other tools' output, ECB+ and, with
-skeleton, tagged text. Writes the first six, of which brat and webanno are a folder, tagged text
(crac, xml), a page (html), and examples for a language model (chat).
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ..util.errors import PlugcorefError
from .flags import add_flags, given
from .parser import STREAM

if TYPE_CHECKING:
    from ..corpus import Annotated

_PROMPT_OPTIONS = ("spans", "tags", "sentences", "context", "tracker", "prompt")


def add_arguments(parser: ArgumentParser) -> None:
    from ..backends.llm.settings import PromptSettings
    from ..formats.writing import writable

    add = parser.add_argument
    add("source", metavar="IN", help="a file or folder")
    ends = "ends in .conll, .conllu, .jsonl or .html, and perhaps .gz"
    add("target", metavar="OUT", help=ends + "; - is JSON Lines on the standard output")
    formats = [*writable(), "crac", "xml", "chat"]
    add("-to", choices=formats, help="the format, whatever OUT is called")
    add("-skeleton", metavar="FILE", help="the documents that IN came from, which get its entities")
    add("-split", choices=["train", "dev", "test", "all"], help="of ECB+ (default: all)")
    add("-kind", choices=["events", "entities", "all"], help="of ECB+ (default: all)")
    add_flags(parser, PromptSettings, _PROMPT_OPTIONS)


def run(args: Namespace) -> None:
    from ..batch.streaming import write_lines
    from ..formats import format_of, read, write
    from ..formats.ecbplus import is_ecbplus, read_ecbplus
    from ..formats.folders import check_folder
    from ..formats.format import format_named, listed_extensions, writes_file, writes_folder
    from ..formats.outputs import check_outputs
    from ..formats.tagged_documents import write_tagged

    if (is_stream := args.target == STREAM) and args.to not in (None, "jsonl"):
        raise PlugcorefError(f"the standard output takes JSON Lines; name a file for {args.to}")
    if not (is_stream or args.to or format_of(args.target)):
        cause = f"end the name in {listed_extensions(writes_file)}, or give -to"
        raise PlugcorefError(cause, args.target)
    options = given(args, _PROMPT_OPTIONS)
    tagged = args.to in ("crac", "xml")
    if args.to != "chat" and (idle := options.keys() - ({"spans"} if tagged else set())):
        raise PlugcorefError(f"-{min(idle)} does not apply to this target format")
    if writes_folder(format_named(args.to)):
        check_folder(args.target)
    elif not is_stream:
        check_outputs([args.target], [args.source, args.skeleton])
    if args.skeleton:
        documents = _on_skeleton(args.source, args.skeleton)
    elif is_ecbplus(args.source):
        documents = read_ecbplus(args.source, split=args.split or "all", kind=args.kind or "all")
    elif args.split or args.kind:
        raise PlugcorefError("-split and -kind are for ECB+, which this is not", args.source)
    else:
        documents = read(args.source)
    if is_stream:
        write_lines(documents)
    elif tagged:
        write_tagged(args.target, documents, args.to, args.spans == "heads")
    elif args.to == "chat":
        from ..backends.llm.prompts import write_examples
        from ..backends.llm.settings import PromptSettings
        from ..util.settings import make_settings

        write_examples(args.target, documents, make_settings(PromptSettings, options))
    else:
        write(args.target, documents, format=args.to)


def _on_skeleton(source: str, skeleton: str) -> Iterator[Annotated]:
    from ..corpus.document import source_of
    from ..evaluation.pairing import same_texts
    from ..formats import read
    from ..formats.notes import read_by_characters
    from ..formats.raw_text import is_json
    from ..formats.reading import is_corpus_file
    from ..formats.skeleton import on_skeletons
    from ..formats.tagged_documents import read_tagged

    if not (os.path.isdir(source) or is_json(source) or is_corpus_file(Path(source))):
        return read_tagged(source, read(skeleton))
    with read_by_characters():
        documents, skeletons = list(read(source)), list(read(skeleton))
    if all(
        getattr(source_of(document), "format", None) == "crac-json" for document, _ in documents
    ):
        return (placed for _, placed in same_texts(skeletons, documents))
    return on_skeletons(documents, skeletons, source)
