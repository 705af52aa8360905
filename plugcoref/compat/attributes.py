"""cort's `mention.attributes`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..graph import GraphMention
from ..graph.graph import anaphoric_nodes, table_of
from ..mentions import ATTRIBUTES


class CortAttributes(Mapping[str, Any]):
    """cort's `attributes`, read-only, with its names and, for the closed classes, its values."""

    _NAMES: Mapping[str, str] = {
        "sentence_id": "sentence",
        "grammatical_function": "function",
        "head_as_lowercase_string": "head",
        "citation_form": "key",
    }
    _VALUES: Mapping[str, Mapping[str, str]] = {
        "type": {"name": "NAM", "nominal": "NOM", "demonstrative": "DEM", "verb": "VRB", "": "PRO"},
        "number": {"Sing": "SINGULAR", "Plur": "PLURAL", "": "UNKNOWN"},
        "gender": {"Masc": "MALE", "Fem": "FEMALE", "Neut": "NEUTRAL", "": "UNKNOWN"},
        "semantic_class": {
            "person": "PERSON",
            "numeric": "NUMERIC",
            "object": "OBJECT",
            "": "UNKNOWN",
        },
        "grammatical_function": {"subject": "SUBJECT", "object": "OBJECT", "": "OTHER"},
    }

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
        try:
            value = getattr(node, self._NAMES.get(name, name))
        except AttributeError:
            raise KeyError(name) from None
        values = self._VALUES.get(name)
        return values.get(value, values[""]) if values and node.index else value

    def __iter__(self) -> Iterator[str]:
        return iter([*ATTRIBUTES, *self._NAMES, "tokens", "pos", "tokens_as_lowercase_string"])

    def __len__(self) -> int:
        return sum(1 for _ in self)
