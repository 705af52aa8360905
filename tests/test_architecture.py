"""The rules of docs/architecture.md that import-linter cannot see."""

import ast
import doctest
import importlib
import inspect
import re
from collections import Counter, defaultdict
from operator import attrgetter

import networkx
import pytest
from helpers import ROOT

import plugcoref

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


def module_of(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(parts if parts[0] == "plugcoref" else ("plugcoref", *parts))


def test_no_file_lies_on_an_import_cycle():
    """Imports in functions and under TYPE_CHECKING count."""
    modules = {module_of(path).removesuffix(".__init__"): path for path in SOURCES}
    graph = networkx.DiGraph()
    for module, path in modules.items():
        package = module_of(path).rpartition(".")[0]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                names = (f"{base}.{alias.name}" for alias in node.names)
                graph.add_edges_from((module, n if n in modules else base) for n in names)
            elif isinstance(node, ast.Import):
                graph.add_edges_from((module, alias.name) for alias in node.names)
    assert graph.has_edge("plugcoref.api.model", "plugcoref.api.restoring")
    assert [c for c in networkx.strongly_connected_components(graph) if len(c) > 1] == []


def test_the_architecture_lists_what_is_imported_by_name():
    source = "".join(path.read_text("utf-8") for path in SOURCES)
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    names = set(re.findall(r'imported\("plugcoref\.(.*?)"\)', source))
    assert names == set(re.findall(r"`([a-z_.]+:\w+)`", page)) != set()


def test_a_class_name_has_one_meaning():
    trees = (ast.parse(path.read_text("utf-8")) for path in SOURCES)
    names = (node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in Counter(names).items() if count > 1 and name[0] != "_"] == []


def test_every_public_name_is_in_the_manual_and_has_a_docstring():
    table = (ROOT / "docs" / "python.md").read_text("utf-8")
    listed = (ROOT / "docs" / "reference.md").read_text("utf-8").split()
    for name in set(plugcoref.__all__) - {"__version__"}:
        assert re.search(rf"`(plugcoref.)?{name}`", table), name
        assert f"plugcoref.{name}" in listed or hasattr(plugcoref.protocols, name), name
        assert getattr(plugcoref, name).__doc__, name


@pytest.mark.parametrize("name", ["train", "load", "Model.predict"])
def test_help_describes_every_parameter(name):
    function = attrgetter(name)(plugcoref)
    parameters = inspect.signature(function).parameters.keys() - {"self"}
    assert [each for each in parameters if f"{each}: " not in function.__doc__] == []
