"""Score a cross-document model on four ever more realistic protocols (Cattan et al., 2021)."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from .parser import add_files
from .predict import PLUGIN_FLAGS, open_model


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_files(parser, "-in", "the key, with topics and subtopics", required=True)
    add("-model", help="a model trained with -scope topic; or give -approach lemma")
    add("-json", action="store_true", help="print one JSON object")
    for flag in PLUGIN_FLAGS:
        add(f"-{flag}", metavar="PATH", help="as in plugcoref-predict")


def run(args: Namespace) -> None:
    from ..errors import PlugcorefError
    from ..evaluation import Scores, score
    from ..formats import read
    from ..models.graph_model import GraphModel

    if not (args.model or args.approach):
        raise PlugcorefError("give -model, or an -approach that needs no training")
    key = list(read(args.documents))
    model = open_model(args.model, {flag: getattr(args, flag) for flag in PLUGIN_FLAGS})
    if isinstance(model, GraphModel) and hasattr(model._finder, "store"):
        model._finder.store = True  # each step would otherwise encode the documents again
    documents, mentions = [gold.document for gold in key], [g.annotation.mentions for g in key]
    steps: dict[str, Scores] = {}

    def climb(titles: dict[str, str], subtopics: str, *, gold: bool) -> None:
        model._local |= {"scope": "topic", "subtopics": subtopics}
        given = mentions if gold else None
        response = list(model.predict_all(documents, mentions=given, singletons=True))
        for title, singletons in titles.items():
            steps[title] = score(key, response, scope="corpus", singletons=singletons)

    first = {"gold mentions, subtopics, singletons": "keep", "without singletons": "drop"}
    climb(first, "gold", gold=True)
    climb({"whole topics": "drop"}, "none", gold=True)
    detection = None
    if model.config["mentions"] == "learned" or all(d.heads or d.parse for d in documents):
        climb({"predicted mentions": "drop"}, "none", gold=False)
        detection = steps["predicted mentions"]["mentions"]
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
