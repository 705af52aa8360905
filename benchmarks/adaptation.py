"""From GUM to LitBank with 5 and 20 documents, beside training from scratch and not adapting."""

from __future__ import annotations

import random
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common import arguments, table, trained, with_interval

import plugcoref
from plugcoref import Annotated, Comparison, Scores
from plugcoref.corpus.editing import without_syntax

SPLITS = ("train", "dev")
SIZES = {5: 12, 20: 6}  # documents, and the network's epochs over them


def gum_model(args: Namespace, backend: str) -> Path:
    """LitBank has no trees, so the perceptron learns without them and is given the mentions."""
    gum, path = args.corpora / "gum/train.conllu.gz", Path(args.work, f"gum-{backend}.npz")
    if backend == "neural":
        return (
            Path(args.neural)
            if args.neural
            else trained(path, "train", "-backend", "neural", "-n_iter", 5, "-in", gum)
        )
    bare = [Annotated(without_syntax(text), key) for text, key in plugcoref.read(gum)]
    plugcoref.train("ranking", bare, mentions="gold").save(path)
    return path


def unadapted(path: Path, key: list[Annotated]) -> Scores:
    model = plugcoref.load(path)
    given = (
        [gold.annotation.mentions for gold in key]
        if model.config["backend"]["settings"]["mentions"] == "gold"
        else None
    )
    texts = (gold.document for gold in key)
    return plugcoref.score(key, model.predict_all(texts, mentions=given, mentions_are_gold=True))


def rows(args: Namespace) -> Iterator[tuple[object, ...]]:
    litbank, key = (list(plugcoref.read(args.corpora / f"litbank/{s}.conll.gz")) for s in SPLITS)
    random.Random(0).shuffle(litbank)
    for backend in args.backend:
        path = gum_model(args, backend)
        before = unadapted(path, key)
        for size, epochs in SIZES.items():
            options: dict[str, Any] = {"mentions": "gold", "seeds": (1, 2, 3)}
            if backend == "neural":
                options = {"n_iter": epochs, "learning_rate": 0.0015, "seeds": (1, 2)}
            options |= {"backend": backend, "vary": {"init": {"scratch": None, "adapted": path}}}
            found = plugcoref.compare("ranking", litbank[:size], dev=key, progress=True, **options)
            scratch, adapted = found.values()
            over_gum = Comparison({"GUM": before, "adapted": adapted})["adapted"]
            gains = map(with_interval, (over_gum, adapted))
            yield backend, size, before.conll, scratch.conll, adapted.conll, *gains


def main() -> None:
    def flags(parser: ArgumentParser) -> None:
        backends = ["perceptron", "neural"]
        parser.add_argument("--backend", nargs="+", choices=backends, default=backends)
        parser.add_argument("--neural", type=Path, help="a neural model of GUM to start from")

    systems = "not adapted", "from scratch", "adapted", "over not adapted", "over from scratch"
    table(("backend", "documents", *systems), rows(arguments(__doc__, flags)))


if __name__ == "__main__":
    main()
