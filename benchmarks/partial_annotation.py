"""OntoGUM with only the first half of each document annotated, beside those halves alone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from common import arguments, table

import plugcoref
from plugcoref import Annotated
from plugcoref.corpus.passages import annotated_passage


def versions(corpus: list[Annotated]) -> Iterator[tuple[str, list[Annotated]]]:
    cuts = [len(gold.document.sentence_starts) // 2 for gold in corpus]
    halves = []
    for gold, cut in zip(corpus, cuts, strict=True):
        document, key = annotated_passage(gold, range(gold.document.sentence_starts[cut]))
        linked = tuple(entity for entity in key.entities if entity.mentions[1:])  # as in OntoNotes
        halves.append(Annotated(document, replace(key, entities=linked)))
    pairs = zip(corpus, halves, strict=True)
    whole = [Annotated(gold.document, half.annotation) for gold, half in pairs]
    yield "the halves alone", halves
    yield "whole documents, with no marks", whole
    for title, mark in (("not annotated", False), ("annotated and empty", True)):
        marked = []
        for (document, key), cut in zip(whole, cuts, strict=True):
            marks = (None,) * cut + (mark,) * (len(document.sentence_starts) - cut)
            marked.append(Annotated(document, replace(key, annotated_sentences=marks)))
        yield f"the rest marked as {title}", marked


def main() -> None:
    folder = arguments(__doc__).corpora / "ontogum"
    corpus, key = (list(plugcoref.read(folder / f"{s}.conll.gz")) for s in ("train", "dev"))

    def mean_score(documents: list[Annotated]) -> float:
        models = (plugcoref.train("ranking", documents, random_seed=seed) for seed in (1, 2, 3))
        texts = [gold.document for gold in key]
        return fmean(plugcoref.score(key, model.predict_all(texts)).conll for model in models)

    table(("trained on", "CoNLL F1"), ((name, mean_score(own)) for name, own in versions(corpus)))


if __name__ == "__main__":
    main()
