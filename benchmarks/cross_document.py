"""The ladder of protocols on the ECB+ test set, and how time grows with the number of mentions."""

from __future__ import annotations

import json
import os
import random
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from common import MINILM, ROBERTA_LARGE, arguments, as_flags, plugcoref, table, trained

from plugcoref import Annotated, read, train


def split(args: Namespace, kind: str, name: str) -> Path:
    path: Path = args.work / f"{kind}-{name}.jsonl"
    plugcoref("convert", args.corpora / "ecbplus", path, "-split", name, "-kind", kind)
    return path


def train_command(args: Namespace, kind: str, *flags: object) -> tuple[object, ...]:
    data = "-in", split(args, kind, "train"), "-dev", split(args, kind, "dev")
    return "train", "-approach", "agglomerative", "-scope", "topic", *data, *flags


def ladder(test: Path, *flags: object) -> list[float]:
    """Each step's score, and then the mentions' F1 if the system finds any."""
    result = json.loads(plugcoref("ladder", "-in", test, "-json", *flags).stdout)
    found = [result["mentions"]["f1"]] if result["mentions"] else []
    return [*(step["conll"] for step in result["steps"]), *found]


def gum_model(args: Namespace) -> Path:
    """Each document is a topic of its own, so that the network gets the inputs that ECB+ needs."""
    topics = [
        Annotated(replace(document, metadata={**document.metadata, "topic": document.id}), key)
        for document, key in read(args.corpora / "gum/train.conllu.gz")
    ]
    settings: dict[str, Any] = {"scope": "topic", "syntax": "ignore", "n_iter": 5, **ROBERTA_LARGE}
    path: Path = args.work / "gum-topics.npz"
    train("agglomerative", topics, backend="neural", random_seed=1, **settings).save(path)
    return path


def ladders(args: Namespace) -> Iterator[tuple[object, ...]]:
    for kind in ("entities", "events"):
        test = split(args, kind, "test")
        linear = train_command(args, kind, "-mentions", "gold")
        settings: dict[str, object] = {"backend": "neural", "n_iter": 16, **ROBERTA_LARGE}
        if kind == "entities":
            settings |= {"init": gum_model(args), "learning_rate": 0.001, "n_iter": 12}
        flags = *as_flags(settings), "-random_seed"
        networks = (
            trained(args.work / f"{kind}-{seed}.npz", *train_command(args, kind, *flags, seed))
            for seed in (1, 2)
        )
        yield kind, "lemma", *ladder(test, "-approach", "lemma"), "", ""
        perceptron = trained(args.work / f"{kind}-perceptron.npz", *linear)
        yield kind, "perceptron", *ladder(test, "-model", perceptron), "", ""
        by_seed = (ladder(test, "-model", network) for network in networks)
        yield kind, "roberta-large", *map(fmean, zip(*by_seed, strict=True))


def collection(source: Path, mentions: int, target: Path) -> None:
    """Copies of a corpus, in each of which the words of the mentions are spelt in a new way."""
    records = [json.loads(line) for line in source.read_text(encoding="utf-8").splitlines()]
    lines, shuffler = list[str](), random.Random(0)
    while mentions > 0:
        copy, at = divmod(len(lines), len(records))
        record, mark = (
            records[at],
            random.Random(copy).choice("bcdfghjklmnpqrstvwxz") + chr(97 + copy),
        )
        sentences = [
            [word + mark if copy and word[:1].isupper() else word for word in sentence]
            for sentence in record["sentences"]
        ]
        names = {"doc_key": f"{copy}/{record['doc_key']}", "sentences": sentences}
        lines.append(json.dumps(record | names))
        mentions -= sum(map(len, record["clusters"]))
    shuffler.shuffle(lines)
    target.write_text("\n".join(lines), encoding="utf-8")


def growth(args: Namespace) -> Iterator[tuple[object, ...]]:
    linear = train_command(args, "events", "-mentions", "gold")
    neural = train_command(args, "events", "-backend", "neural", "-encoder", MINILM, "-n_iter", 2)
    source, path = split(args, "events", "all"), args.work / "collection.jsonl"
    commands = {"perceptron": linear, "minilm": neural}
    models = {name: trained(args.work / f"events-{name}.npz", *c) for name, c in commands.items()}
    os.environ["PLUGCOREF_CACHE"] = str(args.work / "no-vectors")  # the first copy's are cached
    for name, model in models.items():
        for mentions in (5_000, 50_000):
            collection(source, mentions, path)
            flags = (
                "-scope",
                "corpus",
                "-mentions",
                "gold",
                "-out",
                args.work / "collection-out.jsonl",
            )
            run = plugcoref("predict", "-model", model, "-in", path, *flags)
            yield name, f"{mentions:,}", run.cpu, round(run.megabytes)


def flags(parser: ArgumentParser) -> None:
    parser.add_argument("--only", choices=["ladders", "growth"])


def main() -> None:
    args = arguments(__doc__, flags)
    steps = "gold mentions, subtopics, singletons", "without singletons", "whole topics"
    if args.only != "growth":
        table(("kind", "system", *steps, "predicted mentions", "mention F1"), ladders(args))
    if args.only != "ladders":
        table(("model", "mentions in one graph", "CPU s", "peak MB"), growth(args))


if __name__ == "__main__":
    main()
