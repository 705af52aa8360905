"""The bundled models from words alone: accuracy, speakers and calibration."""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from common import arguments, bundled_flag, table
from train_speakers import gold_quotations

import plugcoref
from plugcoref import Annotated, Document, Model
from plugcoref.pipeline.calibration import judged_links

TESTS = (("gum/dev.conllu", "gum"), ("litbank/dev.conll", "litbank"), ("gum/gentle.conllu", "gum"))


def words_of(document: Document) -> Document:
    words, empty = document.words, document.empty_nodes
    sentences = ([words[n] for n in nodes if n not in empty] for nodes in document.sentences)
    return Document.from_sentences(sentences, document.id)


def calibration_error(key: Sequence[Annotated], response: Sequence[Annotated]) -> float:
    """In points: how far the links' probabilities are from their precision, over ten bins."""
    probabilities, right = np.array(list(judged_links(zip(key, response, strict=True)))).T
    bins = np.minimum(10 * probabilities, 9).astype(int)
    return float(100 * np.abs(np.bincount(bins, probabilities - right)).sum() / len(bins))


def speaker_accuracy(corpora: Path, response: Sequence[Annotated]) -> float:
    """A quotation is right if it is found, and its speaker is mostly the gold one's mentions."""
    right = []
    for (gold, spoken), result in zip(gold_quotations(corpora, "dev"), response, strict=True):
        owners = {m.nodes: at for at, e in enumerate(gold.annotation.entities) for m in e.mentions}
        for nodes, entity in spoken.items():
            middle, quotations = nodes[len(nodes) // 2], result.annotation.quotations
            speaker = next((q.speaker for q in quotations if q.first <= middle <= q.last), None)
            votes = [owners.get(m.nodes) == entity for m in speaker.mentions] if speaker else []
            right.append(2 * sum(votes) > len(votes))
    return 100 * sum(right) / len(right)


def accuracy(corpora: Path, model: Model, tests: int) -> Iterator[tuple[object, ...]]:
    for test, scheme in TESTS[:tests]:
        key = list(plugcoref.read(corpora / f"{test}.gz"))
        response = list(model.predict_all((words_of(gold.document) for gold in key), scheme=scheme))
        scores, error = plugcoref.score(key, response), calibration_error(key, response)
        speakers = speaker_accuracy(corpora, response) if scheme == "litbank" else ""
        exact = plugcoref.score(key, response, match="exact").conll
        yield test, scores.protocol, f"{scores.conll:.2f}", exact, error, speakers


def main() -> None:
    def flags(parser: ArgumentParser) -> None:
        bundled_flag(parser)
        parser.add_argument("--only", choices=["accuracy", "fp32"])

    args = arguments(__doc__, flags)
    headings = ("protocol", "CoNLL F1", "exact match", "calibration error", "speakers")
    for name in args.models:
        if args.only in (None, "accuracy"):
            table((name, *headings), accuracy(args.corpora, plugcoref.load(name), 3))
        if args.only in (None, "fp32"):
            plain = plugcoref.load(name, quantize="none")
            table((f"{name}, fp32", *headings), accuracy(args.corpora, plain, 2))


if __name__ == "__main__":
    main()
