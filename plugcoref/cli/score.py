"""Score a response against a key.

The defaults are those of the key format's official scorer (CoNLL-2012: exact, keep; CorefUD: head,
drop, dependent). Several KEY RESPONSE pairs are scored one by one, and then macro-averaged.
So are the datasets of two folders, or of a folder and a .zip, which are paired by their names.
"""

from __future__ import annotations

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from ..util.errors import PlugcorefError
from ..util.tables import Table

if TYPE_CHECKING:
    from ..evaluation import Scores
    from ..evaluation.submission import DatasetPair


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="KEY RESPONSE", help="files or folders")
    add("-match", choices=["exact", "partial", "head"], help="when two mentions are the same")
    add("-singletons", choices=["keep", "drop"], help="whether entities of one mention count")
    add("-zeros", choices=["dependent", "linear"], help="match zeros by dependency or by position")
    add("-scope", choices=["document", "topic", "corpus"], help="how far an entity id holds")
    add("-documents", action="store_true", help="also give each document's figures")
    add("-interval", action="store_true", help="give 95%% bootstrap confidence intervals")
    add("-against", metavar="RESPONSE", help="test the difference from a second response")
    add("-samples", type=int, default=10_000, metavar="N", help="for those two (default: 10000)")
    add("-random_seed", type=int, default=0, metavar="N", help="for those two (default: 0)")
    add("-json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> None:
    from ..evaluation.submission import paired_datasets
    from ..formats.datasets import unpacked

    if len(args.files) % 2:
        raise PlugcorefError("give a KEY and a RESPONSE, or several such pairs")
    if args.against and len(args.files) > 2:
        raise PlugcorefError("-against goes with one KEY and RESPONSE")
    if args.samples < 1 or args.random_seed < 0:
        raise PlugcorefError("-samples must be 1 or more, and -random_seed 0 or more")
    with ExitStack() as stack:
        files = [stack.enter_context(unpacked(path)) for path in args.files]
        pairs = paired_datasets(*files) if len(files) == 2 else []
        if pairs:
            _score_datasets(args, pairs)
        else:
            _score_files(args, files)


def _score_datasets(args: Namespace, pairs: Sequence[DatasetPair]) -> None:
    """A row for each, and their macro average."""
    from ..evaluation import score
    from ..evaluation.scores import macro_average, macro_scores
    from ..evaluation.submission import checked_pairs, paired_datasets
    from ..formats.datasets import unpacked

    def scored(pairs: Sequence[DatasetPair], path: str) -> dict[str, Scores]:
        files = checked_pairs(pairs, args.files[0], path)
        return {name: score(*both, **_protocol(args)) for name, both in files.items()}

    by_name, other = scored(pairs, args.files[1]), None
    if args.against:
        with unpacked(args.files[0]) as keys, unpacked(args.against) as folder:
            other = macro_scores(scored(paired_datasets(keys, folder), args.against))
    whole, datasets = macro_scores(by_name), list(by_name.values())
    report = _report(whole, other, args) | macro_average(datasets)
    if args.json:
        rows = zip(pairs, datasets, strict=True)
        print(json.dumps(report | {"datasets": [{"name": p.name, **s.to_dict()} for p, s in rows]}))
        return
    shown = {"muc": "MUC", "bcub": "B-cubed", "ceafe": "CEAF-e", "mentions": "Mentions"}
    named = [*zip((pair.name for pair in pairs), datasets, strict=True), ("macro average", whole)]
    lines = [[n, *(f"{f1:.2f}" for f1 in (s.conll, *(s[m].f1 for m in shown)))] for n, s in named]
    protocols = "; or ".join(dict.fromkeys(str(scores.protocol) for scores in datasets))
    heading = (
        f"Protocol: {protocols}\n{Table(['dataset', 'CoNLL F1', *shown.values()], lines).plain()}"
    )
    print(_text(heading, report))


def _protocol(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("match", "singletons", "zeros", "scope")}


def _score_files(args: Namespace, files: Sequence[str]) -> None:
    from ..evaluation import macro_average, score
    from ..evaluation.scores import table

    protocol, pairs = _protocol(args), list(zip(files[::2], files[1::2], strict=True))
    for key in (key for key, _ in pairs if os.path.isdir(key)):
        print(f"The files of {key} are scored together, as one corpus.", file=sys.stderr)
    datasets = [score(key, response, **protocol) for key, response in pairs]
    other = score(pairs[0][0], args.against, **protocol) if args.against else None
    reports = [_report(scores, other, args) for scores in datasets]
    if len(pairs) == 1:
        print(json.dumps(reports[0]) if args.json else _text(str(datasets[0]), reports[0]))
    elif args.json:
        named = [
            {"key": k, "response": r, **report}
            for (k, r), report in zip(pairs, reports, strict=True)
        ]
        print(json.dumps({**macro_average(datasets), "datasets": named}))
    else:
        for (key, response), scores, report in zip(pairs, datasets, reports, strict=True):
            print(f"{response} against {key}\n{_text(str(scores), report)}\n")
        zeros = any(scores.counts("zero")[1] for scores in datasets)
        print(
            f"Macro-average of {len(pairs)} datasets\n{table(macro_average(datasets), zeros=zeros)}"
        )


def _report(scores: Scores, other: Scores | None, args: Namespace) -> dict[str, Any]:
    report = scores.to_dict()
    metrics = ["conll", *(name for name in scores if name != "zero" or any(scores.counts(name)))]
    sampling = {"samples": args.samples, "seed": args.random_seed}
    if args.documents:
        report["documents"] = [{"id": name, **part.to_dict()} for name, part in scores.documents]
    if args.interval:
        report["intervals"] = {name: scores.interval(name, **sampling) for name in metrics}
    if other is not None:
        p_values = {name: scores.p_value(other, name, **sampling) for name in metrics}
        report["against"] = {"response": args.against, **other.to_dict(), "p_values": p_values}
    return report


def _text(heading: str, report: dict[str, Any]) -> str:
    from ..evaluation.scores import TITLES

    titles = TITLES | {"conll": "CoNLL"}
    lines = [heading]
    if "intervals" in report:
        lines += ["", "95% intervals of F1 (bootstrap over documents)"]
        width = max(10, *(len(titles[name]) for name in report["intervals"]))
        for name, (low, high) in report["intervals"].items():
            lines.append(f"{titles[name]:<{width}}{low:10.2f} to {high:.2f}")
    if against := report.get("against"):
        lines += ["", f"Against {against['response']} (paired approximate randomisation)"]
        rows = []
        for name, p in against["p_values"].items():
            ours, theirs = (
                r[name] if name == "conll" else r[name]["f1"] for r in (report, against)
            )
            rows.append([titles[name], f"{theirs:.2f}", f"{ours - theirs:+.2f}", f"{p:.4f}"])
        lines.append(Table(["", "its F1", "gain", "p"], rows).plain())
    if "documents" in report:
        shown = ("muc", "bcub", "ceafe", "lea")
        rows = [
            [
                each["id"],
                *(f"{v:.2f}" for v in (each["conll"], *(each[name]["f1"] for name in shown))),
            ]
            for each in report["documents"]
        ]
        lines += [
            "",
            Table(["document", *map(titles.__getitem__, ("conll", *shown))], rows).plain(),
        ]
    return "\n".join(lines)
