"""cort's `mention.attributes`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..graph import GraphMention
from ..graph.access import has_feature, table_of
from ..graph.graph import anaphoric_nodes
from ..mentions import ATTRIBUTES
from .values import READERS

_NAMES = {
    "sentence_id": "sentence",
    "grammatical_function": "function",
    "citation_form": "key",
}
_VALUES = {
    "type": {"name": "NAM", "nominal": "NOM", "demonstrative": "DEM", "verb": "VRB", "": "PRO"},
    "number": {"Sing": "SINGULAR", "Plur": "PLURAL", "": "UNKNOWN"},
    "grammatical_function": {"subject": "SUBJECT", "object": "OBJECT", "": "OTHER"},
}


class CortAttributes(Mapping[str, Any]):
    """A mention's attributes under cort's names and with its values. It is read-only."""

    def __init__(self, mention: GraphMention) -> None:
        self._node = mention

    def __getitem__(self, name: str) -> Any:
        node, graph = self._node, self._node.graph
        if name == "annotated_set_id":  # from 1, since plugins test its truth
            return int(graph.gold_entities[node.index]) + 1 or None
        if name == "first_in_gold_entity":
            return graph.gold_entities[node.index] >= 0 and not anaphoric_nodes(graph)[node.index]
        if name == "is_dummy":
            return node.is_dummy()
        if name in ("tokens", "pos"):
            layer = graph.document.words if name == "tokens" else table_of(graph).syntax.tags
            return [layer[at] for at in (node.mention.nodes if node.mention else ())]
        if name == "tokens_as_lowercase_string":
            return node.text.lower()
        if (read := READERS.get(name)) and not has_feature(graph, name):
            return read(table_of(graph), node.index - 1) if node.index else None
        try:
            value = getattr(node, _NAMES.get(name, name))
        except AttributeError:
            raise KeyError(name) from None
        values = _VALUES.get(name)
        return values.get(value, values[""]) if values and node.index else value

    def __iter__(self) -> Iterator[str]:
        names = [*ATTRIBUTES, *_NAMES, "tokens", "pos", "tokens_as_lowercase_string"]
        more = (name for name in READERS if name != "parse_tree")  # which needs an extra
        return iter(dict.fromkeys([*names, *more]))

    def __contains__(self, name: object) -> bool:
        return name in READERS or super().__contains__(name)

    def __len__(self) -> int:
        return sum(1 for _ in self)
