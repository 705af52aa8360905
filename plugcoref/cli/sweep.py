"""Score an LLM resolver at several sizes of batch and context, as a table and a plot.

With no -model, an oracle answers each prompt with the gold tags, which shows the ceiling.
"""

from __future__ import annotations

import time
from argparse import ArgumentParser, Namespace

from .flags import add_flags, given
from .parser import add_files

_PASSED_ON = ("tracker", "spans", "endpoint", "encoder", "decoding", "device")


def add_arguments(parser: ArgumentParser) -> None:
    from ..backends.llm.settings import LlmSettings

    add = parser.add_argument
    add_files(parser, "-in", "the documents to score on", required=True)
    add("-model", help="a model of the llm backend")
    add("-sentences", nargs="+", type=int, default=[1, 4, 10], metavar="N", help="a prompt")
    add("-context", nargs="+", type=int, default=[0, 50, 250], metavar="N", help="words")
    add("-plot", metavar="FILE", help="ends in .png, .svg or .pdf")
    add_flags(parser, LlmSettings, _PASSED_ON)


def run(args: Namespace) -> None:
    from ..api.loading import load
    from ..backends.llm.settings import LlmSettings
    from ..experiments.sweep import plot, score_at, score_oracle
    from ..formats import read
    from ..formats.outputs import check_outputs
    from ..util.errors import PlugcorefError, warn
    from ..util.plots import check_plot_path
    from ..util.settings import make_settings

    if args.plot:
        check_plot_path(args.plot)
    check_outputs([args.plot], args.documents)
    options = given(args, _PASSED_ON)
    sizes = ({"sentences": s, "context": c} for s in args.sentences for c in args.context)
    grid = [make_settings(LlmSettings, options | point) for point in sizes]
    key = list(read(args.documents))
    model = load(args.model, **options) if args.model else None
    if model and model.config["backend"]["name"] != "llm":
        raise PlugcorefError("this is no model of the llm backend", args.model)
    for name in () if model else sorted(options.keys() - {"tracker", "spans"}):
        warn(f"{name} has no effect, since an oracle answers")
    print("| sentences | context | CoNLL F1 | seconds |\n|---|---|---|---|")
    results = {}
    for settings in grid:
        started, point = time.monotonic(), (settings.sentences, settings.context)
        scores = score_at(model, key, *point) if model else score_oracle(key, settings)
        results[point] = scores.conll
        cells = *point, f"{scores.conll:.2f}", f"{time.monotonic() - started:.1f}"
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    print(f"\nProtocol: {scores.protocol}" + ("" if model else "; an ORACLE gave the answers"))
    if args.plot:
        plot(args.plot, results, args.sentences, sorted(args.context))
