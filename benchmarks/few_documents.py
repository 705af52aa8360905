"""The bundled models, adapted with default settings to a few documents, and scored on others."""

from __future__ import annotations

import random
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from common import PRECISION, arguments, table

import plugcoref
from plugcoref import Annotated, Model
from plugcoref.api.model import with_run_options

SEEDS = (1, 2, 3)  # each also draws the training documents
RUSSIAN_KEY = 6  # documents of its 18


def scored(model: Model, key: list[Annotated], match: str) -> float:
    response = with_run_options(model, repeated=True).predict_all(gold.document for gold in key)
    return plugcoref.score(key, response, match=match).conll


def rows(corpora: Path) -> Iterator[list[object]]:
    tales, tales_key, russian = (
        list(plugcoref.read(corpora / f"{name}.conllu.gz"))
        for name in ("en_fantasycoref/train", "en_fantasycoref/dev", "ru_rucor/dev")
    )
    random.Random(0).shuffle(russian)
    for corpus, init, pool, key, match in (
        ("en_fantasycoref", "english-fast", tales, tales_key, "exact"),
        ("ru_rucor", "multilingual", russian[RUSSIAN_KEY:], russian[:RUSSIAN_KEY], "head"),
    ):
        before = scored(plugcoref.load(init), key, match)
        options: dict[str, Any] = {"init": init, "precision": PRECISION}
        for size in (5, min(20, len(pool))):
            drawn = {seed: random.Random(seed).sample(pool, size) for seed in SEEDS}
            models = (plugcoref.train(None, drawn[s], random_seed=s, **options) for s in SEEDS)
            after = [scored(model, key, match) for model in models]
            yield [corpus, init, size, before, fmean(after), min(after)]


def main() -> None:
    headings = "corpus", "from", "documents", "not adapted", "adapted", "the worst seed"
    table(headings, rows(arguments(__doc__).corpora))


if __name__ == "__main__":
    main()
