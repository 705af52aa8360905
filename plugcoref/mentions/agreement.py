"""What kind of expression a mention is, and what kind of thing it names."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from .._ext.columns import Remembered, where
from ..lang import Language
from .table import MentionTable, attribute

_QUANTIFIERS = ("Ind", "Tot", "Neg")


_NAME_CLASSES = {
    name_type: kind
    for kind, name_types in {
        "person": "PERSON PER",
        "group": "ORG NORP GPE_ORG",
        "place": "GPE LOC FAC GPE_LOC",
        "time": "DATE TIME",
    }.items()
    for name_type in name_types.split()
}


class _Pronoun(NamedTuple):
    citation: str
    person: str
    number: str
    gender: str


@lru_cache(maxsize=16)
def _pronouns(language: Language) -> dict[str, _Pronoun]:
    return {form: _Pronoun(*agreement) for form, agreement in language.pronouns.items()}


def _listed_pronouns(table: MentionTable) -> list[_Pronoun | None]:
    pronouns, heads, listed = _pronouns(table.language), table["head"], table["is_list"]
    found: list[_Pronoun | None] = [None] * len(heads)
    for row in where(table["upos"], ["PRON"]):
        found[row] = None if listed[row] else pronouns.get(heads[row])
    return found


@attribute
def upos(table: MentionTable) -> list[str]:
    return table.at_heads(table.syntax.upos)


@attribute
def is_list(table: MentionTable) -> list[bool]:
    """Whether the mention is a coordination."""
    rows = zip(table.dependents, table.lasts, strict=True)
    return ["conj" in dependents and dependents["conj"] <= last for dependents, last in rows]


@attribute
def type_(table: MentionTable) -> list[str]:
    """pronoun, zero, demonstrative, name, nominal or verb."""
    language, empty = table.language, table.document.empty_nodes
    types = []
    for node, head, tag, listed, features in zip(
        table.heads, table["head"], table["upos"], table["is_list"], table.features, strict=True
    ):
        if node in empty:
            kind = "zero"
        elif tag == "PROPN":
            kind = "name"
        elif tag == "NOUN" or listed:
            kind = "nominal"
        elif tag in ("VERB", "AUX"):
            kind = "verb"
        elif features.get("PronType") == "Dem" or language.determiners.get(head) == "demonstrative":
            kind = "demonstrative"
        elif tag == "PRON" and (head in language.pronouns or head in language.relative_pronouns):
            kind = "pronoun"
        elif language.lists_all_pronouns:
            kind = "nominal"
        elif tag == "PRON" or features.get("Poss") == "Yes":
            kind = "nominal" if features.get("PronType") in _QUANTIFIERS else "pronoun"
        else:
            kind = "nominal"
        types.append(kind)
    return types


@attribute
def definiteness(table: MentionTable) -> list[str]:
    """definite, indefinite, demonstrative, possessed, quantified, counted or bare."""
    syntax = table.syntax
    lower, deprels, determiners = syntax.lower, syntax.deprels, table.language.determiners
    values = []
    for first, head, dependents, features in zip(
        table.firsts, table.heads, table.dependents, table.features, strict=True
    ):
        determiner = dependents.get("det", -1 if syntax.has_tree or first == head else first)
        value = None
        if determiner >= first:
            value = determiners.get(lower[determiner]) or _determined(syntax.features(determiner))
        if value is None and "nmod" in dependents and deprels[dependents["nmod"]] == "nmod:poss":
            value = "possessed"
        if value is None and features.get("Definite") == "Def":
            value = "definite"
        values.append(value or ("counted" if "nummod" in dependents else "bare"))
    return values


def _determined(features: Mapping[str, str]) -> str | None:
    if features.get("Poss") == "Yes":
        return "possessed"
    if features.get("PronType") == "Dem":
        return "demonstrative"
    if features.get("PronType") in _QUANTIFIERS:
        return "quantified"
    return {"Def": "definite", "Ind": "indefinite"}.get(features.get("Definite", ""))


@attribute
def fine_type(table: MentionTable) -> list[str]:
    """A pronoun's citation form, a nominal's definiteness, "list", or else the type."""
    values = []
    for kind, pronoun, lemma, definite, listed, number in zip(
        table["type"],
        _listed_pronouns(table),
        table["lemma"],
        table["definiteness"],
        table["is_list"],
        table["number"],
        strict=True,
    ):
        if pronoun:
            values.append(pronoun.citation)
        elif kind in ("pronoun", "demonstrative"):
            values.append(lemma)
        elif listed:
            values.append("list")
        elif kind == "nominal":
            values.append("bare plural" if definite == "bare" and number == "Plur" else definite)
        else:
            values.append(kind)
    return values


def _agreement(table: MentionTable, name: str) -> list[str]:
    """A morphological feature of the referent: the possessor's, or for a zero its verb's."""
    syntax = table.syntax
    if not table.document.feats:
        return [""] * len(table.heads)
    if table.language.natural_gender and not table.document.empty_nodes:
        return [features.get(name, "") for features in table.features]
    values = []
    for head, features in zip(table.heads, table.features, strict=True):
        if features.get("Poss") == "Yes" and name != "Person" and not table.language.natural_gender:
            values.append(features.get(f"{name}[psor]", ""))
        elif name not in features and head in table.document.empty_nodes:
            verb = syntax.heads[head]
            helpers = [] if verb < 0 else syntax.children[verb]
            finite = [child for child in helpers if syntax.relations[child] in ("aux", "cop")]
            found = (syntax.features(node).get(name) for node in (*finite, verb) if node >= 0)
            values.append(next(filter(None, found), ""))
        else:
            values.append(features.get(name, ""))
    return values


@attribute
def number(table: MentionTable) -> list[str]:
    numbers, values = table.language.numbers, []
    for given, pronoun, listed, tag, head in zip(
        _agreement(table, "Number"),
        _listed_pronouns(table),
        table["is_list"],
        table["tag"],
        table["head"],
        strict=True,
    ):
        if listed:
            values.append("Plur")
        elif pronoun:
            values.append(pronoun.number)
        elif given:
            values.append("Plur" if given == "Ptan" else given)
        elif tag in ("NNS", "NNPS") or numbers.get(head) == "Plur":
            values.append("Plur")
        else:
            values.append("Sing" if tag in ("NN", "NNP") else numbers.get(head, ""))
    return values


@attribute
def person(table: MentionTable) -> list[str]:
    return [
        pronoun.person if pronoun else (kind in ("pronoun", "zero") and given) or "3"
        for given, pronoun, kind in zip(
            _agreement(table, "Person"), _listed_pronouns(table), table["type"], strict=True
        )
    ]


@attribute
def gender(table: MentionTable) -> list[str]:
    genders = table.language.genders
    if not table.language.natural_gender:
        rows = zip(
            _agreement(table, "Gender"), _listed_pronouns(table), table["lemma"], strict=True
        )
        return [
            given or (pronoun.gender if pronoun else genders.get(lemma, ""))
            for given, pronoun, lemma in rows
        ]
    values = []
    by_name: dict[str, str] = {}  # "Mary Shelley" also tells us about a later "Shelley"
    for pronoun, lemma, names, name_type, number in zip(
        _listed_pronouns(table),
        table["lemma"],
        table["name"],
        table["name_type"],
        table["number"],
        strict=True,
    ):
        if pronoun:
            value = pronoun.gender
        elif number == "Plur":
            value = ""
        elif not names:
            value = genders.get(lemma, "")
        elif name_type and _NAME_CLASSES.get(name_type) != "person":
            value = "Neut"
        elif value := next(filter(None, map(genders.get, names[:-1] or names)), ""):
            by_name[names[-1]] = value
        else:
            value = by_name.get(names[-1], "")
        values.append(value)
    return values


@attribute
def name_type(table: MentionTable) -> list[str]:
    return _without_prefix(table.at_heads(table.document.names))


@Remembered
def _without_prefix(tag: str) -> str:
    return tag[2:]


@attribute
def semantic_class(table: MentionTable) -> list[str]:
    """person, group, place, time, animal, abstract, numeric or object, where it can be told."""
    language = table.language
    values = []
    for kind, lemma, name_type, gender, person, tag, features in zip(
        table["type"],
        table["lemma"],
        table["name_type"],
        table["gender"],
        table["person"],
        table["upos"],
        table.features,
        strict=True,
    ):
        if name_type:
            value = _NAME_CLASSES.get(name_type, "object")
        elif person != "3" or features.get("Animacy") in ("Hum", "Anim"):
            value = "person"
        elif tag == "NUM":
            value = "numeric"
        elif not language.natural_gender and features.get("Animacy") == "Inan":
            value = language.semantic_classes.get(lemma, "object")
        elif language.natural_gender and gender in ("Masc", "Fem"):
            value = "person"
        elif not (value := language.semantic_classes.get(lemma, "")) and kind == "nominal":
            if lemma.endswith(language.abstract_endings):
                value = "abstract"
            elif (language.natural_gender and lemma in language.genders) or (
                len(lemma) > 6 and lemma.endswith(language.person_endings)
            ):
                value = "person"
        values.append(value)
    return values


@attribute
def agreement(table: MentionTable) -> list[str]:
    """Person, number, gender and semantic class in one value."""
    columns = (table[name] for name in ("person", "number", "gender", "semantic_class"))
    return list(map("/".join, zip(*columns, strict=True)))
