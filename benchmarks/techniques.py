"""What each technique of the neural backend is worth, on a third of GUM's training documents."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import Any

from common import MINILM, PRECISION, ROBERTA_LARGE, arguments, table

import plugcoref
from plugcoref import Annotated
from plugcoref.corpus.editing import without_empty_nodes

SEEDS = (1, 2)
UNTYPED = "without entity types"
ENSEMBLE = "the ensemble of both seeds"  # of the row before it
SHARED: dict[str, Any] = {"backend": "neural", "n_iter": 12, "precision": PRECISION}
ENCODERS: dict[str, dict[str, Any]] = {
    "roberta-large": ROBERTA_LARGE,
    "distilroberta": {"encoder": "distilbert/distilroberta-base", "n_iter": 6},
    "minilm": {"encoder": MINILM, "n_iter": 6},
}
SYSTEMS: dict[str, dict[str, dict[str, Any]]] = {
    "roberta-large": {
        "the defaults": {},
        "without probes": {"probes": 0},
        "with the best tagging's mentions alone": {"candidate_probability": 1},
        "with little dropout and weight decay": {"input_dropout": 0.3, "weight_decay": 0.05},
        UNTYPED: {},
    },
    "distilroberta": {
        "the defaults": {},
        ENSEMBLE: {},
        "with a space before every word": {"spacing": "words"},
        "with windows that share 320 subwords": {"overlap": 320},
    },
    "minilm": {
        "frozen": {},
        "fine-tuned": {"finetune": "all"},
        "with adapters of rank 16": {"finetune": "all", "lora_rank": 16},
    },
}


def untyped(gold: Annotated) -> Annotated:
    entities = tuple(replace(entity, type=None) for entity in gold.annotation.entities)
    return Annotated(gold.document, replace(gold.annotation, entities=entities))


def rows(args: Namespace) -> Iterator[tuple[object, ...]]:
    train, *keys = (
        list(plugcoref.read(args.corpora / f"gum/{split}.conllu.gz"))
        for split in ("train", "dev", "gentle")
    )

    def scores(model: plugcoref.Model) -> Iterator[float]:
        for key in keys:
            texts = (without_empty_nodes(gold.document) for gold in key)
            yield plugcoref.score(key, model.predict_all(texts)).conll

    for encoder in args.encoder:
        shared = SHARED | ENCODERS[encoder]
        paths = [args.work / f"technique-{encoder}-{seed}.npz" for seed in SEEDS]
        for name, settings in SYSTEMS[encoder].items():
            if name == ENSEMBLE:
                yield encoder, name, *scores(plugcoref.load(paths))
                continue
            data = list(map(untyped, train[::3])) if name == UNTYPED else train[::3]
            for seed, path in zip(SEEDS, paths, strict=True):
                plugcoref.train("ranking", data, random_seed=seed, **shared, **settings).save(path)
            by_seed = (scores(plugcoref.load(path)) for path in paths)
            yield encoder, name, *map(fmean, zip(*by_seed, strict=True))


def flags(parser: ArgumentParser) -> None:
    parser.add_argument("--encoder", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))


if __name__ == "__main__":
    table(("encoder", "system", "GUM dev", "GENTLE"), rows(arguments(__doc__, flags)))
