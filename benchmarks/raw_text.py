"""The bundled model: accuracy and speed from words alone, and a whole novel as one document."""

from __future__ import annotations

import gzip
import json
import os
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator

import common
from common import arguments, table

import plugcoref

TESTS = (("gum/dev.conllu", "gum"), ("gum/gentle.conllu", "gum"), ("litbank/dev.conll", "litbank"))


def accuracy(args: Namespace) -> Iterator[tuple[object, ...]]:
    model = plugcoref.load()
    model.predict(["Hello"])  # so that loading is not timed
    for test, scheme in TESTS:
        key = list(plugcoref.read(args.corpora / f"{test}.gz"))
        bare = [
            plugcoref.Document.from_sentences(
                ([d.words[n] for n in nodes if n not in d.empty_nodes] for nodes in d.sentences),
                d.id,
            )
            for d, _ in key
        ]
        started = time.monotonic()
        response = list(model.predict_all(bare, scheme=scheme))
        speed = sum(map(len, bare)) / (time.monotonic() - started)
        scores = plugcoref.score(key, response)
        yield (
            test,
            scores.protocol,
            scores.conll,
            plugcoref.score(key, response, match="exact").conll,
            round(speed),
        )


def novel(args: Namespace) -> Iterator[tuple[object, ...]]:
    text = gzip.decompress(
        (args.corpora / "litbank/pride_and_prejudice.txt.gz").read_bytes()
    ).decode()
    path = args.work / "novel.txt"
    for title, part in (("first tenth", text[: len(text) // 10]), ("whole", text)):
        path.write_text(part, encoding="utf-8")
        run = common.plugcoref("predict", "-in", path, "-out", args.work / "novel.jsonl")
        yield title, f"{len(part.split()):,}", run.wall, run.cpu, round(run.megabytes)


def characters(args: Namespace) -> Iterator[tuple[object, ...]]:
    record = json.loads((args.work / "novel.jsonl").read_text(encoding="utf-8"))
    for cluster in sorted(record["char_clusters"], key=len, reverse=True)[:10]:
        texts = Counter(" ".join(record["text"][start:end].split()) for start, end in cluster)
        names = [
            (text, n)
            for text, n in texts.most_common()
            if text.lower() not in texts and text != "I"
        ]
        yield len(cluster), ", ".join(f"{text} ({count})" for text, count in names[:5])


def main() -> None:
    args = arguments(__doc__)
    os.environ["PLUGCOREF_CACHE"] = str(args.work / "no-vectors")  # cached ones would flatter it
    table(("documents", "protocol", "CoNLL F1", "exact match", "words a second"), accuracy(args))
    table(("Pride and Prejudice", "words", "wall s", "CPU s", "peak MB"), novel(args))
    table(("mentions", "commonest names"), characters(args))


if __name__ == "__main__":
    main()
