"""Write a working approach, NAME.py, and its test, to start your own from."""

from __future__ import annotations

import keyword
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..util.errors import PlugcorefError

_APPROACH = '''\
"""{name}: each mention picks one of the mentions before it, or none."""

WINDOW = 50


def extract_substructures(doc):
    """The search space: lists of (anaphor, antecedent) arcs. Each list is decoded on its own."""
    mentions = doc.system_mentions  # in text order; [0] is the dummy, which means "no antecedent"
    return [
        [(anaphor, ante) for ante in [*reversed(mentions[max(1, i - WINDOW) : i]), mentions[0]]]
        for i, anaphor in enumerate(mentions)
        if i
    ]


def decode(arcs, scores):
    """The positions of the chosen arcs. `scores` is a NumPy array with one score for each."""
    return [scores.argmax()]
'''
_TEST = """\
from pathlib import Path

from plugcoref.testing import check_approach


def test_{name}_keeps_the_plugin_contract():
    assert check_approach(Path(__file__).with_name("{name}.py"))
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="letters, digits and underscores")


def run(args: Namespace) -> None:
    from ..util.files import write_text

    given = Path(args.name)
    name = given.name.removesuffix(".py").replace("-", "_")
    taken = keyword.iskeyword(name) or name in (*sys.stdlib_module_names, "plugcoref", "numpy")
    if not name.isidentifier() or taken:
        raise PlugcorefError(f"{name!r} cannot be the name of a new Python module")
    files = {given.with_name(f"{name}.py"): _APPROACH, given.with_name(f"test_{name}.py"): _TEST}
    for path in files:
        if path.exists():
            raise PlugcorefError("it exists already, and is left as it is", str(path))
    for path, text in files.items():
        with write_text(path) as stream:
            stream.write(text.format(name=name))
    approach, test = files
    print(f"Wrote {approach} and {test}. Next:")
    print(f"  plugcoref check {approach}\n  plugcoref-train -approach {approach}")
