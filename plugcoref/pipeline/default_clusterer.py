"""When a model's configuration puts a clusterer in the place of transitive closure.

The built-in approaches keep a book's characters apart. A user's approach does so only if asked.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from .. import clusterers
from ..plugins import ROLES, Assembly
from ..registry import installed, is_built_in

_SEARCHING_ROLES = ("approach", "extractor", "perceptron")


def default_clusterer(assembly: Assembly) -> str | None:
    """For a new model."""
    names = assembly.names
    is_ours = all(_is_ours(names[role]) for role in _SEARCHING_ROLES if role in names)
    return "distinct_names" if is_ours and "clusterer" not in names and _closes(assembly) else None


def keeps_default_clusterer(
    assembly: Assembly, recorded: Mapping[str, str], given: Collection[str]
) -> bool:
    """For a stored one, which was trained with the plugins `recorded` and is `given` some roles."""

    def is_passed_again(role: str) -> bool:
        if role not in recorded:
            return False
        return recorded[role] == assembly.names[role] or recorded[role] not in installed(
            ROLES[role]
        )

    roles = (role for role in (*_SEARCHING_ROLES, "clusterer") if role in given)
    return _closes(assembly) and all(
        is_passed_again(role) or _is_ours(assembly.names[role]) for role in roles
    )


def _closes(assembly: Assembly) -> bool:
    return assembly.approach.cluster is clusterers.transitive_closure


def _is_ours(approach: str) -> bool:
    entry = installed("approaches").get(approach)
    return entry is not None and is_built_in(entry)
