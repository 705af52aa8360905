"""Compiles templates into the tables that `_ext/kernel.pyx` runs, and encodes graphs for them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt

from .._ext.hashing import hash_column, hash_sets, hash_value
from .._ext.kernel import VECTOR_LENGTH
from ..mentions.bags import DIMENSIONS, tf_idf
from ..util.errors import PlugcorefError
from .templates import MAX_ATOMS, OUTCOMES, Atom, Template

_NEW, _ANAPHOR, _ANTECEDENT, _PAIR = 1, 2, 4, 8
_MAX_GROUPS = 64
_Key = TypeVar("_Key")
Columns = Callable[[str], Sequence[Any]]


@dataclass(frozen=True, slots=True)
class Encoded:
    """A graph's attributes as integers."""

    columns: npt.NDArray[np.uint32]  # (mentions, attributes)
    set_offsets: npt.NDArray[np.int32]  # (sets, mentions + 1)
    set_members: npt.NDArray[np.uint32]
    signatures: npt.NDArray[np.uint64]
    vectors: npt.NDArray[np.int16]  # a column of `similarity` holds rows of this
    anaphor_gates: npt.NDArray[np.uint64]  # bit g: whether the conditions of group g hold
    antecedent_gates: npt.NDArray[np.uint64]


def _number(table: dict[_Key, int], key: _Key) -> int:
    return table.setdefault(key, len(table))


def _kind(template: Template) -> int:
    read = {atom.kind for atom in template.atoms} | {atom.kind for atom, _ in template.conditions}
    if template.new:
        return _NEW
    return _ANAPHOR if read <= {"ana"} else _ANTECEDENT if read == {"ante"} else _PAIR


class Program:
    """Templates with the same conditions form a group, which runs only where they hold."""

    def __init__(self, templates: Iterable[Template]) -> None:
        self._columns: dict[tuple[str, str], int] = {}  # by name and encoding
        self._sets: dict[str, int] = {}
        self._comparisons: dict[tuple[int, int, int], int] = {}
        groups: dict[tuple[int, frozenset[tuple[Atom, tuple[str, ...]]]], list[Template]] = {}
        for template in templates:
            groups.setdefault((_kind(template), template.conditions), []).append(template)
        if len(groups) > _MAX_GROUPS:
            raise PlugcorefError(f"the templates have over {_MAX_GROUPS} different conditions")
        self._groups = list(groups)
        self.templates = [template for members in groups.values() for template in members]

        group_rows, begin = [], 0
        for (kind, conditions), members in groups.items():
            condition, allowed = -1, 0
            for atom, values in conditions:
                if atom.kind in OUTCOMES:
                    condition = self.comparison(atom)
                    allowed = sum(1 << OUTCOMES[atom.kind].index(value) for value in set(values))
                else:
                    _number(self._columns, (atom.left, "hash"))
            group_rows.append((kind, begin, begin + len(members), condition, allowed))
            begin += len(members)
        self._part_rows = 0
        template_rows = [self._row(template) for template in self.templates]
        self.group_table = np.array(group_rows, dtype=np.int32).reshape(-1, 5)
        self.template_table = np.array(template_rows).astype(np.int32).reshape(-1, 18)
        self.comparison_table = np.array(list(self._comparisons), dtype=np.int32).reshape(-1, 3)

    def comparison(self, atom: Atom) -> int:
        """The atom's row in the table of comparisons."""
        if atom.kind == "overlap":
            left, right = (_number(self._sets, name) for name in (atom.left, atom.right))
        else:
            coding = {"same": "hash", "similarity": "vector"}.get(atom.kind, "number")
            left, right = (_number(self._columns, (n, coding)) for n in (atom.left, atom.right))
        return _number(self._comparisons, (list(OUTCOMES).index(atom.kind), left, right))

    def hash_column(self, name: str) -> int:
        """Where `Encoded.columns` has an attribute that templates read as ana.NAME or ante.NAME."""
        return self._columns[name, "hash"]

    def _row(self, template: Template) -> list[int]:
        anaphor, antecedent = (
            [_number(self._columns, (a.left, "hash")) for a in template.atoms if a.kind == side]
            for side in ("ana", "ante")
        )
        compared = [atom for atom in template.atoms if atom.kind in OUTCOMES]
        strides = np.cumprod([1, *(len(OUTCOMES[atom.kind]) for atom in compared)])[:-1].tolist()
        row = [hash_value(template.text)]
        for values in (anaphor, antecedent, [self.comparison(atom) for atom in compared], strides):
            row += values + [-1] * (MAX_ATOMS - len(values))
        self._part_rows += bool(antecedent)
        return [*row, self._part_rows - 1 if antecedent else -1]

    def encode(self, column: Columns, n_mentions: int) -> Encoded:
        """`column` gives an attribute's values for the `n_mentions` that follow the dummy."""
        size = n_mentions + 1
        columns = np.zeros((len(self._columns) + 1, size), dtype=np.uint32)
        vectors = [np.zeros((1, DIMENSIONS), dtype=np.int16)]
        for (name, coding), row in self._columns.items():
            if coding == "number":
                columns[row, 1:] = integers(name, column(name))
            elif coding == "vector":
                distinct, rows = tf_idf(column(name))
                columns[row, 1:] = rows + sum(map(len, vectors))
                distinct *= VECTOR_LENGTH
                vectors.append(distinct.round(out=distinct).astype(np.int16))
            else:
                columns[row] = hash_column(column(name))
        set_offsets = np.zeros((len(self._sets) + 1, size + 1), dtype=np.int32)
        signatures = np.zeros((len(self._sets) + 1, size), dtype=np.uint64)
        members, filled = [], 0
        for name, row in self._sets.items():
            offsets, hashes, signatures[row] = hash_sets(column(name))
            set_offsets[row] = offsets + filled
            members.append(hashes)
            filled += len(hashes)
        gates = {side: np.full(size, ~np.uint64(0)) for side in ("ana", "ante")}
        gates["ante"][0] = sum(1 << at for at, (kind, _) in enumerate(self._groups) if kind == _NEW)
        for group, (_, conditions) in enumerate(self._groups):
            for atom, values in conditions:
                if atom.kind in gates:
                    hashes = columns[self._columns[atom.left, "hash"]]
                    fails = np.logical_and.reduce([hashes != hash_value(v) for v in values])
                    gates[atom.kind][fails] &= ~np.uint64(1 << group)
        set_members = np.concatenate([*members, np.zeros(1, dtype=np.uint32)])
        return Encoded(
            np.ascontiguousarray(columns.T),
            set_offsets,
            set_members,
            signatures,
            np.concatenate(vectors),
            gates["ana"],
            gates["ante"],
        )


def integers(name: str, values: Sequence[Any]) -> npt.NDArray[np.uint32]:
    try:
        return np.array(values, dtype=np.int32).view(np.uint32)
    except (TypeError, ValueError, OverflowError):
        cause = f"distance({name}) needs an attribute that is a whole number for every mention"
        raise PlugcorefError(cause) from None
