"""Score a cross-document model on four ever more realistic protocols (Cattan et al., 2021)."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from .flags import PLUGIN_FLAGS, given
from .parser import add_files


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_files(parser, "-in", "the key, with topics and subtopics", required=True)
    add_files(
        parser, "-model", "trained with -scope topic, one or several; or give -approach lemma"
    )
    add("-json", action="store_true", help="print one JSON object")
    for flag in (*PLUGIN_FLAGS, "mentions"):
        add(f"-{flag}", metavar="PATH", help="as in plugcoref-predict")


def run(args: Namespace) -> None:
    from ..api.opening import open_model
    from ..experiments.ladder import PREDICTED, climb
    from ..formats import read
    from ..util.errors import PlugcorefError

    if not (args.model or args.approach):
        raise PlugcorefError("give -model, or an -approach that needs no training")
    key = list(read(args.documents))
    steps = climb(open_model(args.model or [], given(args, [*PLUGIN_FLAGS, "mentions"])), key)
    detection = steps[PREDICTED]["mentions"] if PREDICTED in steps else None
    if args.json:
        ladder = [{"step": title, **scores.to_dict()} for title, scores in steps.items()]
        print(json.dumps({"steps": ladder, "mentions": detection and detection._asdict()}))
        return
    print(f"{'F1':<38}" + "".join(f"{t:>9}" for t in ("MUC", "B-cubed", "CEAF-e", "LEA", "CoNLL")))
    for title, scores in steps.items():
        values = [*(scores[name].f1 for name in ("muc", "bcub", "ceafe", "lea")), scores.conll]
        print(f"{title:<38}" + "".join(f"{value:9.2f}" for value in values))
    if detection:
        print("Mention detection: recall {:.2f}, precision {:.2f}, F1 {:.2f}".format(*detection))
    else:
        print("The model cannot find mentions in these documents, so the last step is left out.")
