"""The clusterer `people`: from the ranker's scores to entities, quotations and their speakers."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np
import numpy.typing as npt

from ..corpus.hints import Hint, spelt
from ..corpus.speakers import UNNAMED
from ..graph import Arcs, ScoredArcs
from ..graph.access import scored_arcs_of, table_of
from ..graph.clustering import AttributedQuotation, Clustering, ProbableLink
from ..lang.en.people import ROLES
from .attribution import Attribution
from .cast import Cast
from .link_priors import from_first_guess, from_words
from .linking import Attachment, Candidates, Linker, candidates_of
from .mentions import PersonMentions
from .names import Name
from .transcripts import is_role, participants
from .turns import QuotedTurn, find_turns

BOOK = 4000  # words; twice as many as the longest documents that the models are trained on
_SCENE = 300  # words


def cluster_people(arcs: Arcs, scores: npt.NDArray[np.float64]) -> Clustering:
    graph = arcs.graph
    scored = scored_arcs_of(graph) or ScoredArcs(arcs, scores)
    mentions = PersonMentions(table_of(graph), graph.hints)
    candidates, turns = candidates_of(scored, graph.score_scale), find_turns(mentions)
    identities = _identities(mentions, candidates, graph.hints)
    priors = from_words(mentions)
    linker = Linker(mentions, candidates, identities, priors)
    attribution = Attribution(mentions, turns, linker.entities, candidates)
    # Who speaks tells more of who is meant, and that more of who speaks.
    if more := from_first_guess(mentions, turns, linker.entities, attribution):
        linker = Linker(mentions, candidates, identities, more | priors)
        attribution = Attribution(mentions, turns, linker.entities, candidates)
    return _clustering(mentions, turns, linker, attribution)


def _identities(
    mentions: PersonMentions, candidates: Candidates, hints: Sequence[Hint]
) -> dict[int, object]:
    hinted = {spelt(alias): hint for hint in hints for alias in hint.aliases}
    given: dict[int, object] = {
        node: hinted.get(spelt(speaker), speaker)
        for node, speaker in participants(mentions).items()
    }
    given |= mentions.hints
    if len(mentions.syntax.document) <= BOOK:
        return _namesakes(mentions, given) | given
    return _namesakes(mentions, Cast(mentions, candidates, given).identities()) | given


def _namesakes(mentions: PersonMentions, identities: Mapping[int, object]) -> dict[int, object]:
    """One who is said to be a namesake is another. In that scene, the ranker tells them apart."""
    result, until = dict(identities), dict[Name, int]()
    for node, name in enumerate(mentions.names):
        if name and mentions.is_namesake(node):
            for before in (n for n in range(node - 1, 0, -1) if mentions.names[n] == name):
                result.setdefault(before, ("namesake", before))
                result[node], until[name] = ("namesake", node), mentions.firsts[node] + _SCENE
                break
        elif name and mentions.firsts[node] < until.get(name, 0):
            result.pop(node, None)
    return result


def _clustering(
    mentions: PersonMentions, turns: Sequence[QuotedTurn], linker: Linker, attribution: Attribution
) -> Clustering:
    entities, decisions, said = list(linker.entities), dict(linker.decisions), []
    for turn, exchange in zip(turns, attribution.exchanges, strict=True):
        speaker, addressee = exchange[:2]
        for node in turn.inside:
            speaks = mentions.roles[node] == "speaker"
            if not entities[node]:
                entities[node] = attribution.entities[node]
                sure = exchange.speaker_probability if speaks else exchange.addressee_probability
                decisions[node] = Attachment(0, sure)
            elif mentions.roles[node] and speaks:  # the document has said who it is
                speaker = entities[node]
        said += [(quoted, speaker, addressee) for quoted in turn.quotations]
    steps, latest = [], dict[int, int]()
    for node, entity in enumerate(entities[1:], 1):
        antecedent, probability = decisions[node]
        if (before := latest.get(entity, 0)) and not antecedent:
            antecedent, probability = before, _joining(mentions, decisions, node, before)
        if antecedent:
            steps.append(ProbableLink(node, antecedent, probability))
        latest[entity] = node
    named = {
        entities[node]
        for node, name in enumerate(mentions.names)
        if name and name.parts[-1] not in ROLES
    }
    names = {
        node: label
        for node, label in participants(mentions).items()
        if not label.startswith(UNNAMED) and not (is_role(label) and entities[node] in named)
    }
    names |= {node: hint.name for node, hint in mentions.hints.items()}
    quotations = [
        AttributedQuotation(
            quoted.first, quoted.last, latest.get(speaker, 0), latest.get(addressee, 0)
        )
        for quoted, speaker, addressee in said
    ]
    return Clustering(steps, quotations, names)


def _joining(
    mentions: PersonMentions, decisions: dict[int, Attachment], node: int, before: int
) -> float:
    """The probability of a link that follows from who speaks, and is not the ranker's."""
    here, there = ((mentions.speech[n], mentions.roles[n]) for n in (node, before))
    if here == there and all(here):
        return 0.99
    return math.prod(decisions[n].probability for n in (node, before) if mentions.roles[n]) * 0.98
