"""The anaphoricity detectors in and out of domain, and their effect on `ranking`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from common import arguments, table, trained

import plugcoref
from plugcoref import anaphoricity

TYPES = ("name", "definite", "indefinite", "pronoun")


def detectors(args: Namespace) -> Iterator[tuple[object, ...]]:
    train, dev, gentle = (
        args.corpora / f"ontogum/{s}.conll.gz" for s in ("train", "dev", "gentle")
    )
    lstm = "-detector", "lstm", "-vocabulary", dev, gentle
    variants = {
        "svm": ("-detector", "svm"),
        "lstm": lstm,
        "lstm-no-surface": (*lstm, "-surface", "off"),
        "joint": ("-detector", "joint", "-n_iter", 4),
    }

    def cells(results: list[Any]) -> Iterator[float]:
        for result in results:
            yield result["anaphoric"]["f1"]
            yield from (result["by_type"][kind]["anaphoric"]["f1"] for kind in TYPES)

    for name, flags in variants.items():
        path = trained(args.work / f"{name}.npz", "anaphoricity", "train", "-in", train, *flags)
        results = list(map(anaphoricity.load(path).evaluate, (dev, gentle)))
        yield name, *cells(results)
    yield "head match or pronoun", *cells([result["rule"] for result in results])


def false_anaphors(key: list[plugcoref.Annotated], response: list[plugcoref.Annotated]) -> int:
    """Links from mentions that gold starts an entity with, or does not have."""
    count = 0
    for (_, gold), (_, predicted) in zip(key, response, strict=True):
        old = {mention.nodes for entity in gold.entities for mention in entity.mentions[1:]}
        count += sum(link.anaphor.nodes not in old for link in predicted.links)
    return count


def effect(args: Namespace) -> Iterator[tuple[object, ...]]:
    train, key = (
        list(plugcoref.read(args.corpora / f"ontogum/{s}.conll.gz")) for s in ("train", "dev")
    )
    uses: dict[str, dict[str, Any]] = {
        "none": {},
        "svm as a feature": {"anaphoricity": args.work / "svm.npz"},
        "svm, pruning below 0.1": {"anaphoricity": args.work / "svm.npz", "prune": 0.1},
        "joint as a feature": {"anaphoricity": args.work / "joint.npz"},
    }
    for title, options in uses.items():
        models = plugcoref.train_many(["ranking"], [1, 2, 3], train, **options)
        responses = [list(model.predict_all(gold.document for gold in key)) for *_, model in models]
        f1 = fmean(plugcoref.score(key, response).conll for response in responses)
        yield (
            title,
            f"{f1:.2f}",
            round(fmean(false_anaphors(key, response) for response in responses)),
        )


def main() -> None:
    args = arguments(__doc__)
    table(("detector", "dev", *TYPES, "GENTLE", *TYPES), detectors(args))
    table(("detector in ranking", "CoNLL F1", "false anaphors"), effect(args))


if __name__ == "__main__":
    main()
