"""Train several approaches with several seeds on one split, and compare them.

The interval is the 95% bootstrap over test documents, and p is from the paired test against the
first approach; both are of each approach's median seed, which the report shows too.
"""

from __future__ import annotations

import json
import sys
import time
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any, NamedTuple

import plugcoref

if TYPE_CHECKING:
    from plugcoref import Annotated, Scores

_PASSED_ON = ("encoder", "mentions", "scope", "n_iter", "cost_scaling")


class _Run(NamedTuple):
    scores: Scores
    response: list[Annotated]
    seconds: float


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-approach", nargs="+", action="extend", required=True, help="the first is the baseline")
    add("-in", dest="documents", nargs="+", action="extend", required=True, metavar="FILE")
    add("-dev", required=True, metavar="FILE", help="the documents to compare on")
    add("-seeds", nargs="+", type=int, default=[1, 2, 3], metavar="N", help="(default: 1 2 3)")
    add("-out", metavar="REPORT.html", help="one error report for all the approaches")
    add("-json", action="store_true", help="print one JSON object")
    add("-backend", default="perceptron", metavar="NAME|FILE.py", help="as in plugcoref-train")
    for name, kind in zip(_PASSED_ON, (str, str, str, int, float), strict=True):
        add(f"-{name}", type=kind, help="as in plugcoref-train")


def run(args: Namespace) -> None:
    from .extraction import analyze
    from .report import render

    inputs = [*args.documents, args.dev]
    with plugcoref.open_output(args.out, inputs=inputs) if args.out else nullcontext() as stream:
        key = list(plugcoref.read(args.dev))
        runs = _runs(args, key)
        medians = {
            name: sorted(seeds, key=lambda run: run.scores.conll)[(len(seeds) - 1) // 2]
            for name, seeds in runs.items()
        }
        baseline = next(iter(medians.values())).scores
        rows = [_row(name, seeds, medians[name].scores, baseline) for name, seeds in runs.items()]
        protocol = str(baseline.protocol)
        if args.json:
            print(json.dumps({"protocol": protocol, "seeds": args.seeds, "approaches": rows}))
        else:
            print(f"Protocol: {protocol}; seeds {' '.join(map(str, args.seeds))}\n\n{_table(rows)}")
        if stream:
            stream.write(
                render({n: analyze(key, run.response) for n, run in medians.items()}, None)
            )


def _runs(args: Namespace, key: list[Annotated]) -> dict[str, list[_Run]]:
    """The documents compared on are not shown to training, which would choose settings by them."""
    options = {name: getattr(args, name) for name in _PASSED_ON}
    approaches = list(dict.fromkeys(args.approach))
    runs: dict[str, list[_Run]] = {}
    started = time.process_time()
    for name, seed, model in plugcoref.train_many(
        approaches, args.seeds, args.documents, backend=args.backend, **options
    ):
        seconds = time.process_time() - started
        given = [gold.annotation.mentions for gold in key] if args.mentions == "gold" else None
        documents = (gold.document for gold in key)
        response = list(model.predict_all(documents, mentions=given, mentions_are_gold=True))
        scores = plugcoref.score(key, response)
        runs.setdefault(str(name), []).append(_Run(scores, response, seconds))
        print(f"{name}, seed {seed}: CoNLL F1 {scores.conll:.2f}", file=sys.stderr, flush=True)
        started = time.process_time()
    return runs


def _row(name: str, runs: list[_Run], median: Scores, baseline: Scores) -> dict[str, Any]:
    values = [run.scores.conll for run in runs]
    resampled = len(median.documents) > 1
    return {
        "approach": name,
        "conll": fmean(values),
        "by_seed": values,
        "deviation": stdev(values) if len(values) > 1 else None,
        "interval": median.interval() if resampled else None,
        "p": median.p_value(baseline) if resampled and median is not baseline else None,
        "seconds": min(run.seconds for run in runs),  # the first run also prepares the documents
    }


def _table(rows: list[dict[str, Any]]) -> str:
    def shown(value: Any, form: str) -> str:
        return "" if value is None else form.format(value)

    lines = [["approach", "CoNLL F1", "sd", "95% interval", "gain", "p", "training CPU s"]]
    for row in rows:
        gain = None if row is rows[0] else row["conll"] - rows[0]["conll"]
        values = row["conll"], row["deviation"], row["interval"], gain, row["p"], row["seconds"]
        forms = "{:.2f}", "{:.2f}", "{0[0]:.1f} to {0[1]:.1f}", "{:+.2f}", "{:.3f}", "{:.1f}"
        lines.append([row["approach"], *map(shown, values, forms)])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
