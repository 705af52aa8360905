"""Compiles entity templates into the tables that `_ext/entities.pyx` runs."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

import numpy as np
import numpy.typing as npt

from .._ext.hashing import hash_column, hash_value
from ..util.errors import PlugcorefError, quote
from .program import Columns, integers
from .templates import braces

# In the order of the kernel's codes.
_ATOMS = (
    *("ana.NAME", "ante.NAME", "first.NAME", "last.NAME", "size", "own_size"),
    *("agree(NAME)", "sequence(NAME)", "gap(NAME)", "is_last", "support"),
)
_PATTERNS = [re.compile(re.escape(atom).replace("NAME", r"(\w+)")) for atom in _ATOMS]


def expand_entity_templates(lines: str | Iterable[str]) -> list[str]:
    lines = lines.splitlines() if isinstance(lines, str) else lines
    variants = (variant for line in lines for variant in braces(line.partition("#")[0]))
    return [" ".join(variant.split()) for variant in variants if variant.strip()]


class EntityProgram:
    def __init__(self, templates: Iterable[str], attributes: Collection[str]) -> None:
        self._columns: dict[tuple[str, bool], int] = {}  # by name and whether it stays a number
        atoms: dict[tuple[int, int], int] = {}
        rows = [
            [
                hash_value(text),
                *(atoms.setdefault(self._atom(w, attributes), len(atoms)) for w in text.split()),
            ]
            for text in dict.fromkeys(templates)
        ]
        width = max(map(len, rows), default=1)
        padded = [row + [-1] * (width - len(row)) for row in rows]
        self.template_table = np.array(padded).astype(np.int32).reshape(-1, width)
        self.atom_table = np.array(list(atoms), dtype=np.int32).reshape(-1, 2)

    def _atom(self, word: str, attributes: Collection[str]) -> tuple[int, int]:
        for kind, pattern in enumerate(_PATTERNS):
            if found := pattern.fullmatch(word):
                if not found.groups():
                    return kind, 0
                if found[1] not in attributes:
                    cause = f"mentions have no attribute {quote(found[1])}"
                    raise PlugcorefError(f"entity template {quote(word)}: {cause}")
                column = found[1], word.startswith("gap")
                return kind, self._columns.setdefault(column, len(self._columns))
        raise PlugcorefError(f"entity template {quote(word)} is none of {', '.join(_ATOMS)}")

    def encode(
        self, categories: Columns, numbers: Columns, n_mentions: int
    ) -> npt.NDArray[np.uint32]:
        """A row for each attribute that is read, and a column for each node."""
        columns = np.zeros((len(self._columns) + 1, n_mentions + 1), dtype=np.uint32)
        for (name, numeric), row in self._columns.items():
            if numeric:
                columns[row, 1:] = integers(name, numbers(name))
            else:
                columns[row] = hash_column(categories(name))
        return columns
