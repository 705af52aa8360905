"""The neural backend on five corpora, from input that has no coreference and no empty nodes."""

from __future__ import annotations

import warnings
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from common import MINILM, ROBERTA, XLMR, arguments, table, trained

import plugcoref
from plugcoref.corpus.editing import without_empty_nodes, without_syntax

GUM = ("gum/dev", "gum/gentle")
# A model's name, encoder and training corpora, and what it is scored on.
MODELS = (
    ("gum-minilm", MINILM, ("gum",), GUM),
    ("gum-roberta", ROBERTA, ("gum",), GUM),
    ("es", XLMR, ("es_ancora",), ("es_ancora/dev",)),
    ("multi", XLMR, ("es_ancora", "no_narc"), ("es_ancora/dev", "no_narc/dev", "ru_rucor/dev")),
)


def rows(args: Namespace) -> Iterator[tuple[object, ...]]:
    def files(corpora: tuple[str, ...], split: str) -> list[Path]:
        return [args.corpora / f"{corpus}/{split}.conllu.gz" for corpus in corpora]

    for name, encoder, corpora, tests in MODELS:
        data = "-in", *files(corpora, "train"), "-dev", *files(corpora, "dev")
        command = "train", "-backend", "neural", "-encoder", encoder, *data
        model = plugcoref.load(trained(args.work / f"{name}.npz", *command))
        for test in tests:
            corpus = test.partition("/")[0]
            scheme = corpus if corpus in model.config.get("schemes", ()) else None
            key = list(plugcoref.read(args.corpora / f"{test}.conllu.gz"))
            parsed = [without_empty_nodes(gold.document) for gold in key]
            response = list(model.predict_all(parsed, scheme=scheme))
            bare = model.predict_all(map(without_syntax, parsed), scheme=scheme)
            head, exact = (
                plugcoref.score(key, response, match=match) for match in ("head", "exact")
            )
            zeros = head["zero"].f1 if head.counts("zero")[1] > 20 else ""
            trained_on = f"{encoder.partition('/')[2]} | {' + '.join(corpora)}"
            yield trained_on, test, head.conll, exact.conll, zeros, plugcoref.score(key, bare).conll


def main() -> None:
    warnings.filterwarnings("ignore", "the model was trained with")
    headings = "encoder", "trained on", "scored on", "head", "exact", "zeros", "head, words alone"
    table(headings, rows(arguments(__doc__)))


if __name__ == "__main__":
    main()
