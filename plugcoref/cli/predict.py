"""Resolve documents with a model. Any coreference in the input is ignored and replaced."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack

PLUGIN_FLAGS = ("approach", "extractor", "perceptron", "clusterer", "features")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-in",
        dest="documents",
        nargs="+",
        action="extend",
        required=True,
        metavar="FILE",
        help="files or folders",
    )
    add("-model", default="model.npz", help="a trained model (default: model.npz)")
    add(
        "-out",
        required=True,
        metavar="FILE",
        help="ends in .conll, .conllu or .jsonl, and perhaps .gz",
    )
    add("-ante", metavar="FILE", help="also write the antecedent decisions, in cort's format")
    add("-gold", metavar="FILE", help="score the result against this key")
    add(
        "-mentions",
        choices=["gold", "predicted"],
        help="gold links the input's own mentions (default: as in training)",
    )
    add(
        "-singletons",
        choices=["keep", "drop"],
        help="write unlinked mentions (default: if the training data had them)",
    )
    for flag in PLUGIN_FLAGS:
        add(f"-{flag}", metavar="PATH", help="as in training, if that was no installed plugin")


def run(args: Namespace) -> None:
    from ..corpus import Annotated
    from ..errors import PlugcorefError
    from ..evaluation import score
    from ..files import check_not_input, check_writable, write_text
    from ..formats import read, write
    from ..formats.antecedents import antecedent_lines
    from ..models import load
    from ..progress import Progress

    for path in filter(None, (args.out, args.ante)):
        check_writable(path)
        check_not_input(path, [*args.documents, args.model, *filter(None, [args.gold])])
    if args.ante == args.out:
        raise PlugcorefError("-ante and -out name the same file", args.out)
    model = load(args.model, **{flag: getattr(args, flag) for flag in PLUGIN_FLAGS})
    key = list(read(args.gold)) if args.gold else None
    progress = Progress(shown=True)
    gold_mentions = (args.mentions or model.config["mentions"]) == "gold"
    if gold_mentions:
        progress.say("Using the input's GOLD mentions; the output says so too.")
    singletons = None if args.singletons is None else args.singletons == "keep"
    response: list[Annotated] = []
    scores = []

    def predictions(stack: ExitStack) -> Iterator[Annotated]:
        decisions = stack.enter_context(write_text(args.ante)) if args.ante else None
        for document, annotation in progress.bar(read(args.documents), "Predicting"):
            mentions = annotation.mentions if gold_mentions else None
            predicted = model.predict(document, mentions=mentions, singletons=singletons)
            if decisions:
                decisions.write(antecedent_lines(predicted))
            if key is not None:
                response.append(predicted)
            yield predicted
        if key is not None:  # here, so that a key of other documents leaves no output behind
            scores.append(score(key, response))

    with ExitStack() as stack:
        write(args.out, predictions(stack))
    if scores:
        print(scores[0])
