"""Train a model on annotated documents."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-approach", metavar="NAME|FILE.py|module:object", help="what to train (default: ranking)")
    add(
        "-in",
        dest="documents",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="training files or folders (default: the bundled sample)",
    )
    add(
        "-dev",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="documents to score after each epoch",
    )
    add("-out", default="model.npz", metavar="MODEL", help="the file to write (default: model.npz)")
    add("-backend", choices=["perceptron"], help="what scores the arcs (default: perceptron)")
    add("-mentions", choices=["syntax", "gold"], help="where mentions come from (default: syntax)")
    add("-n_iter", type=int, metavar="N", help="epochs")
    add("-cost_scaling", type=float, metavar="X", help="the factor on costs in training")
    add(
        "-random_seed",
        type=int,
        metavar="N",
        help="the same seed gives the same model (default: 23)",
    )
    add("-features", metavar="FILE", help="feature templates, or a FILE.py that adds features")
    add("-extractor", metavar="PATH", help="replaces the approach's search space")
    add("-perceptron", metavar="PATH", help="replaces its decoder; may be a cort-style class")
    add("-cost_function", metavar="PATH", help="replaces its cost")
    add("-clusterer", metavar="PATH", help="replaces its clusterer")


def run(args: Namespace) -> None:
    from ..files import check_not_input, check_writable
    from ..training import train

    options = {name: value for name, value in vars(args).items() if value is not None}
    path = options.pop("out")
    check_writable(path)
    check_not_input(path, [*(args.documents or ()), *(args.dev or ())])
    train(**options, progress=True).save(path)
    print(f"Wrote {path}", file=sys.stderr)
