"""The words of a mention, and whether other mentions use them too."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from .._ext.columns import capped, ranks, take, where, words_in
from .table import MentionTable, attribute

_CONTENT = frozenset(("NOUN", "PROPN", "ADJ", "VERB", "NUM", "X", "SYM"))
_UNSPOKEN = frozenset(("DET", "PUNCT", "PART"))
_LONGEST = 40  # words of a mention that are compared
_LENGTHS = (0, 1, 2, 3, 4, 5, 5, 7, 7, 7, 10, 10, 10, 10, 10, 15)
POWERS_OF_TWO = tuple(1 << count.bit_length() >> 1 for count in range(17))  # rounded down


@attribute
def head(table: MentionTable) -> list[str]:
    return table.at_heads(table.syntax.lower)


@attribute
def lemma(table: MentionTable) -> list[str]:
    return table.at_heads(table.syntax.lemmas)


@attribute
def tag(table: MentionTable) -> list[str]:
    return table.at_heads(table.syntax.tags)


@attribute
def suffix(table: MentionTable) -> list[str]:
    return [lemma[-3:] for lemma in table["lemma"]]


@attribute
def first(table: MentionTable) -> list[str]:
    return take(table.syntax.lower, table.firsts)


@attribute
def last(table: MentionTable) -> list[str]:
    return take(table.syntax.lower, table.lasts)


@attribute
def length(table: MentionTable) -> list[int]:
    """The number of nodes, rounded down to 1 to 5, 7, 10 or 15."""
    return capped(_LENGTHS, map(len, table.nodes))


@attribute
def string(table: MentionTable) -> list[str]:
    """The lower-case words without determiners, particles and punctuation."""
    lower, upos = table.syntax.lower, table.syntax.upos
    return [
        lower[head]
        if len(nodes) == 1
        else " ".join([lower[n] for n in nodes if upos[n] not in _UNSPOKEN or n == head])
        for nodes, head in zip(table.nodes, table.heads, strict=True)
    ]


@attribute
def words(table: MentionTable) -> list[list[str]]:
    """The lemmas of the content words."""
    return words_in(table.syntax.lemmas, table.syntax.upos, _CONTENT, table.nodes, _LONGEST)


@attribute
def modifiers(table: MentionTable) -> list[list[str]]:
    """The lemmas of the content words other than the head."""
    found = list(map(list.copy, table["words"]))
    for words, lemma in zip(found, table["lemma"], strict=True):
        while lemma in words:
            words.remove(lemma)
    return found


@attribute
def premodifiers(table: MentionTable) -> list[list[str]]:
    """The lemmas of the content words before the head."""
    syntax, before = table.syntax, map(range, table.firsts, table.heads)
    return words_in(syntax.lemmas, syntax.upos, _CONTENT, before, len(table.document))


@attribute
def specifiers(table: MentionTable) -> list[list[str]]:
    """The proper nouns and numbers anywhere in the mention."""
    return words_in(table.syntax.lower, table.syntax.upos, ("PROPN", "NUM"), table.nodes, _LONGEST)


@attribute
def possessor(table: MentionTable) -> list[str]:
    syntax = table.syntax
    return [
        syntax.lemmas[dependents["nmod"]]
        if definiteness == "possessed" and "nmod" in dependents
        else ""
        for dependents, definiteness in zip(table.dependents, table["definiteness"], strict=True)
    ]


@attribute
def name(table: MentionTable) -> list[Sequence[str]]:
    """The run of proper nouns that holds the head."""
    lower, upos = table.syntax.lower, table.syntax.upos
    runs: list[Sequence[str]] = [()] * len(table.heads)
    for row in where(table["upos"], ["PROPN"]):
        first, last = table.firsts[row], table.lasts[row]
        start = end = table.heads[row]
        while start > first and upos[start - 1] == "PROPN":
            start -= 1
        while end < last and upos[end + 1] == "PROPN":
            end += 1
        runs[row] = lower[start : end + 1]
    return runs


@attribute
def aliases(table: MentionTable) -> list[Sequence[str]]:
    """Short ways to write a name: its initials, or its first and last word."""
    words, lower, articles = table.document.words, table.syntax.lower, table.language.articles
    found: list[Sequence[str]] = []
    for nodes, name, head in zip(table.nodes, table["name"], table.heads, strict=True):
        if not name:
            found.append(
                [words[head].lower()] if words[head].isupper() and len(words[head]) > 1 else ()
            )
            continue
        short = [name[0].replace(".", ""), name[-1].replace(".", "")]
        initials = "".join(
            [words[n][0] for n in nodes[:10] if words[n].istitle() and lower[n] not in articles]
        )
        if len(initials) > 1:
            short += [initials.lower(), "".join(word[0] for word in name)]
        found.append(short)
    return found


@attribute
def key(table: MentionTable) -> list[str]:
    """What two mentions share if their heads match: the lemma, or a pronoun's citation form."""
    rows = zip(table["type"], table["fine_type"], table["lemma"], strict=True)
    return [fine_type if kind == "pronoun" else lemma for kind, fine_type, lemma in rows]


@attribute
def head_rank(table: MentionTable) -> list[int]:
    return ranks(table["key"])


@attribute
def string_rank(table: MentionTable) -> list[int]:
    return ranks(table["string"])


@attribute
def agreement_rank(table: MentionTable) -> list[int]:
    return ranks(table["agreement"])


@attribute
def earlier_heads(table: MentionTable) -> list[int]:
    """The number of earlier mentions with this head, rounded down to 0, 1, 2, 4 or 8."""
    return capped(POWERS_OF_TWO[:9], table["head_rank"])


@attribute
def later_heads(table: MentionTable) -> list[int]:
    return capped(POWERS_OF_TWO[:9], ranks(table["key"][::-1]))[::-1]


@attribute
def earlier_string(table: MentionTable) -> list[bool]:
    return [rank > 0 for rank in table["string_rank"]]


@attribute
def frequency(table: MentionTable) -> list[int]:
    """The number of mentions with this head, rounded down to 1, 2, 4, 8 or 16."""
    counts = Counter(table["key"])
    return capped(POWERS_OF_TWO, map(counts.__getitem__, table["key"]))


@attribute
def core(table: MentionTable) -> list[str]:
    """The content words up to the head, or to the end of its name."""
    rows = zip(table["premodifiers"], table["lemma"], table["name"], strict=True)
    return [
        " ".join(name or [*before, lemma]) if name or before else lemma
        for before, lemma, name in rows
    ]


def _last_seen(table: MentionTable, name: str) -> list[int | None]:
    latest: dict[str, int] = {}
    gaps: list[int | None] = []
    for value, sentence in zip(table[name], table["sentence"], strict=True):
        if value in latest:
            gap = sentence - latest[value]
            gaps.append(gap.bit_length() if gap < 32 else 6)
        else:
            gaps.append(None)
        latest[value] = sentence
    return gaps


@attribute
def head_gap(table: MentionTable) -> list[int | None]:
    """The binary length of the number of sentences since a mention with this head."""
    return _last_seen(table, "key")


@attribute
def core_gap(table: MentionTable) -> list[int | None]:
    return _last_seen(table, "core")


@attribute
def new_modifiers(table: MentionTable) -> list[int]:
    """How many of its modifiers no earlier mention with this head had, up to 2."""
    seen: dict[str, set[str]] = {}
    counts = []
    for key, modifiers in zip(table["key"], table["modifiers"], strict=True):
        if not modifiers:
            counts.append(0)
            continue
        known = seen.setdefault(key, set())
        before = len(known)
        known.update(modifiers)
        counts.append(len(known) - before)
    return capped((0, 1, 2), counts)


@attribute
def earlier_alias(table: MentionTable) -> list[str]:
    """Whether an earlier name has the same "initials", or else shares a "word"."""
    seen: set[str] = set()
    words: set[str] = set()
    found = []
    for aliases, name, head in zip(table["aliases"], table["name"], table["head"], strict=True):
        if not aliases:
            found.append("")
            continue
        initials = {alias for alias in aliases if alias not in name}
        if not initials.isdisjoint(words) or head in seen:
            found.append("initials")
        else:
            found.append("" if words.isdisjoint(name) else "word")
        seen |= initials
        words.update(name)
    return found


@attribute
def prominence(table: MentionTable) -> list[int]:
    """0 if no head of its semantic class has been mentioned more so far, 1 if close, else 2."""
    most: dict[str, int] = {}
    levels = []
    for kind, rank in zip(table["semantic_class"], table["head_rank"], strict=True):
        if rank > (top := most.get(kind, 0)):
            most[kind] = rank
        levels.append((rank < top) + (2 * rank < top))
    return levels
