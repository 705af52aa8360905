"""A model's templates, and the features that they make of the arcs of one graph.

The kernel forms most features as it goes, from the mentions' attributes. Those of a template that
reads a pair feature or a number are listed here instead, an arc at a time.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import numpy.typing as npt

from .._ext.hashing import hash_value
from .._ext.kernel import Kernel, Weights
from ..graph import Arcs
from ..graph.graph import column_of
from ..mentions import ATTRIBUTES
from ..util.plugin_errors import mistake
from .numbers import Weighted, knot_positions, weighted
from .plugin_values import PluginValues
from .program import Encoded, Program
from .templates import Atom, Names, Template, parse
from .values import Values, missing, to_values

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

MATRIX_BITS = 20
_ARCS_AT_ONCE = 8192


@dataclass(frozen=True)
class FeatureSet:
    """`knots` has an entry for each `Atom.quantity` that is a number.

    With `as_text`, every value of a mention feature is a category, by its text as the plugin gave
    it. Models of format version 1 were trained that way.
    """

    templates: Sequence[str] = ()
    mention_features: Collection[str] = ()
    arc_features: Sequence[str] = ()
    knots: Mapping[str, Sequence[float]] = field(default_factory=dict)
    as_text: bool = False

    @cached_property
    def parsed(self) -> dict[str, Template]:
        names = Names({*ATTRIBUTES, *self.mention_features}, self.arc_features)
        return {text: parse(text, names) for text in self.templates}

    def is_listed(self, atom: Atom) -> bool:
        return atom.kind == "arc" or atom.quantity in self.knots

    def kernel_part(self, template: Template) -> Template:
        """The template without what the kernel cannot read."""
        return template._replace(
            atoms=tuple(atom for atom in template.atoms if not self.is_listed(atom)),
            conditions=frozenset(
                condition for condition in template.conditions if condition[0].kind != "arc"
            ),
        )

    @cached_property
    def program(self) -> Program:
        """Of the templates that the kernel runs whole."""
        return Program(
            template for template in self.parsed.values() if self.kernel_part(template) == template
        )

    @cached_property
    def listed_program(self) -> Program:
        """Of the kernel's part of each other template."""
        parts = ((self.kernel_part(template), template) for template in self.parsed.values())
        return Program(part for part, whole in parts if part != whole)


class GraphFeatures:
    """A `FeatureSet` bound to one graph."""

    def __init__(self, features: FeatureSet, values: PluginValues) -> None:
        self.set, self.values, self.graph = features, values, values.graph
        self._encoded: dict[Program, Encoded] = {}

    def column(self, name: str) -> Sequence[Any]:
        """An attribute as the kernels hash it, for every mention but the dummy."""
        if self.set.as_text or name not in self.set.mention_features:
            return column_of(self.graph, name)
        values = self.values.column(name)
        return [tuple(v.tolist()) if isinstance(v, np.ndarray) else v for v in values]

    def categories(self, name: str) -> Sequence[Any]:
        """As `column`, with a number's nearest knot in its place."""
        column, knots = self.column(name), self.set.knots.get(f"mention({name})")
        if knots is None:
            return column
        nearest = knot_positions(to_values(column).numbers, knots).round().tolist()
        return [value if math.isnan(at) else at for value, at in zip(column, nearest, strict=True)]

    def encoded(self, program: Program) -> Encoded:
        if program not in self._encoded:
            self._encoded[program] = program.encode(self.column, len(self.graph) - 1)
        return self._encoded[program]

    def reader(self, program: Program) -> Kernel:
        """A kernel with no weights, for its places and outcomes."""
        return Kernel(program, self.encoded(program), Weights(np.zeros(1, np.float32)), [True])

    def kernel(self, arcs: Arcs, weights: Weights, scored_labels: Sequence[bool]) -> Kernel:
        """One that scores and updates these arcs."""
        program, listed = self.set.program, self.listed_for_kernel(arcs)
        return Kernel(program, self.encoded(program), weights, scored_labels, listed)

    def listed_for_kernel(self, arcs: Arcs) -> tuple[npt.NDArray[Any], ...] | None:
        """The places and values of `listed`, and a seed for each column's dropout."""
        if not self.set.listed_program.templates:
            return None
        features, templates = self.listed(arcs)
        return *features, np.array([hash_value(each.text) for each in templates], np.uint32)

    def values_of(self, atoms: Iterable[Atom], arcs: Arcs) -> dict[Atom, Values]:
        """What each listed atom reads of each arc."""
        distinct = list(dict.fromkeys(atoms))
        reads_arcs = any(atom.kind == "arc" for atom in distinct)
        of_arcs = self.values.of_arcs(arcs) if reads_arcs else {}
        return {atom: self._values_of(atom, arcs, of_arcs) for atom in distinct}

    def _values_of(self, atom: Atom, arcs: Arcs, of_arcs: Mapping[str, Values]) -> Values:
        if atom.kind == "arc":
            if atom.left not in of_arcs and arcs.antecedents.any():
                cause = f"returns no {atom.left!r} for {self.graph.document.id!r}, as it did before"
                raise mistake(self.values.hooks.arc_features, cause)
            return of_arcs.get(atom.left) or missing(len(arcs))
        if atom.kind == "similarity":
            return to_values(self.values.cosines(atom.left, arcs))
        left = self.values.of_nodes(atom.left)
        if atom.kind == "distance":
            right = self.values.of_nodes(atom.right)
            return to_values(left.numbers[arcs.anaphors] - right.numbers[arcs.antecedents])
        return left.at(arcs.anaphors if atom.kind == "ana" else arcs.antecedents)

    def listed(self, arcs: Arcs) -> tuple[Weighted, list[Template]]:
        """The listed features as places, (arcs, columns), and the template of each column."""
        program = self.set.listed_program
        templates = [self.set.parsed[part.text] for part in program.templates]
        values = self.values_of(listed_atoms(self.set, templates), arcs)
        factors = {
            a: weighted(column, self.set.knots.get(a.quantity)) for a, column in values.items()
        }
        bases = self.reader(program).places_of(arcs.anaphors, arcs.antecedents)
        parts, owners = [], []
        for template, base in zip(templates, bases.T, strict=True):
            applies = base >= 0
            for atom, allowed in template.conditions:
                if atom.kind == "arc":
                    applies &= np.isin(values[atom].hashes, list(map(hash_value, allowed)))
            product = Weighted(base.astype(np.uint32)[:, None], applies.astype(np.float32)[:, None])
            for atom in filter(self.set.is_listed, template.atoms):
                product = _conjoined(product, factors[atom])
            parts.append(product)
            owners += [template] * product.ids.shape[1]
        return Weighted(*map(np.hstack, zip(*parts, strict=True))), owners

    def places(self, arcs: Arcs) -> Iterator[tuple[Weighted, list[Template]]]:
        """As `listed`, for all templates and a part of the arcs at a time."""
        program = self.set.program
        listed, owners = self.listed(arcs) if self.set.listed_program.templates else (None, [])
        reader = self.reader(program)
        for start in range(0, len(arcs) or 1, _ARCS_AT_ONCE):
            chunk = slice(start, start + _ARCS_AT_ONCE)
            places = reader.places_of(arcs.anaphors[chunk], arcs.antecedents[chunk])
            ids, values = places.view(np.uint32), (places >= 0).astype(np.float32)
            if listed:
                ids, values = (
                    np.hstack([ids, listed.ids[chunk]]),
                    np.hstack([values, listed.values[chunk]]),
                )
            yield Weighted(ids, values), [*program.templates, *owners]

    def matrix(self, arcs: Arcs) -> csr_matrix[np.float32]:
        from scipy import sparse

        blocks = []
        for (ids, values), _ in self.places(arcs):
            present = values != 0
            columns = (ids[present] % (1 << MATRIX_BITS)).astype(np.int32)
            offsets = np.concatenate([[0], present.sum(axis=1).cumsum()]).astype(np.int32)
            shape = len(ids), 1 << MATRIX_BITS
            blocks.append(sparse.csr_matrix((values[present], columns, offsets), shape=shape))
        matrix = cast("csr_matrix[np.float32]", sparse.vstack(blocks, format="csr"))
        matrix.sum_duplicates()
        return matrix


def listed_atoms(features: FeatureSet, templates: Iterable[Template]) -> list[Atom]:
    """The atoms that the kernel cannot read, in an order that every process shares."""
    atoms = set[Atom]()
    for template in templates:
        atoms.update(filter(features.is_listed, template.atoms))
        atoms.update(atom for atom, _ in template.conditions if atom.kind == "arc")
    return sorted(atoms)


def _conjoined(left: Weighted, right: Weighted) -> Weighted:
    """Each feature of one side with each of the other's."""
    shape = len(left.ids), left.ids.shape[1] * right.ids.shape[1]
    ids = _mixed(_mixed(left.ids)[:, :, None] + right.ids[:, None, :])
    values = left.values[:, :, None] * right.values[:, None, :]
    return Weighted(ids.reshape(shape), values.reshape(shape))


def _mixed(hashes: npt.NDArray[Any]) -> npt.NDArray[np.uint32]:
    """As `mix` in _ext/mixing.pxd."""
    hashes = (hashes ^ hashes >> 16) * np.uint32(0x85EBCA6B)
    hashes = (hashes ^ hashes >> 13) * np.uint32(0xC2B2AE35)
    return np.asarray(hashes ^ hashes >> 16, dtype=np.uint32)
