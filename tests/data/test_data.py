import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from helpers import annotated, conllu, pro_drop, shared

import plugcoref
from plugcoref.data.fetching import CORPORA

BARE = conllu("1 Hi 0 root _ _")


def put(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def test_gum_from_a_mirror(cli, tmp_path):
    put(
        "gum-x/splits.md",
        "# Splits\n## dev\n\n  * GUM_a\n  * GUM_reddit_b\n## test2\n  * GENTLE_c\n",
    )
    put("gum-x/LICENSE.txt", "The makers' terms")
    for name in ("GUM_a", "GENTLE_c"):
        put(f"gum-x/dep/{name}.conllu", pro_drop(1))
    put("gum-x/_build/dep/GENTLE_c.conllu", BARE)
    [(repository, commit)] = CORPORA["gum"].repositories.items()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        words = "data", "gum", "-mirror", f"http://127.0.0.1:{server.server_port}"
        assert "404" in cli(*words, status=2)
        shutil.make_archive(f"mirror/{repository}/archive/{commit}", "zip", ".", "gum-x")
        assert "CC BY 4.0" in cli(*words)
        server.shutdown()
    assert "left out 1 Reddit" in cli.stderr
    assert "dev.conllu should have 30 documents and 7,897 mentions, and has 1 and 2" in cli.stderr
    assert sorted(path.name for path in Path("gum").iterdir()) == [
        "LICENSE-gum.txt",
        "dev.conllu",
        "gentle.conllu",
    ]
    assert Path("gum/dev.conllu").read_text() == pro_drop(1)
    assert "The makers' terms" in Path("gum/LICENSE-gum.txt").read_text()


@pytest.mark.parametrize(
    ("folder", "cause"), [("_build/src/dep", "has no"), ("dep", "no mentions")]
)
def test_gum_without_coreference_is_refused(cli, folder, cause):
    put("clone/splits.md", "## dev\n* GUM_a\n")
    put(f"clone/{folder}/GUM_a.conllu", BARE)
    assert cause in cli("data", "gum", "-source", "clone", status=2)
    assert not Path("gum").exists()


def test_litbank_from_two_clones(cli):
    Path("a/coref/conll").mkdir(parents=True)
    for split in ("train", "dev", "test"):
        put(f"b/data/litbank_tenfold_splits/0/{split}.ids", f"{split}_brat.tsv\n")
        plugcoref.write(f"a/coref/conll/{split}_brat.conll", [annotated(["Hi"], [[(0, 0)]], split)])
    assert "has no train.ids" in cli("data", "litbank", "-source", "a", status=2)
    cli("data", "litbank", "-source", "a", "b", "-out", "c")
    assert [document.id for document, _ in plugcoref.read("c/dev.conll")] == ["dev"]


@pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
def test_ecbplus_from_a_local_copy(cli):
    assert "events-test.jsonl: 206 documents" in cli(
        "data", "ecbplus", "-source", shared("corpora/ecbplus")
    )
    assert "should have" not in cli.stderr
