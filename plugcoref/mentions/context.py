"""Where a mention stands: in the text, in its sentence's tree, and in the conversation."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from operator import ne

from .._ext.columns import Remembered, beside, capped, take, where
from .table import MentionTable, attribute
from .wording import POWERS_OF_TWO

_FUNCTIONS = {"nsubj": "subject", "obj": "object", "iobj": "object", "obl": "oblique"}
_COMPLEMENTS = frozenset(("csubj", "ccomp", "xcomp", "amod", "obj", "cop", "advcl"))


@attribute
def position(table: MentionTable) -> Sequence[int]:
    return range(1, len(table.heads) + 1)


@attribute
def start(table: MentionTable) -> list[int]:
    return table.firsts


@attribute
def end(table: MentionTable) -> list[int]:
    return table.lasts


@attribute
def node(table: MentionTable) -> list[int]:
    return table.heads


@attribute
def sentence(table: MentionTable) -> list[int]:
    starts = table.document.sentence_starts
    return [bisect_right(starts, first) - 1 for first in table.firsts]


@attribute
def paragraph(table: MentionTable) -> list[int]:
    starts = table.document.paragraph_starts
    return [bisect_right(starts, first) for first in table.firsts]


@attribute
def place(table: MentionTable) -> list[int]:
    """How many mentions of the sentence come before, up to 4."""
    counts, count, previous = [], 0, -1
    for sentence in table["sentence"]:
        count = count + 1 if sentence == previous else 0
        counts.append(count)
        previous = sentence
    return capped((0, 1, 2, 3, 4), counts)


@attribute
def opening(table: MentionTable) -> list[int]:
    """The sentence's number, rounded down to 0, 1, 2, 4 or 8."""
    return capped(POWERS_OF_TWO[:9], table["sentence"])


def _beside(table: MentionTable, layer: Sequence[str], nodes: list[int], step: int) -> list[str]:
    return beside(layer, nodes, step, {*table.document.sentence_starts, len(layer)}, "<edge>")


@attribute
def previous(table: MentionTable) -> list[str]:
    return _beside(table, table.syntax.lower, table.firsts, -1)


@attribute
def next_(table: MentionTable) -> list[str]:
    return _beside(table, table.syntax.lower, table.lasts, 1)


@attribute
def previous_tag(table: MentionTable) -> list[str]:
    return _beside(table, table.syntax.tags, table.firsts, -1)


@attribute
def next_tag(table: MentionTable) -> list[str]:
    return _beside(table, table.syntax.tags, table.lasts, 1)


@attribute
def deprel(table: MentionTable) -> list[str]:
    return table.at_heads(table.syntax.deprels)


@attribute
def parent(table: MentionTable) -> list[int | None]:
    """The governor's node."""
    return [node if node >= 0 else None for node in table.at_heads(table.syntax.heads)]


@attribute
def governor(table: MentionTable) -> list[str]:
    lemmas = table.syntax.lemmas
    return ["" if node is None else lemmas[node] for node in table["parent"]]


@attribute
def ancestry(table: MentionTable) -> list[str]:
    """The side and tag of the governor, and of its governor."""
    heads, tags = table.syntax.heads, table.syntax.tags
    paths = []
    for node in table.heads:
        if (parent := heads[node]) < 0:
            paths.append("root")
            continue
        above = heads[parent]
        rest = "root" if above < 0 else ("<" if above < parent else ">") + tags[above]
        paths.append(f"{'<' if parent < node else '>'}{tags[parent]}{rest}")
    return paths


@attribute
def function(table: MentionTable) -> list[str]:
    """subject, object, oblique, predicate, possessor or other."""
    functions, copulas = _functions(table["deprel"]), table.language.copulas
    rows = zip(functions, table["deprel"], table["governor"], table.dependents, strict=True)
    return [
        "predicate" if "cop" in dependents or (deprel == "obj" and governor in copulas) else usual
        for usual, deprel, governor, dependents in rows
    ]


@Remembered
def _functions(deprel: str) -> str:
    return (
        "possessor" if deprel == "nmod:poss" else _FUNCTIONS.get(deprel.partition(":")[0], "other")
    )


@attribute
def preposition(table: MentionTable) -> list[str]:
    lower = table.syntax.lower
    return [lower[found["case"]] if "case" in found else "" for found in table.dependents]


@attribute
def shape(table: MentionTable) -> list[str]:
    """The relations of the head's dependents inside the mention."""
    return [
        " ".join(
            sorted([r for r, at in dependents.items() if first <= at <= last and r != "punct"])
        )
        if first < last
        else ""
        for dependents, first, last in zip(table.dependents, table.firsts, table.lasts, strict=True)
    ]


@attribute
def frame(table: MentionTable) -> list[str]:
    """For a pronoun, the kinds of complement in its clause, which give away an empty "it"."""
    children, relations, parents = table.syntax.children, table.syntax.relations, table["parent"]
    frames = [""] * len(parents)
    for row in where(table["type"], ("pronoun", "demonstrative")):
        if parents[row] is not None:
            found = take(relations, children[parents[row]])
            frames[row] = " ".join(filter(_COMPLEMENTS.__contains__, found))
    return frames


@attribute
def depth(table: MentionTable) -> list[int]:
    """How many mentions this one is nested in, up to 2."""
    depths, ends = [], list[int]()
    for last in table.lasts:
        while ends and ends[-1] < last:
            ends.pop()
        depths.append(len(ends))
        ends.append(last)
    return capped((0, 1, 2), depths)


@attribute
def clause(table: MentionTable) -> list[int]:
    """The node of the nearest predicate at or above the head."""
    heads, relations, upos = table.syntax.heads, table.syntax.relations, table.syntax.upos
    has_subject = set(take(heads, where(relations, ["nsubj"])))
    found = []
    for node in table.heads:
        while node not in has_subject and heads[node] >= 0:
            if upos[node] == "VERB" and relations[node] not in ("xcomp", "conj", "advcl"):
                break
            node = heads[node]
        found.append(node)
    return found


@attribute
def subject_rank(table: MentionTable) -> list[int]:
    """How many subjects come before."""
    counts, count = [], 0
    for function in table["function"]:
        counts.append(count)
        count += function == "subject"
    return counts


@attribute
def speaker(table: MentionTable) -> list[str]:
    return table.at_heads(table.document.speakers)


@attribute
def has_speaker(table: MentionTable) -> list[bool]:
    return list(map(bool, table["speaker"]))


@attribute
def addressee(table: MentionTable) -> list[str]:
    """As the file gives it, or else whoever spoke before."""
    if table.document.addressees:
        return table.at_heads(table.document.addressees)
    found, before, current = [], "", ""
    for speaker in table.document.speakers or ():
        if speaker != current:
            before, current = current, speaker
        found.append(before if speaker else "")
    return table.at_heads(found)


@attribute
def participant(table: MentionTable) -> list[str]:
    """Who is meant: the speaker for "I", the addressee for "you", and for a name its bearer."""
    bearers: dict[str, str] = {}  # "DavidTitley" is called David or Titley
    for speaker in sorted({*table["speaker"], *table["addressee"]}):
        for part in re.findall(r"[^\W\d_][^\W\d_A-Z]{2,}", speaker):
            bearers[part.lower()] = "" if part.lower() in bearers else speaker
    meant = []
    for person, number, speaker, addressee, name in zip(
        *(table[n] for n in ("person", "number", "speaker", "addressee", "name")), strict=True
    ):
        if number == "Plur":
            meant.append("")
        elif person != "3":
            meant.append(speaker if person == "1" else addressee)
        elif name and bearers:
            meant.append(next(filter(None, map(bearers.get, reversed(name))), ""))
        else:
            meant.append("")
    return meant


@attribute
def quotation(table: MentionTable) -> list[int]:
    """The number of the quotation that holds the head, or 0."""
    marks = {'"': None, "“": True, "``": True, "«": True, "”": False, "''": False, "»": False}
    words = table.document.words
    events = where(words, marks)
    paragraphs = set(table.document.paragraph_starts)  # an open quotation ends with its paragraph
    changes, states, count = [-1], [0], 0
    for node in sorted({*events, *paragraphs}):
        inside = states[-1] > 0 and node not in paragraphs
        opens = marks.get(words[node], False)
        opens = not inside if opens is None else opens
        count += opens
        changes.append(node)
        states.append(count if opens else 0)
    return [states[bisect_right(changes, head) - 1] for head in table.heads]


@attribute
def quoted(table: MentionTable) -> list[bool]:
    return list(map(bool, table["quotation"]))


@attribute
def speaks(table: MentionTable) -> list[bool]:
    """Whether the mention is the subject of a verb of saying."""
    rows = zip(table["function"], table["governor"], strict=True)
    return [
        function == "subject" and verb in table.language.speech_verbs for function, verb in rows
    ]


@attribute
def anaphoricity(table: MentionTable) -> list[str]:
    """A detector's probability in tenths, where the model has one (-anaphoricity)."""
    return [""] * len(table.heads)


@attribute
def turn(table: MentionTable) -> list[int]:
    """How many times the speaker has changed."""
    speakers = table["speaker"]
    return list(accumulate(map(ne, speakers, [*speakers[:1], *speakers])))


@attribute
def register(table: MentionTable) -> list[str]:
    """Of the whole document: its number of speakers up to 3, and how much it says "I" and "you"."""
    persons, size = table["person"], len(table.heads)
    shares = (min(3, (50 * persons.count(p) // (size + 1)).bit_length()) for p in "12")
    return ["/".join(map(str, [min(len(set(table["speaker"]) - {""}), 3), *shares]))] * size


@attribute
def next_pronoun(table: MentionTable) -> list[str]:
    """The third-person pronoun that most often comes next after mentions with this head."""
    votes: dict[str, dict[str, int]] = {}
    following, distance = "", 0
    rows = zip(table["key"], table["type"], table["person"], table["function"], strict=True)
    for key, kind, person, function in reversed(list(rows)):
        distance += 1
        if kind == "pronoun" and person == "3":
            following, distance = key, 0
        elif following and distance <= (6 if function == "subject" else 1):
            counts = votes.setdefault(key, {})
            counts[following] = counts.get(following, 0) + 1
    best = {
        key: "{1} {0}".format(*max(zip(capped((0, 1, 2, 3), counts.values()), counts, strict=True)))
        for key, counts in votes.items()
    }
    return [best.get(key, "") for key in table["key"]]


@attribute
def in_name(table: MentionTable) -> list[str]:
    """Whether a tagged name runs on before the mention, and after it."""
    tags = table.document.names
    if not tags:
        return [""] * len(table.heads)
    return _runs_on(take(tags, table.firsts), beside(tags, table.lasts, 1, {len(tags)}, "O"))


@Remembered
def _runs_on(first_tag: str, next_tag: str) -> str:
    return "<" * (first_tag[0] in "IE") + ">" * (next_tag[0] in "IE")
