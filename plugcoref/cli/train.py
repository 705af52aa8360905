"""Train a model on annotated documents.

Inputs in different folders are different corpora, named after the folders; NAME=FILE names one.
Of a folder that is laid out as CorefUD is, -in takes each dataset's training file and -dev its own.
"""

from __future__ import annotations

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from typing import Any

from .flags import add_backend_flags, given
from .parser import add_files

_MOST_CORPORA = 30  # more folders than this are one corpus that is filed by genre or source


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-approach", metavar="NAME|FILE.py|module:object", help="what to train (default: ranking)")
    add_files(parser, "-in", "training files or folders (default: the bundled sample)")
    add_files(parser, "-dev", "documents to score after each epoch")
    add("-teacher", metavar="MODEL", help="labels -unlabelled, which is then trained on as well")
    add_files(parser, "-unlabelled", "raw text or corpus files; NAME=FILE joins that corpus")
    add("-out", default="model.npz", metavar="MODEL", help="the file to write (default: model.npz)")
    add("-curve", metavar="FILE", help="plot the epochs, as .png, .pdf or .svg")
    add("-jobs", type=int, metavar="N", help="processes that prepare the documents (default: 1)")
    add_model_flags(parser)


def add_model_flags(parser: ArgumentParser) -> None:
    """Those that say what the model is to be, beside its approach."""
    add = parser.add_argument
    add("-init", metavar="MODEL", help="go on from a trained model, with its approach and backend")
    add(
        "-backend",
        metavar="NAME|FILE.py",
        help="perceptron (the default), neural, llm, or your own",
    )
    add("-features", metavar="FILE", help="feature templates, or a FILE.py that adds features")
    without = "leave out the templates that read these attributes, comparisons or @groups"
    add("-without", nargs="+", action="extend", metavar="NAME", help=without)
    add("-extractor", metavar="PATH", help="replaces the approach's search space")
    add("-perceptron", metavar="PATH", help="replaces its decoder; may be a cort-style class")
    add("-cost_function", metavar="PATH", help="replaces its cost")
    add("-clusterer", metavar="PATH", help="replaces its clusterer")
    add_backend_flags(parser)


def _named(path: str) -> tuple[str, str]:
    """The name of its corpus, if it is given one, and the file."""
    named = None if os.path.exists(path) else re.fullmatch(r"([\w.-]+)=(.+)", path)
    return (named[1], named[2]) if named else ("", path)


def corpora(inputs: list[str], splits: Collection[str] = ()) -> dict[str, list[str]]:
    """Of a folder that is laid out as a release, the files of these splits alone."""
    from ..formats.datasets import dataset_file, datasets_in, of_splits

    found: dict[str, list[str]] = {}
    for path in inputs:
        if (named := _named(path))[0]:
            found.setdefault(named[0], []).append(named[1])
            continue
        release = datasets_in(path) if os.path.isdir(path) else []
        files = of_splits(release, splits) or [dataset_file(path)]
        if len(files) < len(release):
            print(
                f"{path}: taking the {files[0].split} split of {len(files)} datasets",
                file=sys.stderr,
            )
        for file in files:
            found.setdefault(file.dataset, []).append(file.path)
    is_filed = len(found) > _MOST_CORPORA and not all(
        "-corefud-" in own[0] for own in found.values()
    )
    return {"default": [path for paths in found.values() for path in paths]} if is_filed else found


def run(args: Namespace) -> None:
    from ..api.training import train_to_file
    from ..formats.datasets import DEV_SPLITS, TRAINING_SPLITS
    from ..formats.outputs import check_model_name, check_outputs
    from ..util.plots import check_plot_path

    options = given(args, vars(args))
    path, curve = options.pop("out"), options.pop("curve", None)
    if curve:
        check_plot_path(curve)
    splits = {"documents": TRAINING_SPLITS, "dev": DEV_SPLITS}
    data: dict[str, dict[Any, list[str]]] = {
        name: corpora(options[name], splits[name]) for name in options.keys() & splits
    }
    for name, file in map(_named, options.get("unlabelled", ())):
        data.setdefault("unlabelled", {}).setdefault(name or None, []).append(file)
    files = (file for named in data.values() for files in named.values() for file in files)
    check_model_name(path)
    check_outputs([path, curve], files)
    if model := train_to_file(path, **options | data):
        print(f"Wrote {path}", file=sys.stderr)
        if curve:
            model.history.plot(curve)
