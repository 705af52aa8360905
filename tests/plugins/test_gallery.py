"""The papers in `examples`."""

import ast
import re

import pytest
from helpers import EXAMPLES, NEURAL, contrary, contrary_f1, f1

import plugcoref
from plugcoref.testing import check_approach

LEARNT = "latent_trees_laso k_antecedents reward_rescaling transitivity entity_memory".split()


@pytest.mark.parametrize("name", [*LEARNT, "sieve"])
def test_each_is_short_and_public_and_resolves_new_text(name, dev_set):
    source = (path := EXAMPLES / f"{name}.py").read_text("utf-8")
    assert source.count("\n") <= 50 and re.search(r", 20\d\d", ast.get_docstring(ast.parse(source)))
    assert not re.search(r"from plugcoref\.|\._[a-z]", source)
    assert f1(plugcoref.train(path), dev_set) > 55


def test_the_check_passes_a_search_of_copies():
    assert "entity features give the same" in str(check_approach(EXAMPLES / "latent_trees_laso.py"))


@pytest.mark.parametrize("name", LEARNT)
def test_each_learns_on_a_network(name):
    pytest.importorskip("torch")
    options = NEURAL | {"mentions": "gold", "n_iter": 3}
    assert contrary_f1(plugcoref.train(EXAMPLES / f"{name}.py", contrary(40, 1), **options)) > 90
