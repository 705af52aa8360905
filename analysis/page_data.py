"""What the report's script reads. Each document is packed apart, and parsed when it is shown."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from plugcoref import Annotated, Document, Mention, Model

from .categories import DISTANCES
from .errors import FIXED, OTHERWISE, SHARED, Errors
from .extraction import Analysis, Sides, fates
from .nodes import Node, genre_of, nodes_of
from .page_text import PageText, Place
from .why import Gold, reasons

_FATE_LETTERS = {FIXED: "f", OTHERWISE: "o", SHARED: "s"}


def _layer(
    nodes: Sequence[Node], place: Place, entities: Callable[[Node], int], links: Mapping[Node, Node]
) -> list[list[Any]]:
    """For each mention: its parts, entity, type, head, and the position of its antecedent or -1."""
    positions = {node: at for at, node in enumerate(nodes)}
    return [
        [
            place(node.mention),
            entities(node),
            node.type,
            place(Mention((node.node,)))[0],
            positions[links[node]] if node in links else -1,
        ]
        for node in nodes
    ]


class _Numbers:
    """Numbers entities from 1 in each group of documents, and notes where each occurs."""

    def __init__(self) -> None:
        self._groups: dict[Hashable, dict[str, int]] = {}
        self._documents: dict[tuple[Hashable, int], dict[int, None]] = {}

    def reader(self, group: Hashable, document: int) -> Callable[[Node], int]:
        numbers = self._groups.setdefault(group, {})

        def number(node: Node) -> int:
            found = numbers.setdefault(node.entity, len(numbers) + 1)
            self._documents.setdefault((group, found), {})[document] = None
            return found

        return number

    def spanning(self) -> dict[str, list[int]]:
        return {
            f"{g}:{n}": list(holders)
            for (g, n), holders in self._documents.items()
            if len(holders) > 1
        }


def _system(name: str, analysis: Analysis, others: Sequence[Analysis]) -> dict[str, Any]:
    positions = {
        node: (number, at)
        for number, sides in enumerate(analysis._documents)
        for nodes in (sides.key, sides.response)
        for at, node in enumerate(nodes)
    }
    theirs = zip(*(fates(analysis, other) for other in others), strict=True)
    errors = analysis.errors
    by_name = dict(analysis.scores.documents)
    return {
        "name": name,
        "scores": analysis.scores.to_dict(),
        "protocol": str(analysis.scores.protocol),
        "documentScores": [
            round(scores.conll, 2)
            if (scores := by_name.get(sides.matched.key.document.id))
            else None
            for sides in analysis._documents
        ],
        "errors": [
            [
                *(e.kind, e.cause, e.anaphor_type, e.antecedent_type, e.distance),
                *positions[e.anaphor],
                *positions[e.antecedent],
                "".join(map(_FATE_LETTERS.__getitem__, in_others)),
            ]
            for e, in_others in zip(errors, theirs, strict=True)
        ],
        "gains": gains(analysis),
    }


def gains(analysis: Analysis) -> list[dict[str, Any]]:
    """For each kind of error, and its causes and anaphor types, what mending those would gain."""
    errors = analysis.errors
    groups: list[tuple[dict[str, str], Errors]] = [
        (dict(zip(names, key, strict=True)), group)
        for names in (("kind", "cause"), ("kind", "anaphor_type"))
        for key, group in errors.categorize(*names).items()
    ]
    return [{"of": of, "errors": len(group), "gain": analysis.gain(group)} for of, group in groups]


def compared(
    analyses: Mapping[str, Analysis], model: Model | None
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The index, and the documents."""
    systems = list(analyses.values())
    numbers, documents, listing = _Numbers(), [], []
    for at, rows in enumerate(zip(*(system._documents for system in systems), strict=True)):
        key, group = rows[0].matched.key, rows[0].matched.group
        versions = [row.matched.response.document for row in rows]
        text = PageText([key.document, *versions])
        layers = [
            _layer(rows[0].key, text.place(key.document), numbers.reader(f"0:{group}", at), {})
        ]
        for layer, (system, row, version) in enumerate(
            zip(systems, rows, versions, strict=True), 1
        ):
            entities = numbers.reader(f"{layer}:{group}", at)
            layers.append(_layer(row.response, text.place(version), entities, system._decisions))
        data = text.data() | {"layers": layers}
        data["matches"] = [list(row.matched.matches.items()) for row in rows]
        data["singletons"] = list(map(_singletons, systems, rows))
        if model:
            gold = Gold(key, rows[0].key, systems[0]._partner, systems[0].scores.protocol)
            response, place = rows[0].matched.response, text.place(versions[0])
            data["why"] = reasons(model, gold, response, rows[0].response, place)
        documents.append(data)
        listing.append(_listed(key.document, group))
    index = {
        "hasKey": True,
        "documents": listing,
        "systems": [_system(name, analysis, systems) for name, analysis in analyses.items()],
        "spanning": numbers.spanning(),
        "distances": DISTANCES,
    }
    return index | _of_model(documents), documents


def _singletons(analysis: Analysis, sides: Sides) -> list[list[int]]:
    """The key's mentions and the response's that the other side has only as singletons."""
    return [
        [at for at, n in enumerate(nodes) if n in analysis._detected and n not in analysis._partner]
        for nodes in (sides.key, sides.response)
    ]


def _of_model(documents: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {"unreproduced": sum(not d["why"]["isSame"] for d in documents if "why" in d)}


def alone(
    name: str, response: Sequence[Annotated], model: Model | None
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    numbers, documents, listing = _Numbers(), [], []
    for at, annotated in enumerate(response):
        document, annotation = annotated
        members = [(mention, e.id) for e in annotation.entities for mention in e.mentions]
        nodes = nodes_of(document, sorted(members, key=lambda member: member[0].nodes))
        by_nodes = {node.mention.nodes: node for node in nodes}
        links = {
            by_nodes[anaphor.nodes]: by_nodes[antecedent.nodes]
            for anaphor, antecedent, *_ in annotation.links
            if antecedent and anaphor.nodes in by_nodes and antecedent.nodes in by_nodes
        }
        text, group = PageText([document]), 0 if annotation.cross_document else at + 1
        place = text.place(document)
        number = numbers.reader(f"1:{group}", at)
        layers = {"layers": [[], _layer(nodes, place, number, links)], "matches": [[]]}
        by_id = {node.entity: number(node) for node in nodes}
        documents.append(text.data() | layers | _people(annotated, place, by_id))
        if model:
            documents[-1]["why"] = reasons(model, None, annotated, nodes, place)
        listing.append(_listed(document, group) | {"entities": len(annotation.entities)})
    given = {f"gold {name}" for _, annotation in response for name in annotation.gold_inputs}
    given |= {
        f"supplied {name}" for _, annotation in response for name in annotation.supplied_inputs
    }
    is_predicted = bool(given) or any(annotation.links for _, annotation in response)
    system = {"name": name, "errors": [], "given": sorted(given), "isPredicted": is_predicted}
    index = {"hasKey": False, "documents": listing, "systems": [system]}
    return index | {"spanning": numbers.spanning()} | _of_model(documents), documents


def _people(annotated: Annotated, place: Place, numbers: Mapping[str, int]) -> dict[str, Any]:
    """The entities' names by their numbers, and each quotation's start, speaker and entity."""
    document, annotation = annotated
    spoken = ((quotation.first, quotation.speaker) for quotation in annotation.quotations)
    return {
        "names": {numbers[e.id]: e.name for e in annotation.entities if e.name and e.mentions},
        "quotations": [
            [
                place(Mention((first,)))[0],
                speaker.name or document.text_of(speaker.mentions[0].nodes),
                numbers.get(speaker.id),
            ]
            for first, speaker in spoken
            if speaker and (speaker.name or speaker.mentions)
        ],
    }


def _listed(document: Document, group: int) -> dict[str, Any]:
    return {"id": document.id, "genre": genre_of(document), "words": len(document), "group": group}
