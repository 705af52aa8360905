"""Bridging on GUM dev with gold mentions, beside links to the nearest earlier mention."""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from common import PRECISION, arguments, table

import plugcoref
from plugcoref import Annotated, Relation, Scores

SYSTEMS: dict[str, dict[str, Any]] = {
    "ranking": {},
    "pair": {"approach": "pair"},
    "ranking, loglinear": {"backend": "loglinear"},
}
NEURAL = {"backend": "neural", "n_iter": 4, "precision": PRECISION}


def nearest(gold: Annotated, *, knows_anaphors: bool) -> Annotated:
    anaphors = {anaphor for kind, anaphor, _ in gold.annotation.relations if kind == "bridging"}
    relations = tuple(
        Relation("bridging", mention, (before,))
        for before, mention in pairwise(gold.annotation.mentions)
        if mention in anaphors or not knows_anaphors
    )
    return gold._replace(annotation=replace(gold.annotation, relations=relations))


def figures(runs: Sequence[Scores]) -> list[float]:
    means = np.mean([[*each["bridging"], each["bridging_anaphors"].f1] for each in runs], axis=0)
    return list(map(float, means))


def rows(train: list[Annotated], key: list[Annotated], *, neural: bool) -> Iterator[list[object]]:
    for name, knows in (("nearest", False), ("nearest, for the gold anaphors", True)):
        response = [nearest(gold, knows_anaphors=knows) for gold in key]
        yield [name, *figures([plugcoref.score(key, response)])]
    texts, mentions = [g.document for g in key], [g.annotation.mentions for g in key]
    for name, options in (SYSTEMS | ({"ranking, neural": NEURAL} if neural else {})).items():
        own = {"approach": "ranking", "relation": "bridging", "mentions": "gold", **options}
        seeds = (1,) if options is NEURAL else (1, 2, 3)
        models = (m for *_, m in plugcoref.train_many([own.pop("approach")], seeds, train, **own))
        responses = (
            m.predict_all(texts, mentions=mentions, mentions_are_gold=True) for m in models
        )
        yield [name, *figures([plugcoref.score(key, response) for response in responses])]


def main() -> None:
    def flags(parser: ArgumentParser) -> None:
        parser.add_argument("--neural", action="store_true", help="also a network, with one seed")

    args = arguments(__doc__, flags)
    folder = args.corpora / "gum/with-relations"
    train, key = (list(plugcoref.read(folder / f"{s}.conllu.gz")) for s in ("train", "dev"))
    table(("", "recall", "precision", "F1", "anaphors, F1"), rows(train, key, neural=args.neural))


if __name__ == "__main__":
    main()
