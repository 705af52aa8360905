"""Errors as the arcs of spanning trees (Martschat and Strube, 2014).

An entity falls into parts, by the other side's entities. Its spanning tree joins each part within
itself first; the arcs that it then needs between the parts are the errors.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from plugcoref import (
    Annotated,
    Document,
    MatchedDocument,
    Model,
    PlugcorefError,
    Scores,
    conll_f1,
    match_mentions,
    read,
    read_antecedents,
)

from .errors import FIXED, INTRODUCED, OTHERWISE, SHARED, Error, Errors
from .explaining import scored_links
from .nodes import Decision, Node, genre_of, nodes_of, slots_of
from .spanning import STRATEGIES, Strategy

Path = str | os.PathLike[str]
Documents = Path | Iterable[Annotated]


@dataclass(frozen=True)
class Sides:
    matched: MatchedDocument
    key: list[Node]
    response: list[Node]


class Analysis:
    """What `analyze` returns: a response's `scores`, `errors` and known `decisions`."""

    def __init__(
        self,
        scores: Scores,
        documents: Sequence[MatchedDocument],
        strategies: Sequence[Strategy],
        model: Model | None = None,
    ) -> None:
        self.scores = scores
        self._documents = [
            Sides(
                matched,
                nodes_of(matched.key.document, matched.key_mentions),
                # A response that is a bare copy of the words takes its syntax from the key.
                nodes_of(_richer(matched), matched.response_mentions),
            )
            for matched in documents
        ]
        self._partner: dict[Node, Node] = {}
        self._detected: set[Node] = set()
        self._entity: dict[Node, Hashable] = {}
        self._place: dict[Node, Hashable] = {}  # the same for one mention in any response
        decisions: dict[Node, Node] = {}
        for number, sides in enumerate(self._documents):
            for side, nodes in enumerate((sides.key, sides.response)):
                self._detected |= {n for n in nodes if n.mention in sides.matched.detected[side]}
                self._entity |= {n: (side, sides.matched.group, n.entity) for n in nodes}
                self._place |= _places(number, nodes, side == 1 and scores.protocol.match == "head")
            for at, other in sides.matched.matches.items():
                key, response = sides.key[at], sides.response[other]
                self._partner |= {key: response, response: key}
                self._place[response] = self._place[key]
            by_nodes = {node.mention.nodes: node for node in sides.response}
            for anaphor, antecedent, *_ in sides.matched.response.annotation.links:
                if antecedent and anaphor.nodes in by_nodes and antecedent.nodes in by_nodes:
                    decisions[by_nodes[anaphor.nodes]] = by_nodes[antecedent.nodes]
        self._decisions = decisions
        self._key = [node for sides in self._documents for node in sides.key]
        self._response = [node for sides in self._documents for node in sides.response]
        self._detected |= self._partner.keys()
        self.decisions = [each for sides in self._documents for each in _decisions(sides, model)]
        self._decided = {decision.anaphor: decision for decision in self.decisions}
        self._note_standings()
        found = [
            *self._extract("recall", self._key, strategies[0]),
            *self._extract("precision", self._response, strategies[1]),
        ]
        order = {node: (at, node.mention.first) for at, node in self._numbered()}
        self.errors = Errors(sorted(found, key=lambda error: order[error.anaphor]))
        texts = [d for s in self._documents for d in (s.matched.key.document, _richer(s.matched))]
        self.errors._of_corpus = {
            "genre": sorted({genre_of(document) for document in texts}),
            "document": sorted({document.id for document in texts}),
        }

    def _note_standings(self) -> None:
        for is_key, nodes in ((True, self._key), (False, self._response)):
            for node in nodes:
                gold, own = (node, self._partner.get(node))[:: 1 if is_key else -1]
                decision = self._decided.get(own) if own else None
                node._standings[node] = dict(  # noqa: C408
                    is_gold=is_key or node in self._detected,
                    annotated_set_id=gold and gold.entity,
                    set_id=own and own.entity,
                    antecedent=decision and decision.antecedent,
                )

    def _numbered(self) -> Iterator[tuple[int, Node]]:
        for at, sides in enumerate(self._documents):
            yield from ((at, node) for node in (*sides.key, *sides.response))

    def _part(self, node: Node) -> Hashable:
        """The other side's entity; a mention that it lacks is a part of its own."""
        return self._entity[self._partner[node]] if node in self._partner else node

    def _entities(self, nodes: Iterable[Node]) -> Iterable[list[Node]]:
        entities: dict[Hashable, list[Node]] = {}
        for node in nodes:
            entities.setdefault(self._entity[node], []).append(node)
        return entities.values()

    def _extract(self, kind: str, nodes: Sequence[Node], strategy: Strategy) -> Iterator[Error]:
        for members in self._entities(nodes):
            for anaphor, antecedent in self._wrong_arcs(members, strategy):
                found = anaphor in self._detected and antecedent in self._detected
                identity = self._place[anaphor], self._place[antecedent]
                own = self._partner.get(anaphor, anaphor) if kind == "recall" else anaphor
                cause = "linking" if found else "detection"
                yield Error(kind, cause, anaphor, antecedent, identity, self._decided.get(own))

    def _wrong_arcs(self, members: list[Node], strategy: Strategy) -> Iterator[tuple[Node, Node]]:
        """A system's own decisions are its tree, so each that crosses parts is an error."""
        parts = _Sets()
        for node in members:
            antecedent = self._decisions.get(node)
            if not antecedent or antecedent.entity != node.entity:
                continue
            if self._part(node) != self._part(antecedent):
                parts.join(self._part(node), self._part(antecedent))
                yield node, antecedent
        for at, node in enumerate(members):
            if parts.find(self._part(node)) != parts.find(self._part(members[0])):
                candidates = members[at - 1 :: -1]
                antecedent = strategy(node, candidates)
                if antecedent not in candidates:
                    raise PlugcorefError("a strategy must return one of its candidates")
                parts.join(self._part(node), self._part(members[0]))
                yield node, antecedent

    def against(self, other: Analysis) -> Errors:
        """These errors, and those that `other` has introduced, each with its `change`.

        One is "fixed" only if `other` has no error at its anaphor. Otherwise it is "shared", or
        "wrong otherwise". An "introduced" one is of `other`, where this response has no error.
        """
        if [n.mention for n in self._key] != [n.mention for n in other._key]:
            raise PlugcorefError("errors can be compared only on one key, under one protocol")
        return self.errors._like(changes(self, other))

    def gain(self, errors: Iterable[Error]) -> float:
        """The CoNLL F1 that would be gained if just these errors were mended.

        A precision error is mended by cutting its arc, and a recall error by adding its own.
        """
        errors = list(errors)
        cut = {error.anaphor for error in errors if error.kind == "precision"}
        wrong = {e.anaphor: e.antecedent for e in self.errors if e.kind == "precision"}
        split = {self._entity[node] for node in cut}
        # A response mention goes by its match, so that both sides speak of the same mentions.
        partner_of = self._partner.get
        entity: dict[Hashable, Hashable] = {
            partner_of(n, n): self._entity[n] for n in self._response
        }
        sets = _Sets()
        still_wrong = {(self._entity[n], self._part(n)) for n in wrong.keys() - cut}
        for members in self._entities(n for n in self._response if self._entity[n] in split):
            firsts: dict[Hashable, Node] = {}
            for node in members:
                entity[partner_of(node, node)] = node
                first = firsts.setdefault(self._part(node), node)
                if node not in cut:
                    sets.join(node, wrong.get(node) or self._decisions.get(node) or first)
                elif (self._entity[node], self._part(node)) not in still_wrong:
                    sets.join(node, first)  # what was right only by way of a wrong arc stays so
        for error in errors:
            if error.kind == "recall":
                sets.join(*(entity.setdefault(n, n) for n in (error.anaphor, error.antecedent)))
        response = {mention: sets.find(label) for mention, label in entity.items()}
        key: dict[Hashable, Hashable] = {node: self._entity[node] for node in self._key}
        if self.scores.protocol.singletons == "drop" or self._lacks_singletons():
            sizes = Counter(response.values())
            mended = {partner_of(n, n) for n in self._response if self._entity[n] in split}
            response = {m: e for m, e in response.items() if sizes[e] > 1 or m not in mended}
        return conll_f1(key, response) - self.scores.conll

    def _lacks_singletons(self) -> bool:
        """Whether the key leaves them out as a rule, so that a mended response would too."""
        sizes = Counter(Counter(self._entity[node] for node in self._key).values())
        return 10 * sizes[1] <= sizes.total()

    def _repr_html_(self) -> str:
        return "".join(getattr(part, "_repr_html_")() for part in (self.scores, self.errors))  # noqa: B009


class _Sets:
    """Disjoint sets."""

    def __init__(self) -> None:
        self._leaders: dict[Hashable, Hashable] = {}

    def find(self, item: Hashable) -> Hashable:
        leaders = self._leaders
        while item in leaders:
            leaders[item] = leaders.get(leaders[item], leaders[item])
            item = leaders[item]
        return item

    def join(self, a: Hashable, b: Hashable) -> None:
        if (a := self.find(a)) != (b := self.find(b)):
            self._leaders[a] = b


def _places(document: int, nodes: Sequence[Node], by_head: bool) -> dict[Node, Hashable]:
    slots = slots_of(nodes[0].document) if nodes else []
    return {
        n: (document, slots[n.node] if by_head else tuple(map(slots.__getitem__, n.mention.nodes)))
        for n in nodes
    }


def _decisions(sides: Sides, model: Model | None) -> list[Decision]:
    """A response with links has started an entity at each mention that has none."""
    matched, by_nodes = sides.matched, {node.mention.nodes: node for node in sides.response}
    links = model and scored_links(model, matched.key, matched.response)
    known = {link.anaphor.nodes: link for link in links or matched.response.annotation.links}
    found = []
    for nodes, node in by_nodes.items() if known else ():
        _, antecedent, score, _ = known.get(nodes) or (None,) * 4
        if antecedent is None or antecedent.nodes in by_nodes:
            found.append(Decision(node, by_nodes[antecedent.nodes] if antecedent else None, score))
    return found


def _richer(matched: MatchedDocument) -> Document:
    key, response = matched.key.document, matched.response.document
    same = key.words == response.words and key.empty_nodes == response.empty_nodes
    return key if same else response


def loaded(documents: Documents, *, predicted: bool = False) -> list[Annotated]:
    if isinstance(documents, str | os.PathLike):
        return list(read(documents, predicted=predicted))
    return [documents] if isinstance(documents, Annotated) else list(documents)


def analyze(
    key: Documents,
    response: Documents,
    *,
    antecedents: Path | None = None,
    model: Model | None = None,
    recall: str | Strategy = "type",
    precision: str | Strategy = "closest",
    match: str | None = None,
    singletons: str | None = None,
    zeros: str | None = None,
    scope: str | None = None,
) -> Analysis:
    """Score a response, and extract its errors.

    `recall` and `precision` choose each error's antecedent: "closest", "type", "accessibility", or
    a function of the anaphor and its candidates, nearest first. Precision errors are the system's
    own decisions where the response has links, or `antecedents` names a file of them. The `model`
    that made the response gives the decisions the scores that most files lack.
    """
    documents = loaded(response, predicted=True)
    if antecedents is not None:
        documents = read_antecedents(antecedents, documents)
    protocol: Mapping[str, Any] = {"match": match, "singletons": singletons, "zeros": zeros}
    scores, matched = match_mentions(loaded(key), documents, scope=scope, **protocol)
    return Analysis(scores, matched, [_strategy(recall), _strategy(precision)], model)


def _strategy(given: str | Strategy) -> Strategy:
    if callable(given):
        return given
    if given not in STRATEGIES:
        raise PlugcorefError(f"unknown strategy {given!r}; choose from {', '.join(STRATEGIES)}")
    return STRATEGIES[given]


def fates(own: Analysis, other: Analysis) -> Iterator[str]:
    """For each of `own`'s errors, whether `other` has it, errs otherwise there, or is right."""
    theirs = set(other.errors)
    wrong = {(other._place[error.anaphor], error.kind) for error in other.errors}
    entity_at: dict[Hashable, Hashable] = {
        other._place[n]: other._entity[n] for n in other._response
    }
    # With one side's decisions and not the other's, the same entities give different arcs.
    by_entities = bool(own._decisions) != bool(other._decisions)
    for error in own.errors:
        anaphor, antecedent = (own._place[node] for node in error)
        if error.kind == "recall":  # whose antecedent is the analysis's choice, not a system's
            is_shared = (anaphor, "recall") in wrong
        elif by_entities:
            is_shared = entity_at.get(anaphor, 0) == entity_at.get(antecedent, 1)
        else:
            is_shared = error in theirs
        is_wrong = (anaphor, "recall") in wrong or (anaphor, "precision") in wrong
        yield SHARED if is_shared else OTHERWISE if is_wrong else FIXED


def changes(before: Analysis, after: Analysis) -> list[Error]:
    earlier = zip(before.errors, fates(before, after), strict=True)
    later = zip(after.errors, fates(after, before), strict=True)
    return [
        *(replace(error, change=fate) for error, fate in earlier),
        *(replace(error, change=INTRODUCED) for error, fate in later if fate == FIXED),
    ]
