"""Compiles entity templates into the tables that `_ext/entities.pyx` runs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from .._ext.hashing import hash_column, hash_value
from ..graph import Arcs, GraphMention
from ..graph.graph import gold_withheld
from ..util.errors import PlugcorefError, quote
from ..util.plugin_errors import mistake, plugin_errors
from .feature_set import GraphFeatures
from .numbers import knot_positions
from .program import Program, integers
from .templates import NAMED_COMPARISONS, OUTCOMES, Atom, Names, Template, braces, parse
from .values import plain

EntityFeatures = Mapping[str, Callable[[GraphMention, list[GraphMention]], object]]

# In the order of the kernel's codes.
_ATOMS = (
    *("ana.NAME", "ante.NAME", "first.NAME", "last.NAME", "size", "own_size"),
    *("agree(NAME)", "sequence(NAME)", "gap(NAME)", "is_last", "support"),
)
_OF_ARC, _OF_PLUGIN = len(_ATOMS), len(_ATOMS) + 1
_PATTERNS = [re.compile(re.escape(atom).replace("NAME", r"(\w+)")) for atom in _ATOMS]


def is_built_in_atom(word: str) -> bool:
    return word in _ATOMS or word in NAMED_COMPARISONS


def expand_entity_templates(lines: str | Iterable[str]) -> list[str]:
    lines = lines.splitlines() if isinstance(lines, str) else lines
    variants = (variant for line in lines for variant in braces(line.partition("#")[0]))
    return [" ".join(variant.split()) for variant in variants if variant.strip()]


class EntityProgram:
    """`arc_atoms` are the comparisons and pair features that the templates read."""

    def __init__(self, templates: Iterable[str], names: Names, plugins: EntityFeatures) -> None:
        self._names, self._plugins = names, plugins
        self.columns: dict[tuple[str, bool], int] = {}  # by name and whether it stays a number
        self.arc_atoms: dict[Atom, int] = {}
        self.plugin_features: dict[str, int] = {}
        atoms: dict[tuple[int, int], int] = {}
        rows = [
            [
                hash_value(text),
                plugins.keys().isdisjoint(text.split()),
                *(atoms.setdefault(self._atom(word), len(atoms)) for word in text.split()),
            ]
            for text in dict.fromkeys(templates)
        ]
        width = max(map(len, rows), default=1)
        padded = [row + [-1] * (width - len(row)) for row in rows]
        self.template_table = np.array(padded).astype(np.int32).reshape(-1, width)
        self.atom_table = np.array(list(atoms), dtype=np.int32).reshape(-1, 2)
        compared = (atom for atom in self.arc_atoms if atom.kind in OUTCOMES)
        self.comparisons = Program(Template(a.text, False, (a,), frozenset()) for a in compared)

    def _atom(self, word: str) -> tuple[int, int]:
        if word in self._plugins:
            return _OF_PLUGIN, self.plugin_features.setdefault(word, len(self.plugin_features))
        for kind, pattern in enumerate(_PATTERNS):
            if found := pattern.fullmatch(word):
                if not found.groups():
                    return kind, 0
                if found[1] not in self._names.attributes:
                    cause = f"mentions have no attribute {quote(found[1])}"
                    raise PlugcorefError(f"entity template {quote(word)}: {cause}")
                column = found[1], word.startswith("gap")
                return kind, self.columns.setdefault(column, len(self.columns))
        is_of_arc = word in (*NAMED_COMPARISONS, *self._names.arc_features)
        if not (is_of_arc or re.fullmatch(rf"({'|'.join(OUTCOMES)})\(.*\)", word)):
            kinds = f"{', '.join(_ATOMS)}, a comparison, a pair feature or an entity feature"
            raise PlugcorefError(f"entity template {quote(word)} is none of {kinds}")
        [atom] = parse(word, self._names).atoms
        return _OF_ARC, self.arc_atoms.setdefault(atom, len(self.arc_atoms))

    def described(self, anaphor: GraphMention, members: Sequence[GraphMention]) -> tuple[int, ...]:
        """The hash of each plugin feature's value."""
        hashes = []
        for name in self.plugin_features:
            with plugin_errors(feature := self._plugins[name]), gold_withheld():
                value = feature(anaphor, list(members))
            try:
                hashes.append(hash_value(_category(plain(value))))
            except PlugcorefError as error:
                raise mistake(feature, error.cause, f"the feature {name!r}") from None
        return tuple(hashes)


def _category(value: Any) -> Any:
    """What a search will meet is not known beforehand, so a float has no knots to go to."""
    if isinstance(value, np.ndarray):
        raise PlugcorefError("gives a vector, and an entity feature must give one value")
    return float(f"{value:.0e}") + 0 if isinstance(value, float) else value


class EntityInputs:
    """An `EntityProgram` bound to one graph. It keeps what plugins have said, for later epochs."""

    def __init__(self, program: EntityProgram, features: GraphFeatures) -> None:
        self.program, self.features = program, features
        self.columns = np.zeros((len(program.columns) + 1, len(features.graph)), dtype=np.uint32)
        for (name, numeric), row in program.columns.items():
            if numeric:
                self.columns[row, 1:] = integers(name, features.column(name))
            else:
                self.columns[row] = hash_column(features.categories(name))
        self.described: dict[int, tuple[int, ...]] = {}  # by an anaphor and a set of members
        self._distinct: dict[tuple[int, ...], tuple[int, ...]] = {}

    def describe(self, anaphor: int, members: Sequence[int]) -> tuple[int, ...]:
        nodes = self.features.graph.system_mentions
        hashes = self.program.described(nodes[anaphor], [nodes[at] for at in members])
        return self._distinct.setdefault(hashes, hashes)

    def of_arcs(self, arcs: Arcs) -> npt.NDArray[np.uint32]:
        """(arcs, `arc_atoms`). A number has its nearest knot in its place."""
        program, features = self.program, self.features
        values = np.zeros((len(arcs), len(program.arc_atoms)), np.uint32)
        if not program.arc_atoms:
            return values
        listed = features.values_of(filter(features.set.is_listed, program.arc_atoms), arcs)
        for atom, own in listed.items():
            hashes = own.hashes
            if knots := features.set.knots.get(atom.quantity):
                nearest = knot_positions(own.numbers, knots).round()
                hashes = np.where(np.isnan(nearest), hashes, nearest + 1)
            values[:, program.arc_atoms[atom]] = hashes
        if compared := program.arc_atoms.keys() - listed.keys():
            reader = features.reader(program.comparisons)
            outcomes = reader.outcomes_of(arcs.anaphors, arcs.antecedents)
            for atom in compared:
                column = program.comparisons.comparison(atom)
                values[:, program.arc_atoms[atom]] = outcomes[:, column]
        return values
