"""Text with its English third-person pronouns replaced by what they refer to."""

from __future__ import annotations

from collections.abc import Sequence

from ..corpus import Annotated, Document, Mention
from ..lang.en.replacing import (
    ADVERBS,
    CONTRACTIONS,
    DESCRIPTION_ENDS,
    NO_DESCRIPTION,
    PLAIN_PRONOUNS,
    POSSESSIVE_PRONOUNS,
)
from ..lang.en.words import DETERMINERS, PRONOUNS
from ..syntax import Syntax


def resolved_text(annotated: Annotated) -> str:
    document, annotation = annotated
    text, offsets = _spelling(document)
    syntax = Syntax(document)
    lower = syntax.lower
    common = {word for word in document.words if word.islower()}
    opens_phrase = {m.first for m in annotation.mentions if len(m.nodes) > 1}
    edits: dict[int, tuple[int, str]] = {}
    for entity in annotation.entities:
        descriptions = [span for m in entity.mentions if (span := _description(syntax, m))]
        for mention in entity.mentions:
            node, word = mention.first, lower[mention.first]
            if len(mention.nodes) > 1 or word not in PLAIN_PRONOUNS | POSSESSIVE_PRONOUNS:
                continue
            # A description that holds this very pronoun would be put inside itself.
            usable = [span for span in descriptions if not span[0] <= node <= span[1]]
            if not usable:
                continue
            first, last = max(usable, key=lambda span: _merit(syntax, span[0], span[1], common))
            name = " ".join(text[offsets[first][0] : offsets[last][1]].split())
            if document.words[node][0].isupper():
                name = name[0].upper() + name[1:]
            elif lower[first] in common or lower[first] in DETERMINERS or lower[first] in PRONOUNS:
                name = name[0].lower() + name[1:] if _starts_sentence(syntax, first) else name
            start, end = offsets[node]
            if word in POSSESSIVE_PRONOUNS or (
                word == "her" and _possesses(syntax, node, opens_phrase)
            ):
                apostrophe = "’" if "’" in text else "'"
                plural = word.startswith("their") and name.endswith("s")
                name += apostrophe if plural else f"{apostrophe}s"
            elif expanded := CONTRACTIONS.get("".join(lower[node + 1 : node + 2])):
                name, end = name + expanded, offsets[node + 1][1]
            edits.setdefault(start, (end, name))
    pieces, position = [], 0
    for start, (end, name) in sorted(edits.items()):
        pieces += [text[position:start], name]
        position = end
    return "".join([*pieces, text[position:]])


def _spelling(document: Document) -> tuple[str, Sequence[tuple[int, int]]]:
    """The text and each node's place in it; for tokenised input, the words joined by spaces."""
    if document.text is not None and document.offsets is not None:
        return document.text, document.offsets
    pieces, offsets, length = [], [], 0
    for node, word in enumerate(document.words):
        word = "" if node in document.empty_nodes else word
        gap = " " * bool(word) * (not document.misc or "SpaceAfter=No" not in document.misc[node])
        offsets.append((length, length + len(word)))
        pieces.append(word + gap)
        length += len(pieces[-1])
    return "".join(pieces).rstrip(" "), offsets


def _description(syntax: Syntax, mention: Mention) -> tuple[int, int] | None:
    """The first and last node of what can stand for a pronoun, if the mention is no pronoun."""
    lower, (first, last) = syntax.lower, mention.parts[0]
    head = syntax.head_of(mention.nodes) if mention.head is None else mention.head
    if head in syntax.document.empty_nodes or syntax.upos[head] in ("VERB", "AUX"):
        return None
    if "and" not in lower[head:last]:  # the commas of a list are part of it
        last = next(
            (n - 1 for n in range(head + 1, last + 1) if lower[n] in DESCRIPTION_ENDS), last
        )
    last -= last > first and lower[last] in ("'s", "'")
    if all(word in PRONOUNS or word in NO_DESCRIPTION for word in lower[first : last + 1]):
        return None
    return (first, last) if any(map(str.isalnum, "".join(lower[first : last + 1]))) else None


def _merit(syntax: Syntax, first: int, last: int, common: set[str]) -> tuple[bool, bool, bool, int]:
    """Free of pronouns, then a name, then short, then early."""
    words, lower = syntax.document.words[first : last + 1], syntax.lower[first : last + 1]
    is_name = words[-1][:1].isupper() and (
        lower[-1] not in common or not _starts_sentence(syntax, last)
    )
    return PRONOUNS.keys().isdisjoint(set(lower) - {"'s"}), is_name, len(words) <= 6, -first


def _starts_sentence(syntax: Syntax, node: int) -> bool:
    document = syntax.document
    start = document.sentence_starts[document.sentence_of(node)]
    opens_quotation = node > start and syntax.lower[node - 1] in ("“", '"', "``")
    return opens_quotation or not any(map(str.isalnum, syntax.lower[start:node]))


def _possesses(syntax: Syntax, node: int, opens_phrase: set[int]) -> bool:
    if syntax.has_tree:
        return syntax.deprels[node] == "nmod:poss"
    following = "".join(syntax.upos[node + 1 : node + 2])
    return node in opens_phrase or (following in ("NOUN", "ADJ") and not _ends_clause(syntax, node))


def _ends_clause(syntax: Syntax, node: int) -> bool:
    """Whether the word after "her" is one that no possessive can come before."""
    word = syntax.lower[node + 1]
    return word in ADVERBS or word.endswith("ly") or word in DETERMINERS
