"""Out to an annotation tool, and back onto the documents that it came from."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import DEV, annotated, chains, pro_drop, shared
from hypothesis import given, settings, strategies as st

import plugcoref
from plugcoref import Annotated, Annotation, Document, Entity, Mention
from plugcoref.formats.skeleton import on_skeletons

pytestmark = pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")

TOOLS = {"brat": "out", "webanno": "out", "label-studio": "out.json"}
each_tool = pytest.mark.parametrize("tool", TOOLS)
STORY = annotated(
    ["I can not 😊 see C:\\new .", "It is gone ."], [[(2, 2)], [(5, 5), (7, 7)]], "a/b"
)


def round_trip(tool, documents, folder):
    plugcoref.write(path := folder / TOOLS[tool], documents, format=tool)
    return list(on_skeletons(list(plugcoref.read(path)), documents, ""))


@each_tool
@pytest.mark.parametrize("corpus", ["sample", "gum"])
def test_a_corpus_comes_back_onto_its_trees(tool, corpus, cli):
    source = DEV if corpus == "sample" else shared("corpora/gum/dev.conllu.gz")
    key = list(plugcoref.read(source))[::3]
    plugcoref.write("bare.conllu", [Annotated(document, Annotation()) for document, _ in key])
    plugcoref.write("key.conllu", key)
    cli("convert", "key.conllu", TOOLS[tool], "-to", tool)
    assert re.search("cannot hold .* dependency trees", cli.stderr)
    cli("convert", TOOLS[tool], "back.conllu", "-skeleton", "bare.conllu")
    assert not cli.stderr
    back = list(plugcoref.read("back.conllu"))
    assert [own.document.heads for own in back] == [own.document.heads for own in key]
    assert plugcoref.score(key, back, match="exact", singletons="keep").conll > 99.9
    assert [e.type for e in back[0].annotation.entities] == [
        e.type for e in key[0].annotation.entities
    ]


WORDS = st.text("ab'.|_*[\\😊他 ", min_size=1, max_size=4).filter(lambda word: word == word.strip())


@each_tool
@settings(max_examples=40)
@given(
    sentences=st.lists(st.lists(WORDS, min_size=1, max_size=4), min_size=1, max_size=3),
    data=st.data(),
)
def test_any_spans_and_marks_come_back(tool, sentences, data, tmp_path_factory):
    document = Document.from_sentences(sentences)
    spans = st.tuples(*[st.integers(0, len(document) - 1)] * 2).map(lambda own: tuple(sorted(own)))
    drawn = data.draw(st.lists(spans, unique=True, max_size=6))
    marks = tuple(data.draw(st.sampled_from([None, False])) for _ in sentences)
    key = Annotation.from_clusters([drawn[::2], drawn[1::2]])
    key = replace(key, annotated_sentences=marks if False in marks else ())
    [back] = round_trip(tool, [gold := Annotated(document, key)], tmp_path_factory.mktemp("out"))
    assert chains(back) == chains(gold)
    assert back.annotation.annotated_sentences == key.annotated_sentences


def test_brats_files_follow_its_rules(tmp_path):
    wide = Annotation.from_clusters([[Mention((0, 2, 3)), (5, 8)]])
    [back] = round_trip("brat", [gold := STORY._replace(annotation=wide)], tmp_path)
    assert chains(back) == chains(gold)
    text, lines = ((tmp_path / f"out/a_b.{end}").read_text("utf-8") for end in ("txt", "ann"))
    assert text == "I cannot 😊 see C:\\new.\nIt is gone.\n"
    assert lines == (
        "T1\tMention 0 1;5 10\tI not 😊\n"
        "T2\tMention 15 22;23 28\tC:\\new. It is\n"
        "R1\tCoreference Arg1:T2 Arg2:T1\t\n"
    )
    sections = re.findall(r"\[(\w+)\]\n(\w*)", (tmp_path / "out/annotation.conf").read_text())
    assert sections == [
        ("entities", "Mention"),
        ("relations", "Coreference"),
        ("events", ""),
        ("attributes", ""),
    ]


def test_webannos_offsets_hold_in_the_text_that_inception_rebuilds(tmp_path):
    plugcoref.write(tmp_path / "out", [STORY], format="webanno")
    header, body = (tmp_path / "out/a_b.tsv").read_text("utf-8").split("\n\n\n")
    assert header.startswith("#FORMAT=WebAnno TSV 3.3\n#T_CH=de.tudarmstadt.ukp.dkpro.core.api")
    blocks = [block.splitlines() for block in body.split("\n\n")]
    text = "\n".join(own[0].removeprefix("#Text=").replace("\\\\", "\\") for own in blocks)
    rows = [row.split("\t") for own in blocks for row in own[1:]]
    for _, offsets, word, *_ in rows:
        start, end = (2 * int(at) for at in offsets.split("-"))
        assert text.encode("utf-16-le")[start:end].decode("utf-16-le") == word
    assert [(own[0], *own[3:]) for own in rows if own[3] != "_"] == [
        ("1-3", "*->1-1", "*[1]", ""),
        ("1-6", "*->2-1", "*[2]", ""),
        ("2-1", "*->2-2", "*[2]", ""),
    ]


def test_label_studios_own_sdk_takes_the_tasks(dev_set, tmp_path):
    sdk = pytest.importorskip("label_studio_sdk.label_interface", reason="its SDK is 370 MB")
    plugcoref.write(tmp_path / "out.json", dev_set, format="label-studio")
    interface = sdk.LabelInterface((tmp_path / "out.json.xml").read_text())
    interface.validate()
    for task in json.loads((tmp_path / "out.json").read_text()):
        assert interface.validate_task({"data": task["data"]})
        assert interface.validate_prediction(task["predictions"][0])


@pytest.mark.parametrize("tool", ["brat", "webanno"])
def test_no_corrections_are_replaced(tool, cli):
    cli("convert", DEV, "out", "-to", tool)
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    assert "may hold corrections" in cli("convert", DEV, "out", "-to", tool, status=2)
    words = "predict", "-approach", "lemma", "-in", DEV, "-to", tool, "-out"
    assert "may hold corrections" in cli(*words, "out/", status=2)
    assert before == {path: path.read_bytes() for path in Path("out").iterdir()}
    cli(*words, "new/")
    assert {path.name for path in Path("new").iterdir()} == {path.name for path in before}


@each_tool
def test_with_no_trees_an_unchanged_span_keeps_its_head(tool, cli):
    document = Document.from_sentences([["Marie", "Curie", "said", "she", "left"]])
    mentions = Mention((0, 1), 0), Mention((3,), 3)
    plugcoref.write("first.conllu", [Annotated(document, Annotation((Entity("e1", mentions),)))])
    cli("convert", "first.conllu", TOOLS[tool], "-to", tool)
    cli("convert", TOOLS[tool], "back.conllu", "-skeleton", "first.conllu")
    [back] = plugcoref.read("back.conllu")
    assert back.annotation.entities[0].mentions == mentions


def test_only_the_corrected_documents_come_back_whatever_they_are_called(dev_set, cli):
    plugcoref.write("out", dev_set[1:3], format="webanno")
    for number, path in enumerate(sorted(Path("out").iterdir(), reverse=True)):
        path.rename(f"out/{number}.tsv")
    cli("convert", "out", "back.conllu", "-skeleton", DEV)
    assert f"{len(dev_set) - 2} documents that only the skeleton has" in cli.stderr
    assert list(map(chains, plugcoref.read("back.conllu"))) == list(map(chains, dev_set[1:3]))
    plugcoref.write("other.conllu", dev_set[:1])
    message = cli("convert", "out", "again.conllu", "-skeleton", "other.conllu", status=2)
    assert "0.tsv" in message and "the skeleton does not have it" in message


def test_an_edited_text_is_aligned_and_another_is_refused(dev_set, cli):
    plugcoref.write("out", dev_set[:1], format="brat")
    [text] = Path("out").glob("*.txt")
    text.write_text(text.read_text() + "\nA note of the annotator's.")
    cli("convert", "out", "back.conllu", "-skeleton", DEV)
    assert list(map(chains, plugcoref.read("back.conllu"))) == [chains(dev_set[0])]
    text.write_text("Something else."), text.with_suffix(".ann").write_text("")
    assert "not the text of" in cli("convert", "out", "back.conllu", "-skeleton", DEV, status=2)


@each_tool
def test_zeros_are_counted_and_a_contraction_keeps_its_preposition_out(tool, tmp_path):
    (source := tmp_path / "a.conllu").write_text(pro_drop(1))
    [(document, key)] = plugcoref.read(source)
    assert "zero mentions (left out)" in plugcoref.write(
        tmp_path / "z", [Annotated(document, key)], format=tool
    )
    document = replace(document, upos=tuple("ADP" if w == "a" else "X" for w in document.words))
    sea = Annotated(document, Annotation.from_clusters([[(len(document) - 2, len(document) - 1)]]))
    assert chains(round_trip(tool, [sea], tmp_path)[0]) == chains(sea)


@pytest.mark.parametrize("ending", ["conll", "conllu", "jsonl"])
def test_marks_are_kept_by_the_corpus_formats_and_no_prediction_inherits_them(ending, tmp_path):
    marked = replace(STORY.annotation, annotated_sentences=(True, False))
    plugcoref.write(path := tmp_path / f"a.{ending}", [STORY._replace(annotation=marked)])
    first = path.read_text("utf-8")
    plugcoref.write(path, documents := list(plugcoref.read(path)))
    assert documents[0].annotation.annotated_sentences == (True, False)
    assert path.read_text("utf-8") == first
    plugcoref.write(path, [Annotated(documents[0].document, STORY.annotation)])
    assert "annotated" not in path.read_text("utf-8")
