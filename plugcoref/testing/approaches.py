"""The suite for an approach, and for features, a cost, a clusterer or a finder added to one."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise, starmap
from typing import Any

import numpy as np

from ..api.training import train
from ..backends.syntax_finder import SyntaxFinder
from ..corpus import Annotated, Document
from ..corpus.given_inputs import Task
from ..evaluation import score
from ..features.entity_program import EntityProgram
from ..features.templates import Names
from ..graph.arrays import Floats
from ..graph.graph import Gold
from ..mentions import MentionTable
from ..pipeline.finding import find
from ..pipeline.instance import Instance
from ..plugins import assemble
from ..protocols import DocumentMentions, PredictOptions
from ..search.approach import Approach
from ..search.decoding import call_decoder, decode
from ..search.entities import Decisions
from ..search.examples import MASKED, Example, gold_of, make_example, with_costs_for
from ..syntax.conventions import AUTO, latest_conventions
from ..util.errors import PlugcorefError, PlugcorefWarning
from ..util.extras import require
from ..util.plugin_errors import mistake, plugin_errors

_FIT = 0.8  # of the score that the search space allows, on the training documents


def check_search(plugins: Mapping[str, object], corpus: Sequence[Annotated]) -> list[str]:
    """`plugins` are by role."""
    assembly, checked = assemble(plugins), []
    for suspect in assembly.suspects:
        raise suspect.error
    approach = assembly.approach
    if approach.find_mentions:
        checked.append(_check_mentions(approach, corpus))
    _check_arcs(approach, corpus)
    checked.append("arcs join mentions of their document, the same ones each time")
    instances = [_instance(approach, gold.document, gold) for gold in corpus]
    examples = [_example(approach, instance) for instance in instances]
    if not approach.build_entities:
        for example in examples:
            _check_decoder(approach, example)
        checked.append("the decoder returns distinct positions, the same ones each time")
    if approach.mention_features or approach.pair_features or approach.arc_features:
        checked.append(_check_features(approach, corpus[0].document))
    if approach.entity_features:
        checked.append(_check_entity_features(approach, corpus[0].document))
    if approach.make_network or approach.loss:
        require("neural", "checking make_network and loss", "torch")
        from .networks import check_network

        checked += check_network(approach, examples)
    with warnings.catch_warnings():  # those two are for another backend than the one used here
        warnings.filterwarnings("ignore", ".* has no effect on the perceptron", PlugcorefWarning)
        return checked + _check_training(plugins, corpus, instances, examples)


def _check_training(
    plugins: Mapping[str, Any],
    corpus: Sequence[Annotated],
    instances: Sequence[Instance],
    examples: Sequence[Example],
) -> list[str]:
    approach, documents = assemble(plugins).approach, [gold.document for gold in corpus]
    responses = [list(train(documents=corpus, **plugins).predict_all(documents)) for _ in range(2)]
    if responses[0] != responses[1]:
        raise PlugcorefError("two trainings with one seed predict differently; seed any randomness")
    checked = ["one seed gives one result"]
    if approach.score_arcs:
        return [*checked, f"with no training, it scores {score(corpus, responses[0]).conll:.1f}"]
    ceiling = _check_gold_decode(approach, corpus, instances, examples)
    checked.append(f"with wrong arcs masked, decoding agrees with gold (CoNLL F1 {ceiling:.1f})")
    for dropout in (None, 0):  # a cost of 0 leaves no margin against the noise of dropout
        model = train(documents=corpus, n_iter=30, dropout=dropout, **plugins)
        fitted = score(corpus, model.predict_all(documents), singletons="drop")
        if fitted.conll >= _FIT * ceiling:
            break
    else:
        raise mistake(
            approach.build_entities or approach.decode,
            f"reaches CoNLL F1 {fitted.conll:.1f} on its own training data, where its arcs allow "
            f"{ceiling:.1f}. Does it choose high scores, and is the cost 0 for correct arcs?",
        )
    return [*checked, f"it fits {len(corpus)} documents (CoNLL F1 {fitted.conll:.1f})"]


def _found(approach: Approach, document: Document) -> DocumentMentions:
    conventions, options = latest_conventions(AUTO), PredictOptions()
    return find(Task(document), SyntaxFinder(), approach.find_mentions, conventions, options)


def _instance(approach: Approach, document: Document, gold: Annotated | None = None) -> Instance:
    def entities(table: MentionTable) -> Gold:
        assert gold
        return gold_of(document, table.mentions, gold, Counter())

    return Instance([_found(approach, document)], approach, gold=entities if gold else None)


def _example(approach: Approach, instance: Instance) -> Example:
    example = make_example(approach, instance.arcs, Counter())
    scores = np.random.RandomState(0).normal(size=example.costs.shape)
    for costs in (example.costs, with_costs_for(approach, example, scores).costs):
        if (costs < 0).any() or costs[example.consistent].any():
            cause = "must be 0 for arcs that agree with gold, and never negative"
            raise mistake(approach.cost, cause)
    return example


def _check_mentions(approach: Approach, corpus: Sequence[Annotated]) -> str:
    found = [[_found(approach, gold.document).mentions for gold in corpus] for _ in range(2)]
    if found[0] != found[1]:
        raise mistake(approach.find_mentions, "gives other mentions for the same document")
    if not any(found[0]):
        raise mistake(approach.find_mentions, "finds no mention in any document")
    return f"it finds {sum(map(len, found[0]))} well-formed mentions, the same ones each time"


def _check_arcs(approach: Approach, corpus: Sequence[Annotated]) -> None:
    extractor, count = approach.extract_substructures, 0
    for gold in corpus:
        arcs, again = (_instance(approach, gold.document).arcs for _ in range(2))
        parts = ("anaphors", "antecedents", "offsets")
        if not all(np.array_equal(getattr(arcs, part), getattr(again, part)) for part in parts):
            raise mistake(extractor, "gives other arcs, or another order, for the same document")
        for substructure in arcs.substructures():
            if repeated := [arc for arc, times in Counter(substructure).items() if times > 1]:
                raise mistake(extractor, f"has the arc {repeated[0]} twice in one substructure")
        count += int((arcs.antecedents > 0).sum())
    if not count:
        raise mistake(extractor, "makes no arc between two mentions, so nothing can be linked")
    # A finder may need layers that these lack, so it is the search alone that must cope with them.
    for words in ([], [["Hello"]]):
        _instance(replace(approach, find_mentions=None), Document.from_sentences(words)).arcs  # noqa: B018


def _check_features(approach: Approach, document: Document) -> str:
    def values() -> dict[str, str]:
        instance = _instance(approach, document)
        of_arcs = instance.values.of_arcs(instance.arcs)
        columns = {name: instance.values.column(name) for name in approach.mention_features}
        return {
            name: repr([part.tolist() for part in values]) for name, values in of_arcs.items()
        } | {name: repr(column) for name, column in columns.items()}

    first, second = values(), values()
    for name in (name for name in first if first[name] != second.get(name)):
        functions = {**approach.mention_features, **approach.pair_features}
        cause = "gives other values for the same document"
        raise mistake(functions.get(name, approach.arc_features), cause, f"the feature {name!r}")
    return f"features give the same values each time: {', '.join(first)}"


def _check_entity_features(approach: Approach, document: Document) -> str:
    """A search asks once for an anaphor and a set of members, and keeps the answer."""
    nodes = _instance(approach, document).graph.system_mentions[1:]
    cases = [(nodes[at], nodes[max(0, at - n) : at]) for at in range(1, len(nodes)) for n in (1, 3)]
    for name, feature in approach.entity_features.items():
        describe = EntityProgram([name], Names(), approach.entity_features).described
        if list(starmap(describe, cases)) != list(starmap(describe, cases[::-1]))[::-1]:
            raise mistake(
                feature, "gives other values for the same members", f"the feature {name!r}"
            )
    return f"entity features give the same values each time: {', '.join(approach.entity_features)}"


def _check_decoder(approach: Approach, example: Example) -> None:
    scores = np.random.RandomState(0).normal(size=example.costs.shape)
    with plugin_errors(approach.decode):
        for start, end in islice(pairwise(np.unique(example.arcs.offsets).tolist()), 200):
            arcs, part = example.arcs[start:end], scores[start:end]
            chosen = call_decoder(approach, arcs, part.copy())
            if len(set(chosen)) < len(chosen):
                raise mistake(approach.decode, f"returns a position twice: {chosen[:8]}")
            if sorted(chosen) != sorted(call_decoder(approach, arcs, part.copy())):
                raise mistake(approach.decode, "chooses differently when given the same scores")


def _check_gold_decode(
    approach: Approach,
    corpus: Sequence[Annotated],
    instances: Sequence[Instance],
    examples: Sequence[Example],
) -> float:
    """Returns the score of the decoded gold structures."""
    response = []
    for gold, instance, example in zip(corpus, instances, examples, strict=True):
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
        decisions = Decisions(arcs, scores, chosen[example.targets.ravel()[chosen]])
        annotation = instance.cluster(approach, decisions, PredictOptions())
        response.append(Annotated(gold.document, annotation))
    scored = score(corpus, response, singletons="drop")
    if scored["muc"].precision < 99:
        part = approach.cluster if scored.counts("muc")[3] else approach.decode
        raise mistake(part, "does not turn the correct arcs into correct entities")
    return scored.conll
