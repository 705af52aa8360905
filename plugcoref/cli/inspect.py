"""Show what a model is, what it was trained on, and its weightiest features."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from .flags import PLUGIN_FLAGS, given
from .parser import add_files


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a model file, or english or english-fast")
    add("-top", type=int, default=40, metavar="N", help="features to show (default: 40)")
    add_files(parser, "-in", "show the weightiest features that occur in these documents")
    add("-curve", metavar="FILE", help="plot its training, as .png, .pdf or .svg")
    add("-json", action="store_true", help="print one JSON object, with the whole configuration")
    for flag in (*PLUGIN_FLAGS, "mentions"):
        add(f"-{flag}", metavar="PATH", help="as in plugcoref-predict, for -in")


def run(args: Namespace) -> None:
    from ..api.inspection import inspect
    from ..formats.outputs import check_outputs
    from ..util.plots import check_plot_path

    if args.curve:
        check_plot_path(args.curve)
    check_outputs([args.curve], args.documents or ())
    plugins = given(args, (*PLUGIN_FLAGS, "mentions"))
    inspection = inspect(args.model, args.documents, top=args.top, **plugins)
    if args.curve:
        inspection.history.plot(args.curve)
    print(json.dumps(inspection.to_dict()) if args.json else inspection)
