"""The papers of `examples` beside `ranking`, entities on long documents, and minimum risk."""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from time import process_time
from typing import Any

from common import ROOT, arguments, table, with_interval

import plugcoref
from plugcoref import Annotated, Comparison, Scores
from plugcoref.api.model import with_run_options

SEEDS = (1, 2, 3)
PAPERS = "latent_trees_laso k_antecedents sieve reward_rescaling transitivity entity_memory".split()
GALLERY: dict[str, dict[str, Any]] = {
    "ranking": {},
    **{name: {"approach": ROOT / "examples" / f"{name}.py"} for name in PAPERS},
    "b_cubed": {"cost_function": "b_cubed"},
    "loglinear": {"backend": "loglinear"},
    "loglinear, minimum_risk": {"backend": "loglinear", "clusterer": "minimum_risk"},
}
ENTITIES = {"ranking": {}, "entity": {"approach": "entity"}, "memory": GALLERY["entity_memory"]}
LONG = ("de_gerdracor", "fr_litbank")
WORDS = 120_000  # of training, for each of those


def rows(
    systems: Mapping[str, Mapping[str, Any]],
    train: Sequence[Annotated],
    keys: Sequence[Sequence[Annotated]],
    **shared: Any,
) -> Iterator[list[object]]:
    """The time is the least of the trainings, since the first also finds the mentions."""
    scores: list[dict[str, list[Scores]]] = [{name: [] for name in systems} for _ in keys]
    for name, options in systems.items():
        own = {"approach": "ranking", **options, **shared}
        started, seconds = process_time(), []
        for _, _, model in plugcoref.train_many([own.pop("approach")], SEEDS, train, **own):
            seconds.append(process_time() - started)
            for key, found in zip(keys, scores, strict=True):
                given = [gold.annotation.mentions for gold in key] if "mentions" in shared else None
                texts = (gold.document for gold in key)
                response = model.predict_all(texts, mentions=given, mentions_are_gold=bool(given))
                found[name].append(plugcoref.score(key, response))
            started = process_time()
        row: list[object] = [name]
        for found in scores:
            system = Comparison({"ranking": found["ranking"], name: found[name]})[name]
            row += [system.conll, with_interval(system) if system.gain_interval else ""]
        yield [*row, min(seconds)]


def on_networks(keys: Sequence[Sequence[Annotated]]) -> Iterator[list[object]]:
    """The bundled networks, which are trained by likelihood, with each clusterer."""
    for name in ("english-fast", "multilingual"):
        row: list[object] = [name]
        models = {
            clusterer: with_run_options(plugcoref.load(name, clusterer=clusterer), repeated=True)
            for clusterer in ("distinct_names", "minimum_risk")
        }
        for key in keys:
            texts = [gold.document for gold in key]
            scores = {c: plugcoref.score(key, m.predict_all(texts)) for c, m in models.items()}
            plain, other = Comparison(scores).values()
            row += [plain.conll, with_interval(other)]
        yield row


def first_words(path: Path, count: int) -> Iterator[Annotated]:
    for gold in plugcoref.read(path):
        yield gold
        if (count := count - len(gold.document)) <= 0:
            return


def main() -> None:
    def flags(parser: ArgumentParser) -> None:
        parser.add_argument("--only", choices=["gallery", "long", "networks"])

    args = arguments(__doc__, flags)
    if args.only in (None, "gallery"):
        train, *keys = (
            list(plugcoref.read(args.corpora / f"ontogum/{split}.conll.gz"))
            for split in ("train", "dev", "gentle")
        )
        table(("", "dev", "gain", "GENTLE", "gain", "CPU s"), rows(GALLERY, train, keys))
    for corpus in LONG if args.only in (None, "long") else ():
        train = list(first_words(args.corpora / corpus / "train.conllu.gz", WORDS))
        key = list(plugcoref.read(args.corpora / corpus / "dev.conllu.gz"))
        table((corpus, "dev", "gain", "CPU s"), rows(ENTITIES, train, [key], mentions="gold"))
    if args.only in (None, "networks"):
        keys = [
            list(plugcoref.read(args.corpora / f"gum/{s}.conllu.gz")) for s in ("dev", "gentle")
        ]
        table(("", "GUM dev", "gain", "GENTLE", "gain"), on_networks(keys))


if __name__ == "__main__":
    main()
