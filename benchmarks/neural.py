"""The neural backend on six corpora, from input that has no coreference and no empty nodes."""

from __future__ import annotations

import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from common import MINILM, ROBERTA_LARGE, XLMR, XLMR_LARGE, arguments, as_flags, table, trained

import plugcoref
from plugcoref.corpus.editing import without_empty_nodes, without_syntax


class System(NamedTuple):
    settings: Mapping[str, object]
    corpora: tuple[str, ...]
    tests: tuple[str, ...]
    seeds: tuple[int, ...] = (1, 2)


GUM = ("gum",), ("gum/dev", "gum/gentle")
SYSTEMS = {
    "gum": System(ROBERTA_LARGE, *GUM),
    "ontogum": System(ROBERTA_LARGE, ("ontogum",), ("ontogum/dev",)),
    "es": System({**XLMR_LARGE, "n_iter": 12}, ("es_ancora",), ("es_ancora/dev",), (1, 2, 3)),
    "gum-minilm": System({"encoder": MINILM}, *GUM),
    "multi": System(
        {"encoder": XLMR},
        ("es_ancora", "no_narc"),
        ("es_ancora/dev", "no_narc/dev", "ru_rucor/dev"),
    ),
}


def file_of(args: Namespace, part: str) -> Path:
    return Path(args.corpora, f"{part}.conll{'' if part.startswith('ontogum') else 'u'}.gz")


def scores(model: plugcoref.Model, path: Path) -> tuple[float, ...]:
    corpus, key = path.parent.name, list(plugcoref.read(path))
    scheme = corpus if corpus in model.config.get("schemes", ()) else None
    parsed = [without_empty_nodes(gold.document) for gold in key]
    response = list(model.predict_all(parsed, scheme=scheme))
    bare = model.predict_all(map(without_syntax, parsed), scheme=scheme)
    official, exact = plugcoref.score(key, response), plugcoref.score(key, response, match="exact")
    zeros = official["zero"].f1 if official.counts("zero")[1] > 20 else 0
    return official.conll, exact.conll, zeros, plugcoref.score(key, bare).conll


def rows(args: Namespace) -> Iterator[tuple[object, ...]]:
    for name in args.systems:
        settings, corpora, tests, seeds = SYSTEMS[name]
        train, dev = (
            [file_of(args, f"{c}/{split}") for c in corpora] for split in ("train", "dev")
        )
        command = "train", "-backend", "neural", *as_flags(settings), "-in", *train, "-dev", *dev
        paths = [
            trained(args.work / f"{name}-{seed}.npz", *command, "-random_seed", seed)
            for seed in seeds
        ]
        for test in tests:
            found = (scores(plugcoref.load(path), file_of(args, test)) for path in paths)
            means = (fmean(column) or "" for column in zip(*found, strict=True))
            yield settings["encoder"], " + ".join(corpora), test, *means


def flags(parser: ArgumentParser) -> None:
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))


def main() -> None:
    warnings.filterwarnings("ignore", "the model was trained with")
    headings = "encoder", "trained on", "scored on", "CoNLL F1", "exact", "zeros", "words alone"
    table(headings, rows(arguments(__doc__, flags)))


if __name__ == "__main__":
    main()
