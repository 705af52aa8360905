import gzip
import json
import re
import warnings

import pytest
from helpers import DEV, SHARED, annotated, chains, conllu, pro_drop, shared
from hypothesis import given, strategies as st

import plugcoref
from plugcoref import Annotated, Annotation, Document, Mention, PlugcorefError, PlugcorefWarning
from plugcoref.corpus.editing import with_zeros, without_empty_nodes

pytestmark = pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
CORPORA = sorted(str(p.relative_to(SHARED)) for p in SHARED.glob("corpora/**/*.conll*"))
CONLL = (
    """\
#begin document (bc/show); part 001
bc/show 1 0 Ann NNP (TOP(S(NP*) - - - Bo (PERSON) (0)
bc/show 1 1 lost VBD (VP* lose - - Bo * -
bc/show 1 2 her PRP$ (NP* - - - Bo * (1|(0)
bc/show 1 3 hat NN *)))) - - - Bo * 1)

bc/show 1 0 It PRP (TOP(S(NP*) - - - Al * (1)
bc/show 1 1 fell VBD (VP*))) fall - - Al * -

#end document
""".replace(" ", "\t")
    .replace("#begin\tdocument\t(bc/show);\tpart\t", "#begin document (bc/show); part ")
    .replace("#end\t", "#end ")
)


def load(folder, content, name="file"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(plugcoref.read(folder / name))


@pytest.mark.parametrize("name", CORPORA or ["corpora"])
def test_corpora_survive_reading_and_writing(name, tmp_path):
    source = shared(name)
    copy = tmp_path / source.name.removesuffix(".gz")
    documents = list(plugcoref.read(source))
    assert plugcoref.write(copy, documents) == {}
    original = gzip.decompress(source.read_bytes()) if name.endswith(".gz") else source.read_bytes()
    assert copy.read_bytes() == original
    # Without the file's own spelling of the brackets, the writer has to work them out.
    some = documents[:20]
    plugcoref.write(copy, [Annotated(d, Annotation(a.entities)) for d, a in some])
    again = list(plugcoref.read(copy))
    assert [d for d, _ in again] == [d for d, _ in some]
    assert list(map(chains, again)) == list(map(chains, some))


@pytest.mark.parametrize("name", ["gum/dev", "es_ancora/dev", "no_narc/dev", "ru_rucor/dev"])
def test_udapi_reads_what_we_write_as_we_read_it(name, tmp_path):
    import udapi

    ours = list(plugcoref.read(shared(f"corpora/{name}.conllu.gz")))[:8]
    plugcoref.write(tmp_path / "a.conllu", [Annotated(d, Annotation(a.entities)) for d, a in ours])
    theirs = udapi.Document(str(tmp_path / "a.conllu")).coref_entities
    expected = [
        sorted(([d.words[n] for n in m.nodes], d.words[m.head]) for m in entity.mentions)
        for d, annotation in ours
        for entity in annotation.entities
    ]
    found = [sorted(([w.form for w in m.words], m.head.form) for m in e.mentions) for e in theirs]
    assert sorted(found) == sorted(expected)


@st.composite
def documents(draw, gaps):
    word = st.text("ab#()|_-*\"'\\é😀0", min_size=1, max_size=3)
    sentences = draw(st.lists(st.lists(word, min_size=1, max_size=5), min_size=1, max_size=3))
    document = Document.from_sentences(sentences, "doc")
    if gaps:
        governors = draw(st.lists(st.integers(0, len(document) - 1), max_size=2))
        document = with_zeros(document, [(at, "nsubj") for at in governors])[0]
    clusters = {}
    for nodes in draw(
        st.sets(
            st.frozensets(st.integers(0, len(document) - 1), min_size=1, max_size=3), max_size=6
        )
    ):
        mention = (
            Mention(tuple(sorted(nodes)), min(nodes))
            if gaps
            else Mention.span(min(nodes), max(nodes))
        )
        clusters[mention] = (sum(nodes) + len(nodes)) % 3
    groups = ([m for m, label in clusters.items() if label == own] for own in range(3))
    return Annotated(document, Annotation.from_clusters(groups))


@pytest.mark.parametrize("format", ["conll", "conllu", "jsonl"])
@given(data=st.data())
def test_round_trips_keep_all_that_is_not_reported_lost(format, tmp_path, data):
    original = data.draw(documents(gaps=format == "conllu"))
    losses = plugcoref.write(tmp_path / f"a.{format}", [original])
    [again] = plugcoref.read(tmp_path / f"a.{format}")
    assert again.document.words == original.document.words
    assert again.document.sentence_starts == original.document.sentence_starts
    assert again.document.empty_nodes == original.document.empty_nodes
    lost = sum(count for what, count in losses.items() if "left out" in what)
    assert len(again.annotation.mentions) + lost == len(original.annotation.mentions)
    assert lost or chains(again) == chains(original)


SAVED = {
    "crlf": lambda t: t.replace("\n", "\r\n"),
    "bom": lambda t: "\ufeff" + t,
    "utf-16": lambda t: t.encode("utf-16"),
    "utf-16, big-endian": lambda t: b"\xfe\xff" + t.encode("utf-16-be"),
    "gzip": lambda t: gzip.compress(t.encode()),
    "aligned spaces": lambda t: t.replace("\t", "   "),
    "trailing blanks": lambda t: t.replace("\n", " \t\n"),
    "extra blank lines": lambda t: "\n\n" + t.replace("\n\n", "\n\n\n\n"),
    "no blank lines": lambda t: t.replace("\n\n", "\n"),
    "no final newline": lambda t: t.rstrip(),
    "underscores": lambda t: t.replace("\t-\n", "\t_\n"),
    "empty last cells": lambda t: re.sub(r"\t[-_]\n", "\t\n", t),
    "no bars": lambda t: t.replace("(1|(0)", "(1(0)"),
    "no parentheses": lambda t: t.replace("(bc/show);", "bc/show"),
}


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("text", [CONLL, DEV.read_text(encoding="utf-8")], ids=["conll", "conllu"])
def test_files_as_people_save_them_read_like_clean_ones(how, text, tmp_path):
    assert load(tmp_path, SAVED[how](text)) == load(tmp_path, text)


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (CONLL.replace("\t1)\n", "\t-\n"), 4, "never closed"),
        (CONLL.replace("(1|(0)", "(0)"), 5, "never opened"),
        (CONLL[: CONLL.index("#end")], 9, "truncated"),
        (CONLL.replace("*))))", "*)))"), 5, "broken parse tree"),
        (CONLL.replace("(1|(0)", "(1" * 600), 4, "nesting limit"),
        (conllu("1 a 2 dep _ _", "2 b 1 dep _ _"), 1, "cycle"),
        (conllu("1 a 0 root _ _", "2 b 7 dep _ _"), 2, "no word of this sentence"),
        (conllu("1 a 0 root _ Entity=(e1--1", "2 b 1 dep _ _"), 1, "never closed"),
        (conllu("1 a 0 root _ _")[:-1] + "2\tb\t_", 2, "3 columns"),
        ('{"sentences": [["a"]], "clusters": [[[0, 4]]]}', 1, "not within"),
        ('{"sentences": [["a"]]}\n{"sentences": [[', 2, "truncated"),
        ("Once upon a time.", 1, "unknown format"),
        (CONLL.replace("hat", "hät").encode("latin-1"), 5, "not valid UTF-8"),
        (gzip.compress(CONLL.encode())[:-20], 1, "truncated"),
        (gzip.compress(b"\n" * (40 << 20)), None, "unpacks past the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_bad_files_are_refused_with_file_line_and_cause(content, line, cause, tmp_path):
    with pytest.raises(PlugcorefError, match=cause) as caught:
        load(tmp_path, content)
    assert (caught.value.path, caught.value.line) == (str(tmp_path / "file"), line)


JSONL = json.dumps({"doc_key": "a", "sentences": [["x", "y"]], "clusters": [[[0, 0], [1, 1]]]})


@pytest.mark.parametrize("text", [CONLL, pro_drop(2), JSONL], ids=["conll", "conllu", "jsonl"])
@given(data=st.data())
def test_mutated_files_raise_only_our_error(text, tmp_path, data):
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(text) - 1))
        text = (
            text[:at]
            + data.draw(st.text('()|[]-.#\t\n 01e"²', max_size=2))
            + text[at + data.draw(st.integers(0, 4)) :]
        )
    try:
        read = load(tmp_path, text)
        assert plugcoref.score(read, read).conll in (0, pytest.approx(100), pytest.approx(200 / 3))
        for format in ("conll", "conllu", "jsonl"):
            plugcoref.write(tmp_path / f"out.{format}", read)
    except PlugcorefError as error:
        assert error.path


def test_discontinuous_and_self_nested_mentions_in_another_layout(tmp_path):
    text = conllu(
        "# global.Entity = etype-eid",
        "1 a 3 dep _ Entity=(thing-e1[1/2])",
        "2 b 3 dep _ Entity=(-e2(-e2)",
        "3 c 0 root _ Entity=(thing-e1[2/2])e2)",
    )
    [(_, annotation)] = load(tmp_path, text)
    assert [list(e.mentions) for e in annotation.entities] == [
        [Mention((0, 2), 2)],
        [Mention((1, 2), 2), Mention((1,), 1)],
    ]


def test_what_a_format_cannot_hold_is_counted(tmp_path):
    with pytest.warns(PlugcorefWarning, match="2 zero mentions"):
        losses = plugcoref.write(tmp_path / "a.jsonl", load(tmp_path, pro_drop(2)))
    assert losses["empty nodes"] == 2


def test_zeros_can_be_taken_out_and_put_back(tmp_path):
    [gold] = load(tmp_path, pro_drop(1))
    document = with_zeros(without_empty_nodes(gold.document), [(3, "nsubj")])[0]
    plugcoref.write(
        tmp_path / "a.conllu", [Annotated(document, Annotation(gold.annotation.entities))]
    )
    assert (tmp_path / "a.conllu").read_text() == pro_drop(1)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.conll").write_text("old")
    with pytest.raises(PlugcorefError):
        plugcoref.write(path, [annotated(["a"], [[(0, 0)]]), annotated(["a"], [[(0, 5)]])])
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("a.conll", "old")]


def test_a_folder_is_read_in_order_and_strays_are_named(tmp_path):
    for name, text in (("b.conll", CONLL), ("a.jsonl", JSONL), ("notes.txt", "Hello")):
        (tmp_path / name).write_text(text)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert [d.id for d, _ in plugcoref.read(tmp_path)] == ["a", "bc/show_1"]
    assert "notes.txt" in str(caught[0].message)


@pytest.mark.parametrize("target", ["a.conll", "a.jsonl.gz"])
def test_conversion_keeps_the_score(cli, target):
    cli("convert", DEV, target)
    cli("convert", target, "back.conllu")
    assert json.loads(cli("score", DEV, "back.conllu", "-match", "exact", "-json"))["conll"] == 100
