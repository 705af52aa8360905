"""Train, run or evaluate a detector of the mentions that have an antecedent."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from .parser import add_files


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    train = actions.add_parser("train", help="train a detector")
    add = train.add_argument
    add("-detector", choices=["svm", "lstm", "joint"], required=True)
    add_files(train, "-in", "training files or folders", required=True)
    add_files(train, "-dev", "documents to choose the epoch on")
    add("-out", required=True, metavar="MODEL", help="the file to write")
    add("-target", choices=["discourse-old", "coreferent"], help="(default: discourse-old)")
    add("-mentions", choices=["syntax", "gold"], help="(default: syntax)")
    add("-surface", choices=["on", "off"], help="lstm: the surface features (default: on)")
    add("-vectors", metavar="FILE", help="lstm: word vectors in GloVe's format")
    add("-encoder", metavar="NAME", help="lstm: whose embeddings to use; joint: the encoder")
    add_files(train, "-vocabulary", "lstm: documents of the target domain, whose words get vectors")
    add("-n_iter", type=int, metavar="N", help="epochs (default: 5)")
    add("-random_seed", type=int, metavar="N", help="(default: 23)")
    predict = actions.add_parser("predict", help="write each mention's probability as JSON Lines")
    evaluate = actions.add_parser("evaluate", help="score a detector, and the rule beside it")
    for action in (predict, evaluate):
        action.add_argument("-model", required=True)
        add_files(action, "-in", "files or folders", required=True)
    predict.add_argument("-out", metavar="FILE", help="(default: standard output)")
    evaluate.add_argument("-json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> None:
    {"train": _train, "predict": _predict, "evaluate": _evaluate}[args.action](args)


def _train(args: Namespace) -> None:
    from ..anaphoricity import train
    from ..formats.outputs import check_model_name, check_outputs

    check_model_name(args.out)
    check_outputs([args.out], [*args.documents, *(args.dev or ()), *(args.vocabulary or ())])
    options = {k: v for k, v in vars(args).items() if v is not None and k not in ("action", "out")}
    options["surface"] = args.surface != "off"
    train(**options, progress=True).save(args.out)
    print(f"Wrote {args.out}", file=sys.stderr)


def _predict(args: Namespace) -> None:
    from contextlib import nullcontext

    from ..anaphoricity import load
    from ..formats import read
    from ..formats.outputs import open_output

    inputs = [*args.documents, args.model]
    output = open_output(args.out, inputs=inputs) if args.out else nullcontext(sys.stdout)
    detector = load(args.model)
    gold = detector.config["mentions"] == "gold"
    with output as stream:
        for document, annotation in read(args.documents):
            found = detector.predict(document, mentions=annotation.mentions if gold else None)
            record: dict[str, Any] = {"doc_key": document.id}
            record |= {"predicted_with_gold": ["mentions"]} if gold else {}
            record["mentions"] = [
                {
                    "span": [mention.first, mention.last],
                    "text": document.text_of(mention.nodes),
                    "probability": round(probability, 4),
                    "anaphoric": probability > 0.5,
                }
                for mention, probability in found
            ]
            stream.write(json.dumps(record, ensure_ascii=not args.out) + "\n")


def _evaluate(args: Namespace) -> None:
    from ..anaphoricity import load

    result = load(args.model).evaluate(args.documents)
    if args.json:
        print(json.dumps(result))
        return
    rows = {"anaphoric": result["anaphoric"], "non-anaphoric": result["non_anaphoric"]}
    rows |= {
        f"anaphoric: {kind}": scores["anaphoric"] for kind, scores in result["by_type"].items()
    }
    rows["head match or pronoun"] = result["rule"]["anaphoric"]
    if "non_referential_it" in result:
        rows["non-referential it"] = result["non_referential_it"]
    source = "GOLD" if result["mentions"] == "gold" else "detected"
    print(f"{result['detector']}: {result['target']}, of {result['count']:,} {source} mentions")
    print(f"{'':<24}{'recall':>10}{'precision':>10}{'F1':>10}")
    for title, scores in rows.items():
        print(f"{title:<24}" + "".join(f"{value:10.2f}" for value in scores.values()))
