"""Score an LLM resolver at several sizes of batch and context, as a table and a plot.

With no -model, an oracle answers each prompt with the gold tags, which shows the ceiling.
"""

from __future__ import annotations

import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ..options import add_options, checked
from .parser import add_files

_PASSED_ON = ("tracker", "spans", "endpoint", "encoder", "decoding", "device")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_files(parser, "-in", "the documents to score on", required=True)
    add("-model", help="a model of the llm backend")
    add("-sentences", nargs="+", type=int, default=[1, 4, 10], metavar="N", help="a prompt")
    add("-context", nargs="+", type=int, default=[0, 50, 250], metavar="N", help="words")
    add("-plot", metavar="FILE", help="ends in .png, .svg or .pdf")
    add_options(parser, _PASSED_ON)


def run(args: Namespace) -> None:
    from ..errors import PlugcorefError
    from ..evaluation import score
    from ..extras import require
    from ..files import check_writable
    from ..formats import read
    from ..formats.tagged_documents import annotate
    from ..llm.prompts import Session, Settings, gold_turns
    from ..models import load

    if args.plot:
        require("plot", "-plot")
        check_writable(args.plot)
        if not args.plot.endswith((".png", ".svg", ".pdf")):
            raise PlugcorefError("end the name in .png, .svg or .pdf", args.plot)
    options: dict[str, Any] = {n: v for n in _PASSED_ON if (v := getattr(args, n)) is not None}
    grid = [{"sentences": s, "context": c} for s in args.sentences for c in args.context]
    for point in grid:
        checked(options | point, (*_PASSED_ON, *point), "llm")
    key = list(read(args.documents))
    model = load(args.model, **options) if args.model else None
    if model and model.config["backend"] != "llm":
        raise PlugcorefError("this is no model of the llm backend", args.model)
    print("| sentences | context | CoNLL F1 | seconds |\n|---|---|---|---|")
    results = {}
    for point in grid:
        started = time.monotonic()
        if model:
            model._local |= point
            response = list(model.predict_all(gold.document for gold in key))
        else:
            response, settings = [], Settings.of(options | point)
            for gold in key:
                session = Session(gold.document, settings)
                for _ in gold_turns(gold, session, Counter()):
                    pass
                response.append(annotate(gold.document, session.marks))
        scores = score(key, response)
        results[point["sentences"], point["context"]] = scores.conll
        cells = *point.values(), f"{scores.conll:.2f}", f"{time.monotonic() - started:.1f}"
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    print(f"\nProtocol: {scores.protocol}" + ("" if model else "; an ORACLE gave the answers"))
    if args.plot:
        _plot(args.plot, results, args.sentences, sorted(args.context))


def _plot(
    path: str, results: Mapping[tuple[int, int], float], sizes: Sequence[int], words: Sequence[int]
) -> None:
    from matplotlib.figure import Figure

    from ..files import write_bytes

    figure = Figure(layout="constrained")
    axes = figure.subplots()
    for size in sizes:
        axes.plot(words, [results[size, n] for n in words], marker="o", label=str(size or "all"))
    axes.set(xlabel="words of annotated context", ylabel="CoNLL F1")
    axes.legend(title="sentences a prompt")
    with write_bytes(path) as stream:
        figure.savefig(stream, format=path.rpartition(".")[2])
