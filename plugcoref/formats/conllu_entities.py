"""CorefUD's `Entity` attribute, read and written."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..corpus import Entity, Mention
from ..corpus.annotation import text_order
from ..util.errors import quote
from .brackets import Fail, Matcher, Stretch, nowhere, render, unambiguous

STANDARD_LAYOUT = "eid-etype-head-other"
FORBIDDEN_IN_FIELD = re.compile(r"[-=|\s()\[\]]")
_BRACKET = re.compile(r"\(([^()]+)(\)?)|([^()]+)\)|(.)")
_PART = re.compile(r"(.+)\[(\d{1,4})/(\d{1,4})\]")


class Layout:
    """Where `# global.Entity` puts the id, type and head among an opening bracket's fields."""

    def __init__(self, declaration: str) -> None:
        self.declaration = declaration
        names = declaration.split("-")
        self.id, self.type, self.head = (
            next((names.index(name) for name in aliases if name in names), None)
            for aliases in (("eid", "GRP"), ("etype", "entity"), ("head",))
        )


@dataclass
class _Draft:
    entity: str
    fields: list[str]
    nodes: list[int]
    parts_seen: int = 1
    parts: int = 1


def parse_entities(
    cells: Mapping[int, str], layout: Layout, fail: Fail, extras: Counter[str]
) -> tuple[Entity, ...]:
    mentions: dict[str, list[Mention]] = {}
    types: dict[str, str] = {}
    modelled = {layout.id, layout.type, layout.head}
    for draft in _join_parts(_stretches(cells, layout, fail), fail):
        fields, head = draft.fields, None
        if layout.head is not None and layout.head < len(fields) and (word := fields[layout.head]):
            if not (word.isdecimal() and len(word) < 9 and 1 <= int(word) <= len(draft.nodes)):
                size = f"a mention of {quote(draft.entity)} with {len(draft.nodes)} words"
                raise fail(f"{quote(word)} cannot be the head position of {size}", draft.nodes[0])
            head = draft.nodes[int(word) - 1]
        if layout.type is not None and layout.type < len(fields) and fields[layout.type]:
            types.setdefault(draft.entity, fields[layout.type])
        if any(value for at, value in enumerate(fields) if at not in modelled):
            extras["other attributes of mentions"] += 1
        mentions.setdefault(draft.entity, []).append(Mention(tuple(draft.nodes), head))
    return tuple(
        Entity(id, tuple(sorted(group, key=text_order)), types.get(id))
        for id, group in mentions.items()
    )


def _stretches(cells: Mapping[int, str], layout: Layout, fail: Fail) -> list[Stretch]:
    matcher = Matcher(fail)

    def label(text: str, node: int) -> str:
        fields = text.split("-")
        if layout.id is None or layout.id >= len(fields) or not fields[layout.id]:
            raise fail(f"{quote(text)} has no entity id in the layout {layout.declaration}", node)
        return fields[layout.id]

    for node, cell in cells.items():
        for opening, closed, closing, stray in _BRACKET.findall(cell):
            if stray:
                raise fail(f"Entity={quote(cell)} is not brackets such as (e1-person-1", node)
            if closing:
                # Early GUM releases repeat the opening's fields in the closing bracket.
                matcher.close(label(closing, node) if "-" in closing else closing, node)
            elif closed:
                matcher.single(label(opening, node), node, opening)
            else:
                matcher.open(label(opening, node), node, opening)
    return matcher.finish()


def _join_parts(stretches: Iterable[Stretch], fail: Fail) -> list[_Draft]:
    drafts: list[_Draft] = []
    waiting: dict[tuple[str, int, int], list[_Draft]] = {}
    for first, last, opening, label in stretches:
        nodes = list(range(first, last + 1))
        part = _PART.fullmatch(label) if label[-1] == "]" else None
        if part is None:
            drafts.append(_Draft(label, opening.split("-"), nodes))
            continue
        entity, number, total = part[1], int(part[2]), int(part[3])
        if number == 1:
            draft = _Draft(entity, opening.split("-"), nodes, parts=total)
            drafts.append(draft)
        else:
            earlier = waiting.get((entity, number, total), [])
            at = next(
                (i for i in reversed(range(len(earlier))) if earlier[i].nodes[-1] < first), -1
            )
            if at < 0:
                raise fail(f"the part {quote(label)} follows no part {number - 1}", first)
            draft = earlier.pop(at)
            draft.nodes += nodes
            draft.fields = opening.split("-")  # the last part has the final say on the head
            draft.parts_seen = number
        waiting.setdefault((entity, number + 1, total), []).append(draft)
    for draft in drafts:
        if draft.parts_seen != draft.parts:
            count = f"{draft.parts_seen} of its {draft.parts} parts"
            raise fail(f"a mention of {quote(draft.entity)} has {count}", draft.nodes[0])
    return drafts


def render_entities(entities: Iterable[Entity], losses: Counter[str]) -> dict[int, str]:
    """The `Entity` value of each node in the standard layout. Every mention must have a head."""
    stretches: list[Stretch] = []
    for entity in entities:
        stretches += _entity_stretches(entity, unambiguous(entity.mentions, _read_back, losses))
    return render(stretches, "")


def _entity_stretches(entity: Entity, mentions: Sequence[Mention]) -> Iterator[Stretch]:
    kind = FORBIDDEN_IN_FIELD.sub("_", entity.type or "")
    for mention in mentions:
        parts, head = mention.parts, mention.nodes.index(mention.head) + 1
        for number, (first, last) in enumerate(parts, 1):
            label = entity.id if len(parts) == 1 else f"{entity.id}[{number}/{len(parts)}]"
            yield Stretch(first, last, f"{label}-{kind}-{head}", label)


def _read_back(mentions: list[Mention]) -> tuple[Entity, ...]:
    cells = render(_entity_stretches(Entity("e", ()), mentions), "")
    return parse_entities(cells, Layout(STANDARD_LAYOUT), nowhere, Counter())
