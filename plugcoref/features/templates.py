"""The language of feature templates. docs/features.md describes it."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from .._ext.kernel import DISTANCE_LIMITS
from ..util.errors import PlugcorefError, quote
from ..util.files import read_lines

MAX_ATOMS = 4

# In the order of the kernel's codes.
OUTCOMES = {
    "same": ("unknown", "no", "yes"),
    "overlap": (
        *("both_empty", "anaphor_empty", "antecedent_empty", "none"),
        *("partial", "anaphor_within", "antecedent_within", "equal"),
    ),
    "distance": (
        "0",
        *(str(b) if b == a + 1 else f"{a + 1}-{b}" for a, b in pairwise(DISTANCE_LIMITS)),
        f"{DISTANCE_LIMITS[-1] + 1}+",
        "negative",
    ),
    "nesting": ("apart", "anaphor_inside", "antecedent_inside", "equal"),
    "similarity": tuple(str(percent) for percent in (*range(0, 50, 5), *range(50, 100, 10))),
}
NAMED_COMPARISONS = {
    "exact_match": "same(string)",
    "head_match": "same(key)",
    "same_speaker": "same(speaker)",
    "alias": "overlap(aliases)",
    "sentence_distance": "distance(sentence)",
    "token_distance": "distance(start,end)",
    "mention_distance": "distance(position)",
    "embedding": "nesting(start,end)",
    "modifier": "overlap(modifiers)",
    "tokens_contained": "overlap(words)",
    "head_contained": "overlap(lemma,words)",
    "contains_head": "overlap(words,lemma)",
    "relative_overlap": "overlap(words)",
}
_COMPARISON = re.compile(r"(same|overlap|distance|nesting|similarity)\((\w+)(?:,(\w+))?\)")


class Atom(NamedTuple):
    """One word of a template. Its kind is "ana", "ante", "arc" or a comparison's.

    A comparison is of the anaphor's `left` with the antecedent's `right`. An "arc" is a plugin's
    pair or arc feature, named by `left`.
    """

    text: str
    kind: str
    left: str
    right: str = ""

    @property
    def quantity(self) -> str:
        """What it measures, which is the same for both ends of an arc."""
        kind = "mention" if self.kind in ("ana", "ante") else self.kind
        return f"{kind}({','.join(filter(None, (self.left, self.right)))})"


class Template(NamedTuple):
    """A parsed feature template."""

    text: str
    new: bool
    atoms: tuple[Atom, ...]
    conditions: frozenset[tuple[Atom, tuple[str, ...]]]


@dataclass(frozen=True)
class Names:
    """What templates may read, and what a bare name stands for."""

    attributes: Collection[str] = ()
    arc_features: Collection[str] = ()
    vectors: Collection[str] = ()
    rename: Callable[[str], str] = str


def default_templates(name: str = "default") -> list[str]:
    return expand(read_lines(Path(__file__).with_name(f"{name}.txt")), Names())


def expand(lines: Iterable[str], names: Names) -> list[str]:
    """Lines of a template file as plain templates, one conjunction each."""
    return [template for _, template in expand_numbered(lines, names)]


def expand_numbered(lines: Iterable[str], names: Names) -> Iterator[tuple[int, str]]:
    section = ""
    for number, line in enumerate(lines, 1):
        text = line.partition("#")[0].strip()
        if text == "@default":
            yield from ((number, template) for template in default_templates())
        elif text.startswith("[") and text.endswith("]"):
            section = text[1:-1]
        elif text:
            for variant in braces(text):
                for template in [variant] if section else _with_types(variant, names):
                    yield number, " ".join(f"{section} {template}".split())


def braces(text: str) -> list[str]:
    found = re.search(r"\{([^{}]*)\}", text)
    if found is None:
        return [text]
    return [
        expanded
        for option in re.split(r",(?![^()]*\))", found[1])
        for expanded in braces(text[: found.start()] + option.strip() + text[found.end() :])
    ]


def _with_types(text: str, names: Names) -> list[str]:
    """A bare name stands for the feature and its conjunctions with the mentions' types."""
    name = text if text in names.arc_features else names.rename(text)
    if not name.isidentifier() or name == "new":
        return [text]
    if name in NAMED_COMPARISONS or name in names.arc_features or name in names.vectors:
        pair = f"similarity({name})" if name in names.vectors else name
        return braces(f"{pair} {{, ana.fine_type, ante.fine_type, ana.fine_type ante.fine_type}}")
    return braces(
        f"{{ana.{name}, ante.{name}, ana.{name} ante.{name}}} {{, ana.fine_type ante.fine_type}}"
    )


def parse(text: str, names: Names) -> Template:
    def fail(cause: str) -> PlugcorefError:
        return PlugcorefError(f"feature template {quote(text, 80)}: {cause}")

    atoms, conditions = [], set()
    for word in text.split():
        if word == "new":
            continue
        name, equals, values = word.partition("=")
        side, dot, attribute = name.partition(".")
        if name in names.arc_features:
            atom = Atom(name, "arc", name)
        elif dot and side in ("ana", "ante"):
            atom = Atom(name, side, attribute)
        elif found := _COMPARISON.fullmatch(NAMED_COMPARISONS.get(name, name)):
            atom = Atom(name, found[1], found[2], found[3] or found[2])
        else:
            kinds = "ana.NAME, ante.NAME, a pair feature or a comparison like same(NAME)"
            raise fail(f"{quote(name)} is not {kinds}{_hint(name, names)}")
        for used in (atom.left, atom.right or atom.left) if atom.kind != "arc" else ():
            if used in names.arc_features and used not in names.attributes:
                raise fail(f"{quote(used)} is a feature of a pair, so it stands by its bare name")
            if used not in names.attributes:
                raise fail(f"mentions have no attribute {quote(used)}{_hint(used, names)}")
        if atom.kind == "similarity" and atom.left != atom.right:
            raise fail("similarity takes one attribute")
        if not equals:
            atoms.append(atom)
            continue
        if atom.kind in OUTCOMES and not set(values.split("|")) <= set(OUTCOMES[atom.kind]):
            raise fail(f"the outcomes of {name} are {', '.join(OUTCOMES[atom.kind])}")
        conditions.add((atom, tuple(values.split("|"))))
    new = "new" in text.split()
    if new and any(atom.kind != "ana" for atom in [*atoms, *(atom for atom, _ in conditions)]):
        raise fail("the arc to the dummy has no antecedent, so 'new' goes with ana.NAME only")
    sides = [atom.kind if atom.kind in ("ana", "ante") else "pair" for atom in atoms]
    if any(sides.count(side) > MAX_ATOMS for side in sides):
        raise fail(f"at most {MAX_ATOMS} each of ana.NAME, ante.NAME and comparisons fit")
    if sum(atom.kind in OUTCOMES for atom, _ in conditions) > 1:
        raise fail("only one condition may be a comparison")
    return Template(text, new, tuple(atoms), frozenset(conditions))


def _hint(name: str, names: Names) -> str:
    close = get_close_matches(name, [*names.attributes, *names.arc_features, *NAMED_COMPARISONS], 1)
    return f" (did you mean {close[0]!r}?)" if close and close[0] != name else ""
