"""A conformance suite for approaches. A failure is a PlugcorefError that names the faulty part."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise

import numpy as np

from .blame import blame, mistake
from .corpus import Annotated
from .data import sample_path
from .errors import PlugcorefError
from .evaluation import score
from .formats import Documents, read_documents
from .models.base import Task
from .models.graphs import SyntaxFinder, graph_of
from .structures.approach import Approach, assemble
from .structures.examples import MASKED, Example, gold_entities, make_example
from .structures.graph import MentionGraph
from .structures.inference import Floats, call_decoder, cluster, decode, extract
from .training import train

__all__ = ["check_approach"]

_DOCUMENTS = 4
_FIT = 0.8  # of the score that the search space allows


def check_approach(approach: object, documents: Documents | None = None) -> list[str]:
    """Check an approach, given as to `train`, on a few documents. Returns what was checked."""
    plugin = assemble({"approach": approach})
    source = sample_path("train") if documents is None else documents
    corpus = list(islice(read_documents(source), _DOCUMENTS))
    if not any(len(e.mentions) > 1 for gold in corpus for e in gold.annotation.entities):
        raise PlugcorefError("the documents to check on have no coreference")
    _check_arcs(plugin, corpus)
    checked = ["arcs join mentions of their document, the same ones each time"]
    examples = [_example(plugin, gold) for gold in corpus]
    if not plugin.build_entities:
        for example in examples:
            _check_decoder(plugin, example)
        checked.append("the decoder returns distinct positions, the same ones each time")
    models = [train(approach, corpus) for _ in range(2)]
    responses = [list(model.predict_all(gold.document for gold in corpus)) for model in models]
    if responses[0] != responses[1]:
        raise PlugcorefError("two trainings with one seed predict differently; seed any randomness")
    checked.append("one seed gives one result")
    if plugin.score_arcs:
        return [*checked, f"with no training, it scores {score(corpus, responses[0]).conll:.1f}"]
    ceiling = _check_gold_decode(plugin, corpus, examples)
    checked.append(f"with wrong arcs masked, decoding agrees with gold (CoNLL F1 {ceiling:.1f})")
    model = train(approach, corpus, n_iter=30)
    fitted = score(corpus, model.predict_all(gold.document for gold in corpus), singletons="drop")
    if fitted.conll < _FIT * ceiling:
        raise mistake(
            plugin.build_entities or plugin.decode,
            f"reaches CoNLL F1 {fitted.conll:.1f} on its own training data, where its arcs allow "
            f"{ceiling:.1f}. Does it choose high scores, and is the cost 0 for correct arcs?",
        )
    return [*checked, f"it fits {len(corpus)} documents (CoNLL F1 {fitted.conll:.1f})"]


def _graph(approach: Approach, gold: Annotated) -> MentionGraph:
    return graph_of([SyntaxFinder().find(Task(gold.document, None))], approach)


def _example(approach: Approach, gold: Annotated) -> Example:
    graph = _graph(approach, gold)
    entities = gold_entities(gold.document, graph._mentions, gold, Counter())
    example = make_example(approach, graph, entities, Counter())
    if (example.costs < 0).any() or example.costs[example.consistent].any():
        raise mistake(approach.cost, "must be 0 for arcs that agree with gold, and never negative")
    return example


def _check_arcs(approach: Approach, corpus: Sequence[Annotated]) -> None:
    extractor, count = approach.extract_substructures, 0
    for gold in corpus:
        arcs, again = (extract(approach, _graph(approach, gold)) for _ in range(2))
        parts = ("anaphors", "antecedents", "offsets")
        if not all(np.array_equal(getattr(arcs, part), getattr(again, part)) for part in parts):
            raise mistake(extractor, "gives other arcs, or another order, for the same document")
        for substructure in arcs.substructures():
            if repeated := [arc for arc, times in Counter(substructure).items() if times > 1]:
                raise mistake(extractor, f"has the arc {repeated[0]} twice in one substructure")
        count += int((arcs.antecedents > 0).sum())
    if not count:
        raise mistake(extractor, "makes no arc between two mentions, so nothing can be linked")
    for part in (corpus[0].document.from_sentences(words) for words in ([], [["Hello"]])):
        extract(
            approach,
            MentionGraph(*SyntaxFinder().find(Task(part, None))[:2], approach.mention_features),
        )


def _check_decoder(approach: Approach, example: Example) -> None:
    scores = np.random.RandomState(0).normal(size=example.costs.shape)
    with blame(approach.decode):
        for start, end in islice(pairwise(np.unique(example.arcs.offsets).tolist()), 200):
            arcs, own = example.arcs[start:end], scores[start:end]
            chosen = call_decoder(approach, arcs, own.copy())
            if len(set(chosen)) < len(chosen):
                raise mistake(approach.decode, f"returns a position twice: {chosen[:8]}")
            if sorted(chosen) != sorted(call_decoder(approach, arcs, own.copy())):
                raise mistake(approach.decode, "chooses differently when given the same scores")


def _check_gold_decode(
    approach: Approach, corpus: Sequence[Annotated], examples: Sequence[Example]
) -> float:
    """Returns the score of the decoded gold structures."""
    response = []
    for gold, example in zip(corpus, examples, strict=True):
        arcs, offsets = example.arcs, example.arcs.offsets
        scores: Floats = np.where(example.targets, 100.0, MASKED)
        chosen = decode(approach, arcs, scores)
        rows = chosen // scores.shape[1]
        possible = np.zeros(len(arcs.graph), dtype=bool)
        possible[arcs.anaphors[example.targets.any(axis=1)]] = True
        wrong = rows[~example.targets.ravel()[chosen]]
        learnable = np.isin(np.searchsorted(offsets, wrong, "right") - 1, example.learnable)
        if len(avoidable := wrong[learnable & possible[arcs.anaphors[wrong]]]):
            raise mistake(
                approach.decode,
                f"chose {arcs[avoidable[0]]}, which gold rules out and which had a very low score. "
                "It must prefer higher scores: training finds the gold structure that way",
            )
        if len(wrong) > len(rows) / 4:
            raise mistake(
                approach.extract_substructures,
                f"gives {len(wrong)} of {len(rows)} decisions no correct arc. A mention that "
                "starts an entity needs an arc to the dummy, system_mentions[0], or a label '-'",
            )
        annotation = cluster(
            approach,
            arcs,
            scores,
            np.setdiff1d(chosen, chosen[~example.targets.ravel()[chosen]]),
            False,
        )
        response.append(Annotated(gold.document, annotation))
    scored = score(corpus, response, singletons="drop")
    if scored["muc"].precision < 99:
        part = approach.cluster if scored.counts("muc")[3] else approach.decode
        raise mistake(part, "does not turn the correct arcs into correct entities")
    return scored.conll
