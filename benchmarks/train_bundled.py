"""Trains the bundled English models, into the work folder. docs/model-card.md has the recipe."""

from __future__ import annotations

from argparse import ArgumentParser
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import unlabelled
from common import PRECISION, arguments
from gender_swap import swapped_passages

import plugcoref
from plugcoref import Annotated, Epoch

NON_COMMERCIAL = ("essay", "fiction", "letter", "podcast", "whow")  # genres of GUM

SHARED: dict[str, Any] = {
    "backend": "neural",
    "language": "en",
    "scheme": "gum",
    "spacing": "text",
    "quantize": "int8",
    "syntax": "predict",
    "coordinations": "all",
    "precision": PRECISION,
}
RECIPES: dict[str, dict[str, Any]] = {
    "english": {
        "encoder": "FacebookAI/roberta-large",
        "encoder_layers": "6,11,15,19",
        "width": 384,
        "n_iter": 10,
    },
    "english-fast": {
        "encoder": "distilbert/distilroberta-base",
        "encoder_layers": "2,4,5",
        "width": 256,
        "n_iter": 12,
        "probes": 0,
        "candidate_probability": 1,
        "input_dropout": 0.3,
        "weight_decay": 0.05,
    },
}


def stop(epoch: Epoch) -> None:
    """After the first of two, at half the learning rate, which the next stage goes on to lower."""
    raise StopIteration


TAUGHT: dict[str, Any] = {
    "finetune": 4,
    "lora_rank": 32,
    "window": 256,
    "overlap": 32,
    "learning_rate": 0.001,
    "input_dropout": 0.15,
    "weight_decay": 1.0,
    "teacher": "english",
    "dev": None,  # on which these stages lose, so that they would keep the weights they start from
}
ON_GOLD: dict[str, Any] = {"finetune": 0, "input_dropout": 0.3, "patience": 10}
# Each goes on from the last. The teacher's texts draw a model from GUM, and gold draws it back.
LATER_STAGES: dict[str, list[dict[str, Any]]] = {
    "english": [],
    "english-fast": [
        TAUGHT | {"n_iter": 2, "callback": stop},
        ON_GOLD | {"finetune": 4, "learning_rate": 0.0007, "n_iter": 3},
        ON_GOLD | {"learning_rate": 0.0015, "n_iter": 8},
        TAUGHT | {"n_iter": 1},
        ON_GOLD | {"learning_rate": 0.001, "n_iter": 6},
    ],
}


def training_data(corpora: Path, *, commercial: bool) -> dict[str, list[Annotated]]:
    gum = [
        gold
        for gold in plugcoref.read(corpora / "gum/train.conllu.gz")
        if not commercial or gold.document.id.split("_")[1] not in NON_COMMERCIAL
    ]
    data = {"gum": gum, "litbank": list(plugcoref.read(corpora / "litbank/train.conll.gz"))}
    return {
        name: [*corpus, *(passage for gold in corpus for passage in swapped_passages(gold))]
        for name, corpus in data.items()
    }


def dev_data(corpora: Path) -> dict[str, list[Annotated]]:
    """Without speakers and paragraphs, which plain words do not come with."""
    return {
        name: [
            Annotated(replace(document, speakers=None, addressees=None, paragraph_starts=()), key)
            for document, key in plugcoref.read(corpora / name / file)
        ]
        for name, file in (("gum", "dev.conllu.gz"), ("litbank", "dev.conll.gz"))
    }


def flags(parser: ArgumentParser) -> None:
    parser.add_argument("model", choices=RECIPES)
    parser.add_argument("--commercial", action="store_true", help="without non-commercial texts")
    parser.add_argument("--teacher", metavar="MODEL", help="in place of the bundled english")
    parser.add_argument("--seed", type=int)


def main() -> None:
    args = arguments(__doc__, flags)
    if args.teacher and not LATER_STAGES[args.model]:
        raise SystemExit(f"{args.model} learns from no teacher")
    path = args.work / f"{args.model}{'-commercial' * args.commercial}.npz"
    train = partial(
        plugcoref.train,
        documents=training_data(args.corpora, commercial=args.commercial),
        dev=dev_data(args.corpora),
        progress=True,
        random_seed=args.seed,
    )
    model = train("people", checkpoint=f"{path}.1.checkpoint", **SHARED, **RECIPES[args.model])
    for number, stage in enumerate(LATER_STAGES[args.model], 1):
        model.save(start := path.with_suffix(f".{number}.npz"))
        options = {**stage, "checkpoint": f"{path}.{number + 1}.checkpoint"}
        if "teacher" in stage:
            options["teacher"] = args.teacher or stage["teacher"]
            options["unlabelled"] = unlabelled.texts(args.corpora, commercial=args.commercial)
        model = train(init=start, precision=PRECISION, **options)
    model.save(path)


if __name__ == "__main__":
    main()
