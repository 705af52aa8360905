"""The rules of docs/architecture.md that import-linter cannot see, and the promise of names."""

import ast
import doctest
import importlib
from collections import defaultdict

import pytest
from helpers import EXAMPLES, FIXTURES, ROOT
from surface import surface

SOURCES = {
    path: path.relative_to(ROOT / "plugcoref").parts[0] if folder == "plugcoref" else folder
    for folder in ("plugcoref", "approaches", "analysis")
    for path in sorted((ROOT / folder).rglob("*.py"))
}
NAMED_TUPLES = {"_replace", "_asdict", "_fields"}


def is_private(name):
    return bool(name) and name[0] == "_" and not name.endswith("__") and name not in NAMED_TUPLES


def private_names(tree):
    """Those that a module defines, and those that it takes from other objects and modules."""
    defined, taken = set(), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            defined.add(node.id)
        elif isinstance(node, ast.Attribute):
            is_own = isinstance(node.value, ast.Name) and node.value.id in ("self", "cls")
            (defined if is_own else taken).add(node.attr)
        elif isinstance(node, ast.keyword):
            taken.add(node.arg)
        elif isinstance(node, ast.ImportFrom):
            taken.update(alias.name for alias in node.names)
    return set(filter(is_private, defined)), set(filter(is_private, taken))


def test_no_module_uses_the_private_members_of_another_subpackage():
    names = {path: private_names(ast.parse(path.read_text("utf-8"))) for path in SOURCES}
    owners = defaultdict(set)
    for path, (defined, _) in names.items():
        for name in defined:
            owners[name].add(SOURCES[path])
    assert owners["_source"] == {"corpus"}
    assert not [
        (str(path), name)
        for path, (_, taken) in names.items()
        for name in taken
        if owners[name] and SOURCES[path] not in owners[name]
    ]


@pytest.mark.parametrize(("release", "least"), [("at-2396bcd", 800), ("v2", 400)])
def test_every_released_name_argument_and_flag_is_still_there(release, least):
    released = set((FIXTURES / release / "surface.txt").read_text().splitlines())
    assert len(released) > least
    assert not released - surface()


@pytest.mark.parametrize(
    "path", [path for path in SOURCES if ">>> " in path.read_text("utf-8")], ids=lambda p: p.stem
)
@pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
def test_the_examples_in_docstrings_are_right(path):
    if "anaphoricity" in path.parts:
        pytest.importorskip("sklearn")
    name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert attempted and not failed


@pytest.mark.parametrize(
    "name", ["pair_features", "verb_mentions", "bilinear_network", "sklearn_backend"]
)
def test_a_new_idea_takes_under_40_lines(name):
    assert len((EXAMPLES / f"{name}.py").read_text().splitlines()) < 40
