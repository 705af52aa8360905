"""Resolve corpus files or raw text. Any coreference in the input is ignored and replaced.

With several files, -jobs, -scheduler or -keep_going, a bad document is reported and left out, the
rest are written, and the exit status is 2. A rerun of a stopped run resumes.
"""

from __future__ import annotations

import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby
from typing import IO, TYPE_CHECKING

from ..util.errors import EndpointChanged, FatalError, PlugcorefError, either, warn
from .flags import PLUGIN_FLAGS, add_backend_flags, given
from .parser import STREAM, add_files

if TYPE_CHECKING:
    from ..corpus import Annotated


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_files(parser, "-in", "files or folders, or - for JSON Lines as they arrive", required=True)
    models = "one model or an ensemble: files, or the bundled english, english-fast or multilingual"
    models += " (default: english, and multilingual for text in another language)"
    add_files(parser, "-model", models)
    add(
        "-out",
        metavar="FILE",
        help="ends in .conll, .conllu, .jsonl, .html, .csv or .gexf; for raw text, .txt is the "
        "resolved text; - is JSON Lines on the standard output; FOLDER/ and FILE.zip get an output "
        "for each input",
    )
    add("-to", metavar="FORMAT", help="the format, whatever -out is called")
    add("-split", metavar="NAME", help="of a folder of datasets, such as dev (default: not train)")
    add("-suffix", help="instead, as cort-predict-raw: write FILE.SUFFIX for each input FILE")
    add("-corenlp", metavar="FOLDER", help="cort-predict-raw's; CoreNLP is not used")
    add("-ante", metavar="FILE", help="also write the antecedent decisions, in cort's format")
    add("-gold", metavar="FILE", help="score the result against this key")
    add(
        "-mentions",
        metavar="gold|predicted|FILE.py",
        help="gold links the input's own mentions; a file's find_mentions goes on from the model's",
    )
    add("-people", metavar="FILE.json", help="hints of people's names, aliases and gender")
    add("-singletons", choices=["keep", "drop"], help="(default: as the training data)")
    add("-k_best", type=int, default=0, metavar="N", help="give each mention's N best antecedents")
    add("-candidates", metavar="FILE", help="where to write those, if -out is not JSON Lines")
    add("-jobs", type=int, default=1, metavar="N", help="processes on this machine")
    add("-scheduler", metavar="ADDRESS", help="a Dask scheduler whose workers do the work")
    add("-keep_going", action="store_true", help="go on past a bad document of a single file")
    for flag in PLUGIN_FLAGS:
        add(f"-{flag}", metavar="PATH", help="as in training, if that was no installed plugin")
    parser.set_defaults(settings=add_backend_flags(parser, at_load=True))


def run(args: Namespace) -> int:
    from ..api.loading import with_packed_encoder
    from ..api.model import parts_of
    from ..api.opening import open_model
    from ..batch.outputs import check_target, output_names, write_each
    from ..batch.run import BatchRun
    from ..formats import read, write
    from ..formats.inputs import files_of
    from ..util.progress import Progress

    is_stream = STREAM in args.documents
    if is_stream and (args.documents[1:] or args.jobs > 1 or args.scheduler or not args.out):
        raise PlugcorefError("-in - goes with -out, and with no other input, -jobs or -scheduler")
    files = [] if is_stream else files_of(args.documents, args.split)
    beside = _outputs_beside(args, files)
    _check(args, files, beside)
    names = output_names(files, args.to) if _is_one_for_each(args) else {}
    if names:
        check_target(args.out, names.values(), [*files, *(args.model or ()), args.gold])
    options = with_packed_encoder(args.model or [], given(args, [*PLUGIN_FLAGS, *args.settings]))
    if args.mentions not in (None, "gold", "predicted"):
        options["mentions"] = args.mentions
    model = open_model(args.model or [], options)
    key = list(read(args.gold)) if args.gold else None
    progress = Progress(shown=True)
    gold_mentions = (
        args.mentions == "gold" if args.mentions else parts_of(model).takes_gold_mentions
    )
    if gold_mentions:
        progress.say("Using the input's GOLD mentions; the output says so too.")
    singletons = None if args.singletons is None else args.singletons == "keep"
    work = BatchRun(
        model=model,
        model_paths=args.model or [],
        options=options,
        keywords={
            "mentions_are_gold": gold_mentions,
            "singletons": singletons,
            "k_best": args.k_best,
            "people": _people(args.people) if args.people else None,
        },
        output=args.out or beside[files[0]],
        any_name=bool(beside),
        jobs=args.jobs,
        scheduler=args.scheduler,
    )
    keep_going = args.keep_going or len(files) > 1 or args.jobs > 1 or args.scheduler or is_stream
    failures = 0
    if is_stream and parts_of(model).spans_documents:
        raise PlugcorefError("the model's entities span documents, so it needs them all at once")

    def predictions(stack: ExitStack) -> Iterator[Annotated | PlugcorefError]:
        nonlocal failures
        failures = 0
        streams = _side_outputs(args, stack) if args.ante or args.candidates else []
        response, count = [], 0
        if is_stream:
            from ..batch.streaming import arriving

            results: Iterable[Annotated | PlugcorefError] = arriving(model, work.keywords)
        else:
            results = progress.bar(work.results(files, stack, progress), "Predicting")
        for result in results:
            if isinstance(result, PlugcorefError):
                if not keep_going or isinstance(result, FatalError):
                    raise result
                failures += 1
                progress.say(f"plugcoref-predict: error: {result}")
                yield result
                continue
            for stream, lines in streams:
                stream.write(lines(result))
            response += [result] * (key is not None)
            count += 1
            yield result
        if failures and not count:
            raise PlugcorefError("no document could be resolved, so nothing is written")
        if key is not None and not failures:  # here, so that a wrong key leaves no output behind
            from ..evaluation import score

            print(score(key, response))

    def write_all() -> None:
        with ExitStack() as stack:
            results = predictions(stack)
            good = (result for result in results if not isinstance(result, PlugcorefError))
            if args.out == STREAM:
                from ..batch.streaming import write_lines

                write_lines(results)
            elif names:
                write_each(args.out, good, names, args.to)
            elif args.out:
                write(args.out, good, format=args.to)
            else:
                _write_beside(good, beside)

    try:
        write_all()
    except EndpointChanged as error:
        is_piped = is_stream or args.out == STREAM or not all(map(os.path.isfile, files))
        if is_piped:  # and so cannot be done again
            raise FatalError(f"{error.cause}; give the same command again") from None
        progress.say(f"Starting anew, since {error.cause}")
        write_all()
    if failures:
        output = "The output" if args.out in (None, STREAM) else args.out
        lack = f"{output} lacks {failures} bad documents or files"
        progress.say(lack + ", and so is not scored" * bool(args.gold))
    return 2 if failures else 0


def _side_outputs(
    args: Namespace, stack: ExitStack
) -> list[tuple[IO[str], Callable[[Annotated], str]]]:
    from ..formats.antecedents import antecedent_lines, candidate_lines
    from ..util.files import write_text

    wanted = ((args.ante, antecedent_lines), (args.candidates, candidate_lines))
    return [(stack.enter_context(write_text(path)), lines) for path, lines in wanted if path]


def _write_beside(results: Iterable[Annotated], beside: dict[str, str]) -> None:
    """Raw text as cort tags it, and a corpus file in its own format or in that of the suffix."""
    from ..corpus.document import location_of
    from ..cort.raw_output import tagged_lines
    from ..formats import write
    from ..util.files import write_text

    for path, group in groupby(results, lambda result: location_of(result.document)[0]):
        if path:
            write(beside[path], group)
        for result in () if path else group:
            with write_text(beside[result.document.id]) as stream:
                stream.write(tagged_lines(result))


def _people(path: str) -> object:
    from ..corpus.hints import checked_hints
    from ..util.files import read_lines

    try:
        checked_hints(people := json.loads("\n".join(read_lines(path))) or {})
    except json.JSONDecodeError as error:
        raise PlugcorefError(f"not JSON: {error.msg}", path, error.lineno) from None
    except PlugcorefError as error:
        raise PlugcorefError(error.cause, path, error.line) from None
    return people


def _outputs_beside(args: Namespace, files: list[str]) -> dict[str, str]:
    """By input, where the command line is one of cort-predict-raw."""
    if args.corenlp:
        warn("corenlp has no effect, since spaCy splits the text; -parser names a parser")
    if args.out and args.suffix:
        raise PlugcorefError("give -out or -suffix, and not both")
    if not (args.out or args.suffix or args.corenlp):
        raise PlugcorefError("the following arguments are required: -out")
    return {} if args.out else {file: f"{file}.{args.suffix or 'out'}" for file in files}


def _is_one_for_each(args: Namespace) -> bool:
    """Whether each input gets an output of its name. A format that is a folder names its own."""
    from ..batch.outputs import holds_several
    from ..formats.format import format_named, writes_folder

    is_folder = writes_folder(format_named(args.to))
    return bool(args.out) and holds_several(args.out) and not is_folder


def _check(args: Namespace, files: list[str], beside: dict[str, str]) -> None:
    from ..formats import format_of
    from ..formats.folders import check_folder
    from ..formats.format import format_named, writes_folder
    from ..formats.outputs import check_outputs
    from ..formats.writing import check_name, writable
    from ..util.files import check_text_name

    if is_folder := writes_folder(format_named(args.to)) and args.out not in (None, "-"):
        check_folder(args.out)
    is_several = is_folder or _is_one_for_each(args)
    out = None if args.out == "-" or is_several else args.out
    if args.to and (args.to not in writable() or not (out or is_several)):
        raise PlugcorefError(f"-to goes with a file or folder as -out, and is {either(writable())}")
    if _is_one_for_each(args) and not files:
        raise PlugcorefError("-in - has no files to name the outputs after")
    if args.split and not any(map(os.path.isdir, args.documents)):
        raise PlugcorefError("-split goes with a folder of datasets")
    if out:
        (check_text_name if args.to else check_name)(out)
    elif args.out == "-" and args.gold:
        raise PlugcorefError("-gold prints its scores, so it does not go with -out -")
    others = list(filter(None, (args.ante, args.candidates, *beside.values())))
    for path in others:
        check_text_name(path)
    check_outputs([out, *others], [*files, *(args.model or ()), args.gold, args.people])
    if args.jobs < 1 or (args.jobs > 1 and args.scheduler):
        raise PlugcorefError("-jobs must be 1 or more, and does not go with -scheduler")
    if args.k_best < 0:
        raise PlugcorefError("-k_best must be 0 or more")
    if args.candidates and not args.k_best:
        raise PlugcorefError("-candidates goes with -k_best N")
    if args.k_best and not (
        args.candidates
        or args.out == "-"
        or args.to == "jsonl"
        or getattr(format_of(args.out or ""), "name", "") == "jsonl"
    ):
        raise PlugcorefError("-k_best needs an -out that ends in .jsonl, or -candidates FILE")
