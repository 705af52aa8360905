"""Whether it pays to annotate next the documents that a model is least sure of."""

from __future__ import annotations

import random
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean
from typing import Any

import numpy as np
from common import PRECISION, arguments, table
from scipy.special import softmax

import plugcoref
from plugcoref import Annotated, Annotation, Model
from plugcoref.api.model import with_run_options

FIRST, NEXT, POOL = 2, 4, 50  # documents


def doubt(annotation: Annotation) -> float:
    """The mean probability that a mention is not in its likeliest entity."""
    entities: dict[object, object] = {m: e.id for e in annotation.entities for m in e.mentions}
    doubts = []
    for _, group in groupby(annotation.candidates, lambda link: link.anaphor):
        links, shares = list(group), Counter[object]()
        for link, share in zip(links, softmax([link.score for link in links]), strict=True):
            shares[entities.get(link.antecedent, link.antecedent)] += share
        doubts.append(1 - max(shares.values()))
    return fmean(doubts)


def adapted(documents: Sequence[Annotated], seed: int) -> Model:
    options: dict[str, Any] = {"init": "multilingual", "random_seed": seed, "precision": PRECISION}
    return with_run_options(plugcoref.train(documents=documents, **options), repeated=True)


def rounds(args: Namespace) -> Iterator[list[float]]:
    train, dev = (
        list(plugcoref.read(args.corpora / f"litbank/{split}.conll.gz"))
        for split in ("train", "dev")
    )
    for seed in range(1, args.rounds + 1):
        random.Random(seed).shuffle(train)
        first, pool, key = train[:FIRST], train[FIRST:POOL], [*dev, *train[POOL:]]
        results = adapted(first, seed).predict_all((gold.document for gold in pool), k_best=12)
        order = np.argsort([-doubt(result.annotation) for result in results])
        models = (
            adapted([*first, *chosen], seed)
            for chosen in (pool[:NEXT], [pool[at] for at in order[:NEXT]])
        )
        scores = [plugcoref.score(key, m.predict_all(g.document for g in key)) for m in models]
        print(f"Round {seed}:", *(f"{each.conll:.1f}" for each in scores), flush=True)
        yield [each.conll for each in scores]


def main() -> None:
    def flags(parser: ArgumentParser) -> None:
        parser.add_argument("--rounds", type=int, default=6)

    scores = np.array(list(rounds(arguments(__doc__, flags))))
    gains = scores[:, 1] - scores[:, 0]
    row = (*scores.mean(axis=0), gains.mean(), gains.std(ddof=1), int((gains > 0).sum()))
    table(("at random", "by doubt", "gain", "its deviation", "rounds won"), [row])


if __name__ == "__main__":
    main()
