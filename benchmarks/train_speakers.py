"""Fits the weights by which the clusterer `people` chooses speakers and addressees.

A speaker is LitBank's label of the quotation, and an addressee the gold entity of a "you" in it.
"""

from __future__ import annotations

import gzip
import json
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from common import ROOT, arguments
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

import plugcoref
from plugcoref import Annotated, Model
from plugcoref.api.model import parts_of
from plugcoref.corpus.given_inputs import Task
from plugcoref.mentions import MentionTable
from plugcoref.people.attribution import Attribution, Options
from plugcoref.people.mentions import PersonMentions
from plugcoref.people.turns import QuotedTurn, find_turns
from plugcoref.search.examples import gold_of

Choice = tuple[Options, int]  # and the right one

PENALTY = 0.1  # on the squares of the weights


def gold_quotations(corpora: Path, split: str) -> Iterator[tuple[Annotated, dict[range, int]]]:
    """Each document, with its quotations' nodes and the position of their speaker's entity."""
    with gzip.open(corpora / f"litbank/quotations-{split}.jsonl.gz", "rt") as lines:
        records = {record["doc_key"]: record for record in map(json.loads, lines)}
    for gold in plugcoref.read(corpora / f"litbank/{split}.conll.gz"):
        [record] = (record for key, record in records.items() if key in gold.document.id)
        yield gold, dict(_speakers(gold, record))


def _speakers(gold: Annotated, record: Mapping[str, Any]) -> Iterator[tuple[range, int]]:
    starts = gold.document.sentence_starts
    owners = {m.nodes: at for at, e in enumerate(gold.annotation.entities) for m in e.mentions}

    def nodes(place: Sequence[int]) -> range:
        return range(starts[place[0]] + place[1], starts[place[2]] + place[3] + 1)

    for *place, speaker in record["quotes"]:
        mentions = (tuple(nodes(mention)) for mention in record["speakers"].get(speaker, ()))
        for entity, _ in Counter(owners[m] for m in mentions if m in owners).most_common(1):
            yield nodes(place), entity


def choices(model: Model, gold: Annotated, spoken: Mapping[range, int]) -> dict[str, list[Choice]]:
    """Among the mentions that the model finds, given gold entities and the earlier answers."""
    parts = parts_of(model)
    assert parts.pipeline
    found = parts.pipeline.find(Task(gold.document), parts.options("litbank"))
    mentions = PersonMentions(MentionTable(found.syntax, found.mentions))
    numbers = gold_of(gold.document, found.mentions, gold, Counter()).entities.tolist()
    firsts: dict[int, int] = {}
    known = [firsts.setdefault(n, node) if n >= 0 else node for node, n in enumerate(numbers)]
    speakers = {node: firsts.get(entity) for nodes, entity in spoken.items() for node in nodes}
    made = defaultdict[str, list[Choice]](list)

    def teach(turn: QuotedTurn, role: str, options: Options) -> tuple[int, float]:
        part = "addressee" if role == "addressee" else "speaker"
        called = (n for n in turn.inside if mentions.roles[n] == part and numbers[n] >= 0)
        right = next((known[node] for node in called), None)
        if part == "speaker":
            right = speakers.get(turn.quotations[0].first + 1, right)
        if right is None:
            return 0, 0
        made[role].append((options, right if right in options else 0))
        return right, 1

    given = [0 if role else entity for role, entity in zip(mentions.roles, known, strict=True)]
    # With no ranker, which knows these documents by heart.
    Attribution(mentions, find_turns(mentions), given, [[]] * mentions.size, teach)
    return made


def fitted(examples: Sequence[Choice]) -> dict[str, float]:
    """A conditional logit."""
    names = sorted({name for options, _ in examples for row in options.values() for name in row})
    tables = [
        (np.array([[row.get(n, 0) for n in names] for row in o.values()]), list(o).index(right))
        for o, right in examples
    ]

    def loss(weights: Any) -> tuple[float, Any]:
        total, gradient = PENALTY * weights @ weights, 2 * PENALTY * weights
        for table, right in tables:
            scores = table @ weights
            total += logsumexp(scores) - scores[right]
            gradient += softmax(scores) @ table - table[right]
        return total, gradient

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def flags(parser: ArgumentParser) -> None:
    parser.add_argument("--model", default="english", help="which finds mentions and parses")


def main() -> None:
    args = arguments(__doc__, flags)
    model, examples = plugcoref.load(args.model), defaultdict[str, list[Choice]](list)
    for gold, spoken in gold_quotations(args.corpora, "train"):
        for role, made in choices(model, gold, spoken).items():
            examples[role] += made
    print({role: len(made) for role, made in examples.items()})
    weights = {role: fitted(made) for role, made in sorted(examples.items())}
    path = ROOT / "plugcoref/people/weights.json"
    path.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
