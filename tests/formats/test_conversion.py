"""What writing loses, refuses and guarantees."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import DEV, annotated, chains, conllu, pro_drop, shared
from hypothesis import given, strategies as st

import plugcoref
from plugcoref import Annotated, Annotation, Document, PlugcorefError
from plugcoref._ext.rows import tabbed_columns
from plugcoref.corpus.editing import with_zeros, without_empty_nodes
from plugcoref.text.preparing import TextPreparer

pytestmark = pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
FORMATS = ["conll", "conllu", "jsonl", "json", "crac-json"]
PAIR = annotated(["Bo saw himself"], [[(0, 0), (2, 2)]])
RECORD = {"sentences": [["Bo", "saw", "himself"]], "clusters": [[[0, 0], [2, 2]]]}


@pytest.mark.parametrize(
    ("more", "lost"),
    [
        ({"predicted_clusters": [[[0, 0]]]}, '"predicted_clusters" fields'),
        ({"entity_names": ["Bo"]}, '"entity_names" fields'),
        ({"entity_types": [["PER"]]}, '"entity_types" fields'),
        ({"ner": [[0, 0, "PER"]]}, '"ner" fields'),
        ({"text": "Bo saw himself"}, '"text" fields'),
        ({"topic": "1"}, "documents' topics"),
        ({"entity_ids": ["a"]}, "hold across documents"),
    ],
)
def test_a_json_field_is_kept_or_its_loss_is_named(more, lost, cli):
    Path("a.jsonl").write_text(json.dumps(RECORD | more))
    for target in ("b.conll", "b.conllu"):
        cli("convert", "a.jsonl", target)
        assert lost in cli.stderr
    cli("convert", "a.jsonl", "b.jsonl")
    assert (json.loads(Path("b.jsonl").read_text()), cli.stderr) == (RECORD | more, "")


def test_entity_types_pass_through_json_and_not_into_a_prediction(cli, model_path):
    Path("a.jsonl").write_text(json.dumps(RECORD | {"entity_types": ["person"]}))
    cli("convert", "a.jsonl", "b.conllu")
    cli("convert", "b.conllu", "c.jsonl")
    assert json.loads(Path("c.jsonl").read_text())["entity_types"] == ["person"]
    cli("convert", "a.jsonl", "d.conll")
    assert "1 entity types" in cli.stderr
    cli("predict", "-model", model_path, "-mentions", "gold", "-in", "a.jsonl", "-out", "e.jsonl")
    assert "entity_types" not in json.loads(Path("e.jsonl").read_text())


def test_gold_that_predictions_replace_is_counted(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(json.dumps(RECORD | {"predicted_clusters": []}))
    losses = plugcoref.write(tmp_path / "b.jsonl", plugcoref.read(path, predicted=True))
    assert losses == {'"clusters" fields': 1}


def test_columns_and_comments_of_conll_are_counted(cli):
    row = "d 0 0 Bo NNP * - 01 2 - * (0)".replace(" ", "\t")
    text = f"#begin document (d); part 000\n{row}\n\n#end document\n# by hand\n"
    Path("a.conll").write_text(text)
    cli("convert", "a.conll", "a.conllu")
    assert "1 documents' other columns; 1 comment lines" in cli.stderr
    cli("convert", "a.conll", "b.conll")
    assert Path("b.conll").read_text() == text


@pytest.mark.parametrize("format", FORMATS)
@given(names=st.lists(st.text("a1_0()#;= \n/\0", min_size=1, max_size=6), min_size=1, max_size=2))
def test_any_name_pairs_with_its_source(format, tmp_path, names):
    documents = [PAIR._replace(document=replace(PAIR.document, id=name)) for name in names]
    plugcoref.write(tmp_path / "a.jsonl", documents)
    plugcoref.write(tmp_path / "b", plugcoref.read(tmp_path / "a.jsonl"), format=format)
    assert plugcoref.score(tmp_path / "a.jsonl", tmp_path / "b").conll == 100


@pytest.mark.parametrize(
    ("format", "layers", "cause"),
    [
        ("conll", {"parse": ("(S*", "*", "*")}, "broken parse tree"),
        ("conllu", {"heads": (1, 0, 1)}, "cycle"),
        ("conllu", {"words": ("a" * 2**20, "b", "c")}, "longer than the limit"),
        ("jsonl", {"words": ("a" * 2**25, "b", "c")}, "longer than the limit"),
    ],
    ids=["parse", "cycle", "row", "line"],
)
def test_no_file_is_written_that_would_be_refused(format, layers, cause, tmp_path):
    document = replace(PAIR.document, **layers)
    with pytest.raises(PlugcorefError, match=cause):
        plugcoref.write(tmp_path / f"a.{format}", [PAIR._replace(document=document)])
    assert not list(tmp_path.iterdir())


def test_no_gzip_is_written_that_would_be_refused(tmp_path):
    with pytest.raises(PlugcorefError, match=r"leave out \.gz"):
        plugcoref.write(tmp_path / "a.jsonl.gz", [annotated(["a" * 2**20], [])] * 10)


def nested(count):
    return [[(at, 2 * count - at) for at in range(count)]]


@pytest.mark.parametrize("format", FORMATS)
def test_the_nesting_limit_holds_for_every_writer(format, tmp_path):
    deepest = annotated(["a " * 1003], nested(500))
    plugcoref.write(tmp_path / "a", [deepest], format=format)
    assert chains(next(plugcoref.read(tmp_path / "a"))) == chains(deepest)
    with pytest.raises(PlugcorefError, match="nesting limit"):
        plugcoref.write(tmp_path / "a", [annotated(["a " * 1003], nested(501))], format=format)


def test_the_nesting_limit_holds_for_every_reader(cli):
    spans, words = [[at, at + 600] for at in range(501)], ["a"] * 1200
    Path("a.txt").write_text(" ".join(words))
    Path("s.jsonl").write_text(json.dumps({"tokens": words}))
    files = {
        "a.jsonl": json.dumps({"tokens": words, "clusters": [spans]}),
        "a.json": json.dumps([{"doc_id": 1, "tokens": words, "clusters_token_offsets": [spans]}]),
        "a.ann": "".join(f"T{a}\tX {2 * a} {2 * b + 1}\n" for a, b in spans),
        "a.conll": "#begin document a\na\t" + "|".join(["(1)"] * 501) + "\n#end document",
        "a.tagged": "<e1>" * 501 + "a " * 1200 + "</e1>" * 501,
    }
    for name, text in files.items():
        Path(name).write_text(text)
        skeleton = ["-skeleton", "s.jsonl"] * (name == "a.tagged")
        message = cli("convert", name, "b.jsonl", *skeleton, status=2)
        assert f"error: {name}" in message
        assert "nesting limit of 500" in message


def test_tagged_text_counts_the_empty_nodes_that_it_leaves_out(cli):
    Path("a.conllu").write_text(conllu("1 fue 0 root _ _", "1.1 _ _ _ 1:nsubj _"))
    cli("convert", "a.conllu", "a.txt", "-to", "xml")
    assert "1 empty nodes that are no mention" in cli.stderr
    Path("b.conllu").write_text(conllu("1 fue 0 root _ _"))
    Path("a.txt").write_text("fue ##")
    cli("convert", "a.txt", "c.conllu", "-skeleton", "b.conllu")
    assert "1 empty nodes that are no mention" in cli.stderr


def validated(path, documents):
    """By UD's own validator, at the level of format and coreference."""
    pytest.importorskip("udtools")
    plugcoref.write(path, documents)
    words = "-m", "udtools.cli", "--lang", "ud", "--level", "2", "--coref", path
    result = subprocess.run([sys.executable, *words], capture_output=True, text=True)
    assert "*** PASSED ***" in result.stdout + result.stderr, result.stdout + result.stderr
    return list(plugcoref.read(path))


def test_text_without_syntax_passes_the_validator_and_gains_none(tmp_path):
    pytest.importorskip("spacy")
    text = '# A title\n\n**Ann**, [she](http://a.b) said: "don\'t".*So*\n\nThe end'
    raw = Annotated(TextPreparer(None, "en").document(text), Annotation.from_clusters([[(0, 1)]]))
    zero = Annotated(with_zeros(PAIR.document, [(1, "obl")])[0], Annotation())
    documents = [raw, raw, PAIR, zero]
    for found, written in zip(validated(tmp_path / "a.conllu", documents), documents, strict=True):
        assert (found.document.heads, found.document.deprels) == (None, None)
        assert (found.document.upos, chains(found)) == (None, chains(written))
    again = plugcoref.read(tmp_path / "a.conllu")
    plugcoref.write(tmp_path / "b.conllu", again)
    assert (tmp_path / "b.conllu").read_text() == (tmp_path / "a.conllu").read_text()


def test_a_parse_that_replaces_the_placeholders_is_read(tmp_path):
    plugcoref.write(path := tmp_path / "a.conllu", [PAIR])
    path.write_text(path.read_text().replace("X\t_\t_\t1\tdep", "NOUN\t_\t_\t1\tobj"))
    assert next(plugcoref.read(path)).document.deprels == ("root", "obj", "obj")


@pytest.mark.parametrize("name", [None, "corpora/es_ancora/dev.conllu.gz"])
def test_added_zeros_pass_the_validator(name, tmp_path):
    documents = [d for d, _ in plugcoref.read(shared(name) if name else DEV)][:4]
    bare = [Annotated(replace(without_empty_nodes(d), deps=None), Annotation()) for d in documents]
    given = validated(tmp_path / "in.conllu", bare)
    every_word = [(node, "nsubj") for node in range(len(given[2].document))]
    given[2] = Annotated(with_zeros(given[2].document, every_word)[0], Annotation())
    assert len(validated(tmp_path / "out.conllu", given)[2].document.empty_nodes) == len(every_word)


def test_words_of_the_same_characters_are_a_multiword_token(tmp_path):
    offsets = [(0, 3), (4, 6), (4, 6), (6, 7)]
    document = Document.from_sentences([["Fue", "a", "el", "."]], text="Fue al.", offsets=offsets)
    validated(tmp_path / "a.conllu", [Annotated(document, Annotation())])
    assert "# text = Fue al.\n" in (tmp_path / "a.conllu").read_text()


def test_gold_empty_nodes_are_named_and_their_absence_too(cli):
    Path("gold.conllu").write_text(pro_drop(4))
    cli("train", "-in", "gold.conllu")
    words = "predict", "-model", "model.npz", "-out", "out.conllu", "-gold", "gold.conllu", "-in"
    assert "predicted with GOLD empty nodes" in cli(*words, "gold.conllu")
    assert "warning" not in cli.stderr
    assert "GOLD empty nodes" in cli("score", "gold.conllu", "out.conllu")
    bare = [without_empty_nodes(document) for document, _ in plugcoref.read("gold.conllu")]
    plugcoref.write("bare.conllu", [Annotated(document, Annotation()) for document in bare])
    assert "GOLD" not in cli(*words, "bare.conllu")
    assert cli.stderr.count("trained with empty nodes") == 1


@pytest.mark.parametrize("name", ["a.json", "a.JSON.gz", "a.jsonl"])
def test_a_json_name_gets_the_format_that_keeps_sentences(name, tmp_path):
    two = annotated(["Bo left", "He ran"], [[(0, 0), (2, 2)]])
    assert plugcoref.write(tmp_path / name, [two]) == {}
    [back] = plugcoref.read(tmp_path / name)
    assert (back.document.sentence_starts, chains(back)) == ((0, 2), chains(two))


@given(st.lists(st.lists(st.text("a-é語 ", max_size=2), min_size=2, max_size=3), min_size=1))
def test_the_quick_split_into_columns_agrees_with_a_plain_one(rows):
    is_regular = len(set(map(len, rows))) == 1 and all(c and " " not in c for r in rows for c in r)
    expected = list(map(list, zip(*rows, strict=True))) if is_regular else None
    assert tabbed_columns(list(map("\t".join, rows))) == expected
    regular = [[cell.replace(" ", "") or "-" for cell in row[:2]] for row in rows]
    columns = tabbed_columns(list(map("\t".join, regular)))
    assert columns == list(map(list, zip(*regular, strict=True)))
