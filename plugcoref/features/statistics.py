"""What a plugin's features turn out to be on the training data: names, kinds and ranges."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..graph import Arcs
from ..graph.arrays import Floats
from ..graph.graph import column_of
from ..util.errors import PlugcorefError
from ..util.plugin_errors import mistake
from .feature_set import FeatureSet, GraphFeatures
from .numbers import choose_knots
from .plugin_values import Hooks, PluginValues
from .templates import Atom
from .values import joined

_MOST_VALUES = 1_000_000  # that knots are chosen from


class FeatureStatistics:
    """The kinds and values of a plugin's features in some training graphs."""

    def __init__(self, hooks: Hooks, graphs: Sequence[tuple[PluginValues, Arcs]]) -> None:
        self._hooks, self._graphs = hooks, graphs
        self._step = 1 + sum(len(arcs) for _, arcs in graphs) // _MOST_VALUES
        self.arc_features = dict.fromkeys(hooks.pair_features, False)
        """For each name, whether it is a number."""
        for values, arcs in graphs:
            for name, column in values.of_arcs(arcs).items():
                self.arc_features[name] = self.arc_features.get(name) or column.has_floats
        self.types = {
            name: {
                type(value) for values, _ in graphs for value in values.column(name, strict=True)
            }
            for name in hooks.mention_features
        }
        self.vectors = [name for name in self.types if self._is_vector(name)]
        self.numbers = [
            name
            for name, types in self.types.items()
            if float in types and name not in self.vectors
        ]

    def _is_vector(self, name: str) -> bool:
        """Lists of floats whose lengths differ are sets."""
        if np.ndarray not in self.types[name]:
            return False
        values = [value for values, _ in self._graphs for value in values.column(name)]
        lengths = sorted({len(value) for value in values if isinstance(value, np.ndarray)})
        given = (value for values, _ in self._graphs for value in column_of(values.graph, name))
        arrays = (value for value in given if isinstance(value, np.ndarray))
        if len(lengths) > 1 and any(array.dtype.kind == "f" for array in arrays):
            cause = f"gives vectors of different lengths, {lengths[0]} to {lengths[-1]}"
            raise mistake(self._hooks.mention_features[name], cause, f"the feature {name!r}")
        return len(lengths) == 1

    def is_number(self, atom: Atom) -> bool:
        if atom.kind == "arc":
            return self.arc_features[atom.left]
        if atom.kind == "similarity":
            return atom.left in self.vectors
        reads_a_number = atom.left in self.numbers or atom.right in self.numbers
        return reads_a_number and atom.kind in ("ana", "ante", "distance")

    def categories_of(self, atom: Atom) -> set[str]:
        """The text of each value that a mention or arc feature took."""
        if atom.kind != "arc":
            return {f"{value}" for values, _ in self._graphs for value in values.column(atom.left)}
        found = set[str]()
        for values, arcs in self._graphs:
            if column := values.of_arcs(arcs).get(atom.left):
                found.update(map(values.text_of, np.unique(column.hashes).tolist()))
        return found

    def feature_set(self, templates: Sequence[str], others: Iterable[str] = ()) -> FeatureSet:
        """`others` are the words of entity templates, whose numbers need knots too."""
        features = FeatureSet(
            templates, list(self._hooks.mention_features), list(self.arc_features)
        )
        knots = {
            f"mention({name})": choose_knots(
                joined([values.of_nodes(name) for values, _ in self._graphs]).numbers
            )
            for name in self.numbers
        }
        atoms = {atom for template in features.parsed.values() for atom in template.atoms}
        for word in others:
            with suppress(PlugcorefError):  # for an atom that only entities have
                atoms.update(replace(features, templates=[word]).parsed[word].atoms)
        of_arcs = [a for a in sorted(atoms) if self.is_number(a) and a.quantity not in knots]
        samples: dict[Atom, list[Floats]] = {atom: [] for atom in of_arcs}
        for values, arcs in self._graphs if of_arcs else ():
            for atom, column in GraphFeatures(features, values).values_of(of_arcs, arcs).items():
                samples[atom].append(column.numbers[:: self._step].copy())
        knots |= {a.quantity: choose_knots(np.concatenate(parts)) for a, parts in samples.items()}
        return replace(features, knots=knots)
