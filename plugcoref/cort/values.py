"""The values of cort's attributes, each from a table of mentions and a row of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..corpus import Document
from ..lang.language import by_member
from ..mentions import MentionTable
from .spans import Span
from .trees import subtree

Reader = Callable[[MentionTable, int], Any]

_DEFINITE = ("definite", "demonstrative", "possessed")
_PRONOUN_CLASSES = by_member(
    {
        "PERS_ACC": "me him her us them",
        "PERS_NOM": "i you he she it we they",
        "POSS": "mine yours his hers its ours theirs",
    }
)


def name_tags(document: Document, nodes: Any) -> list[str]:
    names = document.names
    return [(names[at][2:] if names else "") or "NONE" for at in nodes]


def _apposed(table: MentionTable, row: int) -> int | None:
    """The head of the mention's second half, if it has two and one of them is a name."""
    other, upos = table.dependents[row].get("appos"), table.syntax.upos
    if other is None or other > table.lasts[row]:
        return None
    return other if "PROPN" in (upos[table.heads[row]], upos[other]) else None


def _head_span(table: MentionTable, row: int) -> Span:
    """A name's head is the whole name."""
    upos, nodes, head = table.syntax.upos, table.mentions[row].nodes, table.heads[row]
    if upos[head] != "PROPN":
        head = _apposed(table, row) or head
    begin = end = head
    while upos[head] == "PROPN" and begin - 1 in nodes and upos[begin - 1] == "PROPN":
        begin -= 1
    while upos[head] == "PROPN" and end + 1 in nodes and upos[end + 1] == "PROPN":
        end += 1
    return Span(begin, end)


def _head(table: MentionTable, row: int) -> list[str]:
    begin, end = _head_span(table, row)
    return list(table.document.words[begin : end + 1])


def _fine_type(table: MentionTable, row: int) -> str | None:
    kind, head = table["type"][row], table.heads[row]
    if kind == "nominal":
        is_named = table.syntax.upos[table.firsts[row]] == "PROPN"
        return "DEF" if is_named or table["definiteness"][row] in _DEFINITE else "INDEF"
    if kind != "pronoun":
        return None
    word, features = table.syntax.lower[head], table.features[row]
    if word.endswith(("self", "selves")) or features.get("Reflex") == "Yes":
        return "REFL"
    if table["function"][row] == "possessor" or table.syntax.tags[head] == "PRP$":
        return "POSS_ADJ"
    by_case = {"Nom": "PERS_NOM", "Acc": "PERS_ACC", "Dat": "PERS_ACC"}
    return _PRONOUN_CLASSES.get(word) or by_case.get(features.get("Case", ""))


def _gender(table: MentionTable, row: int) -> str:
    if table["number"][row] == "Plur":
        return "PLURAL"
    unknown = "UNKNOWN" if table["semantic_class"][row] == "person" else "NEUTRAL"
    return {"Masc": "MALE", "Fem": "FEMALE"}.get(table["gender"][row], unknown)


def _semantic_class(table: MentionTable, row: int) -> str:
    kind = table["semantic_class"][row]
    if not kind and (table["gender"][row] == "Neut" or table["type"][row] == "demonstrative"):
        return "OBJECT"
    classes = {"person": "PERSON", "numeric": "NUMERIC", "time": "NUMERIC", "": "UNKNOWN"}
    return classes.get(kind, "OBJECT")


def _governor(table: MentionTable, row: int) -> str:
    parent = table["parent"][row]
    return "NONE" if parent is None else table.document.words[parent].lower()


def _ancestry(table: MentionTable, row: int) -> str:
    node, path = table.heads[row], ""
    for _ in range(2):
        if (parent := table.syntax.heads[node]) < 0:
            return f"{path}-L-NONE"
        path += f"-{'R' if parent > node else 'L'}-{table.syntax.tags[parent]}"
        node = parent
    return path


READERS: dict[str, Reader] = {
    "head_span": _head_span,
    "head_index": lambda table, row: table.mentions[row].nodes.index(_head_span(table, row).end),
    "ner": lambda table, row: name_tags(table.document, table.mentions[row].nodes),
    "parse_tree": lambda table, row: subtree(table.syntax, table.mentions[row]),
    "is_apposition": lambda table, row: _apposed(table, row) is not None,
    "antecedent": lambda table, row: None,
    "set_id": lambda table, row: None,
    "head": _head,
    "head_as_lowercase_string": lambda table, row: " ".join(_head(table, row)).lower(),
    "fine_type": _fine_type,
    "gender": _gender,
    "semantic_class": _semantic_class,
    "governor": _governor,
    "ancestry": _ancestry,
    "speaker": lambda table, row: table["speaker"][row] or "-",
}
