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
# With `--teacher`, a second stage goes on from that. No bundled model has it.
DISTILLATION: dict[str, Any] = {
    "finetune": 4,
    "lora_rank": 32,
    "window": 256,
    "overlap": 32,
    "learning_rate": 0.001,
    "input_dropout": 0.15,
    "n_iter": 2,
    "precision": PRECISION,
}
# The third is on gold alone. Without it, the model is worse on GUM than after the first.
FINISHING: dict[str, Any] = {
    "learning_rate": 0.0007,
    "input_dropout": 0.3,
    "n_iter": 3,
    "precision": PRECISION,
}


def stop(epoch: Epoch) -> None:
    """After the first, at half the learning rate, which the third stage goes on to lower."""
    raise StopIteration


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
    parser.add_argument("--teacher", metavar="MODEL", help="go on to learn from this model")
    parser.add_argument("--seed", type=int)


def main() -> None:
    args = arguments(__doc__, flags)
    path = args.work / f"{args.model}{'-commercial' * args.commercial}.npz"
    train = partial(
        plugcoref.train,
        documents=training_data(args.corpora, commercial=args.commercial),
        dev=dev_data(args.corpora),
        checkpoint=f"{path}.checkpoint",
        progress=True,
        random_seed=args.seed,
    )
    model = train("people", **SHARED, **RECIPES[args.model])
    if args.teacher:
        model.save(first := path.with_suffix(".first.npz"))
        texts = unlabelled.texts(args.corpora, commercial=args.commercial)
        options = {"checkpoint": f"{path}.second.checkpoint", **DISTILLATION}
        model = train(init=first, teacher=args.teacher, unlabelled=texts, callback=stop, **options)
        model.save(second := path.with_suffix(".second.npz"))
        model = train(init=second, checkpoint=f"{path}.third.checkpoint", **FINISHING)
    model.save(path)


if __name__ == "__main__":
    main()
