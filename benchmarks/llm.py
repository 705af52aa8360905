"""Tagged text's round trip, the oracle's ceiling, and a small model's fine-tuning."""

from __future__ import annotations

import time
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import product

import common
from common import arguments, scored, table, trained

import plugcoref

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPTS = "-tags", "crac", "-spans", "heads", "-sentences", 2, "-context", 40, "-tracker", 6
DOCUMENTS = ("GUM_bio_byron", "GUM_fiction_beast")


def ceilings(args: Namespace) -> Iterator[tuple[object, ...]]:
    text, back = args.work / "tagged.txt", args.work / "back.conllu"
    for corpus in ("gum", "es_ancora"):
        key, figures = args.corpora / f"{corpus}/dev.conllu.gz", []
        for style, spans in (("crac", "full"), ("xml", "full"), ("crac", "heads")):
            common.plugcoref("convert", key, text, "-to", style, "-spans", spans)
            common.plugcoref("convert", text, back, "-skeleton", key)
            figures.append(scored(key, back)["conll"])
        for context, tracker in product((250, 50), (30, 0)):
            flags = "-sentences", 4, "-context", context, "-tracker", tracker
            row = common.plugcoref("sweep", "-in", key, *flags).stdout.splitlines()[2]
            figures.append(float(row.split("|")[3]))
        yield corpus, *figures


def small_model(args: Namespace) -> Iterator[tuple[object, ...]]:
    key = [
        g for g in plugcoref.read(args.corpora / "gum/dev.conllu.gz") if g.document.id in DOCUMENTS
    ]
    data = "-in", args.corpora / "gum/train.conllu.gz"
    command = "train", "-backend", "llm", "-encoder", MODEL, *data, *PROMPTS
    models = {
        "after": trained(args.work / "llm.npz", *command, "-minutes", 26),
        "before": trained(args.work / "llm-before.npz", *command, "-n_iter", 0),
    }
    for (stage, path), decoding in product(models.items(), ("constrained", "free")):
        model = plugcoref.load(path, decoding=decoding)
        model.predict(["Hello"])  # so that loading is not timed
        started = time.process_time()
        with warnings.catch_warnings(record=True) as repairs:
            warnings.simplefilter("always")
            response = list(model.predict_all(gold.document for gold in key))
        seconds, scores = time.process_time() - started, plugcoref.score(key, response)
        yield stage, decoding, scores.conll, scores["mentions"].f1, round(seconds)
        for repair in repairs:
            warnings.warn(repair.message, stacklevel=1)


def flags(parser: ArgumentParser) -> None:
    parser.add_argument("--only", choices=["ceilings", "model"])


def main() -> None:
    args = arguments(__doc__, flags)
    oracles = (f"oracle, {c} words, tracker {t}" for c, t in product((250, 50), (30, 0)))
    if args.only != "model":
        table(("dev", "crac", "xml", "heads only", *oracles), ceilings(args))
    if args.only != "ceilings":
        table(("fine-tuning", "decoding", "CoNLL F1", "mention F1", "CPU s"), small_model(args))


if __name__ == "__main__":
    main()
