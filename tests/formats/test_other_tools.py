"""Files as other tools write them. Each small one here holds the document of `STORY`."""

import json
from pathlib import Path

import pytest
from helpers import annotated, chains, conllu, pro_drop, shared
from hypothesis import given, strategies as st

import plugcoref
from plugcoref import PlugcorefError, PlugcorefWarning

SENTENCES = [["Mira", "'s", "kite", "rose", "."], ["She", "lost", "it", "."]]
WORDS = [word for sentence in SENTENCES for word in sentence]
CLUSTERS = [[[0, 0], [5, 5]], [[0, 2], [7, 7]]]
STORY = annotated(map(" ".join, SENTENCES), CLUSTERS, "kite")
PLAIN = {"doc_key": "kite", "sentences": SENTENCES, "clusters": CLUSTERS}
CELLS = ["(1|(0)", "-", "1)", "-", "-", "(0)", "-", "(1)", "-"]


def columns(cells=CELLS, before="", after=""):
    rows = [f"kite\t{at}\t{w}\t{c}\n" for at, (w, c) in enumerate(zip(WORDS, cells, strict=True))]
    rows.insert(5, "\n")
    return f"{before}#begin document (kite);\n{''.join(rows)}#end document\n{after}"


def in_misc(*misc):
    ids = [*range(1, 6), *range(1, 5)]
    rows = (f"{n} {w} {int(n > 1)} dep _ {m}" for n, w, m in zip(ids, WORDS, misc, strict=True))
    return conllu("# newdoc id = kite", *rows)


def webanno(header, *cells):
    ids = [*(f"1-{n}" for n in range(1, 6)), *(f"2-{n}" for n in range(1, 5))]
    places = "0-4 4-6 7-11 12-16 16-17 18-21 22-26 27-29 29-30".split()
    rows = ("\t".join([*r[:3], *r[3].split()]) for r in zip(ids, places, WORDS, cells, strict=True))
    return "\n".join(["#FORMAT=WebAnno TSV 3.3", *header, "", "", "#Text=Mira's kite", *rows, ""])


TEXT = "Mira's kite rose.\nShe lost it.\n"
BRAT = (
    "T1\tPerson 0 4\tMira\nT2\tThing 0 11\tMira's kite\nT3\tPerson 18 21\tShe\n"
    "T4\tThing 27 29\tit\nR1\tCoreference Arg1:T3 Arg2:T1\t\n*\tEquiv T2 T4\n"
)
PIECES = [
    ["[CLS]", "Mi", "##ra", "'", "s", "kite", "rose", ".", "[SEP]"],
    ["[CLS]", "She", "lost", "it", ".", "[SEP]"],
]
CRAC = {"doc_id": "kite", "tokens": WORDS, "clusters_token_offsets": CLUSTERS}
CLEAN = {
    "preco.jsonl": json.dumps(
        {
            "id": "kite",
            "sentences": SENTENCES,
            "mention_clusters": [[[0, 0, 1], [1, 0, 1]], [[0, 0, 3], [1, 2, 3]]],
        }
    ),
    "pieces.jsonl": json.dumps(
        {
            "doc_key": "kite_0",
            "sentences": PIECES,
            "clusters": [[[1, 2], [10, 10]], [[1, 5], [12, 12]]],
            "subtoken_map": [0, 0, 0, 1, 1, 2, 3, 4, 4, 5, 5, 6, 7, 8, 8],
            "sentence_map": [0] * 8 + [1] * 7,
        }
    ),
    "header.jsonl": json.dumps(PLAIN | {"doc_key": "(kite); part 000"}),
    "array.json": json.dumps([PLAIN]),
    "pretty-array.json": json.dumps([PLAIN], indent=2),
    "pretty.json": json.dumps(PLAIN, indent=2),
    "crac.json": json.dumps([CRAC], indent=1),
    "stanza.conllu": in_misc(
        "coref_chains=unit-repr-id0,start-id1",
        "coref_chains=middle-id1|SpaceAfter=No",
        *("coref_chains=end-id1", "_", "_", "coref_chains=unit-id0", "_"),
        *("coref_chains=unit-id1", "_"),
    ),
    "early-corefud.conllu": in_misc(
        "ClusterId[1]=c1|MentionSpan[1]=1|ClusterId[2]=c2|MentionSpan[2]=1-2,3",
        *("_", "_", "_", "_", "ClusterId=c1|MentionSpan=1", "_", "ClusterId=c2|MentionSpan=3", "_"),
    ),
    "early-gum.conllu": in_misc(
        *("Entity=(thing-2(thing-1)", "_", "Entity=thing-2)", "_", "_"),
        *("Entity=(thing-1)", "_", "Entity=(thing-2)", "_"),
    ),
    "ecb.conll": "#begin document dev_entities\n"
    + "".join(
        f"3\t3_0\tkite.xml\t{int(at > 4)}\t{at + 1}\t{word}\tTrue\t{cell}\n"
        for at, (word, cell) in enumerate(zip(WORDS, CELLS, strict=True))
    )
    + "#end document\n",
    "kite.ann": BRAT,
    "chains/kite.tsv": webanno(
        ["#T_SP=x.POS|PosValue", "#T_CH=x.CoreferenceLink|referenceRelation|referenceType"],
        *("NNP *->1-1|*->2-1 *[1]|*[2]", "POS *->2-1 *[2]", "NN *->2-1 *[2]", "VBD _ _", ". _ _"),
        *("PRP *->1-2 *[1]", "VBD _ _", "PRP *->2-2 *[2]", ". _ _"),
    ),
    "relations/kite.tsv": webanno(
        ["#T_SP=my.Referent|entity", "#T_RL=my.Coref|type|BT_my.Referent"],
        *("person[1]|object[2] ana|ana 2-1[0_1]|2-3[0_2]", "object[2] _ _", "object[2] _ _"),
        *("_ _ _", "_ _ _", "person _ _", "_ _ _", "object _ _", "_ _ _"),
    ),
}
LITTERED = {
    "2 coreference cells' text": columns(["(1|(0)", "1", "1)", "-", "-", "_|(0)", "-", "(1)", "_"]),
    "1 coreference cells' text": columns([*CELLS[:3], "(0+1)", *CELLS[4:]]),
    "2 lines outside any document .first on line 1": columns(before="null\n", after="null\n"),
    "1 lines outside any document": columns(after="#end document\n"),
}


@pytest.fixture
def put(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("kite.txt").write_text(TEXT)

    def put(name, text):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
        return name

    return put


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CLEAN)
def test_each_reads_and_pairs_as_the_plain_document(name, put):
    [found] = plugcoref.read(put(name, CLEAN[name]))
    assert list(found.document.words) == WORDS
    assert found.document.sentence_starts == (0, 5)
    assert chains(found) == chains(STORY)
    assert plugcoref.score([STORY], name).conll == 100
    assert not any("oref" in cell or "Cluster" in cell for cell in found.document.misc or ())


@pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
@pytest.mark.parametrize("format", ["conll", "conllu", "jsonl", "json", "crac-json"])
@pytest.mark.parametrize("name", CLEAN)
def test_each_converts_and_still_pairs_with_its_source(name, format, put):
    plugcoref.write("out", plugcoref.read(put(name, CLEAN[name])), format=format)
    assert plugcoref.score(name, "out", match="exact").conll == 100


@pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
@pytest.mark.parametrize("name", CLEAN)
@given(data=st.data())
def test_mutated_files_raise_only_our_error(name, put, data):
    text = CLEAN[name]
    for _ in range(data.draw(st.integers(1, 2))):
        at = data.draw(st.integers(0, len(text) - 1))
        added = data.draw(st.text('[]|,-_\t\n 019"', max_size=2))
        text = text[:at] + added + text[at + data.draw(st.integers(0, 4)) :]
    try:
        documents = list(plugcoref.read(put(name, text)))
        plugcoref.write("out.conllu", documents)
    except PlugcorefError as error:
        assert error.path
    else:
        assert len(list(plugcoref.read("out.conllu"))) == len(documents)


@pytest.mark.parametrize("warning", LITTERED)
def test_what_the_reference_scorer_passes_over_is_counted(warning, put):
    with pytest.warns(PlugcorefWarning, match=f"a.conll: passed over {warning}"):
        [found] = plugcoref.read(put("a.conll", LITTERED[warning]))
    assert (list(found.document.words), chains(found)) == (WORDS, chains(STORY))


@pytest.mark.parametrize(
    "name",
    "preco.jsonl stanza.conllu corefud-0.2.conllu subwords.jsonl topic-columns.conll bare-id.conll "
    "conll-style-key.jsonl stray-underscore.conll line-between-documents.conll "
    "gold-and-predicted.jsonl".split(),
)
@pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
def test_the_shared_cases_read_as_the_clean_one(name):
    [clean], [found, *_] = (plugcoref.read(shared(f"cases/{n}")) for n in ("clean.conll", name))
    assert (found.document.words, chains(found)) == (clean.document.words, chains(clean))


@pytest.mark.parametrize(
    ("name", "text", "field"),
    [
        ("a.jsonl", json.dumps({"sentences": SENTENCES, "groups": CLUSTERS}), "groups"),
        ("a.conllu", in_misc("Chain=4", "SpaceAfter=No", *"_" * 7), "Chain"),
        ("a.tsv", webanno(["#T_SP=my.Referent|id"], "1", *"_" * 8), "my.Referent"),
    ],
    ids=["json", "conllu", "webanno"],
)
def test_a_file_with_no_mentions_names_what_was_not_used(name, text, field, put, cli):
    key = put("key.jsonl", json.dumps(PLAIN | {"doc_key": None}))
    cli("score", key, put(name, text))
    assert f"were not used: '{field}'\n" in cli.stderr
    assert f"the response {name} has no mentions at all" in cli.stderr
    cli("score", name, key)
    assert f"the key {name} has no mentions at all" in cli.stderr
    message = cli("train", "-in", f"a={key}", f"b={name}", "-mentions", "gold", status=2)
    assert f"error: {name}: the training documents have no mentions" in message
    cli("predict", "-approach", "lemma", "-mentions", "gold", "-in", name, "-out", "b.jsonl")
    assert field in cli.stderr


def test_predictions_under_another_name_do_not_leave_gold_to_be_scored_unsaid(put):
    response = put("a.jsonl", json.dumps(PLAIN | {"system": [CLUSTERS[0]]}))
    with pytest.warns(PlugcorefWarning, match="1 'system' fields, which look like clusters"):
        plugcoref.score([STORY], response)


def test_stanzas_chains_are_the_response_in_a_file_that_has_gold_too(put):
    both = in_misc(
        *("Entity=(e1--1)|coref_chains=unit-id0", "_", "_", "_", "_", "Entity=(e1--1)", "_"),
        *("coref_chains=unit-id0", "_"),
    )
    assert plugcoref.score(put("a.conllu", both), "a.conllu")["muc"].f1 == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# global.columns = ID FORM MISC IDENTITY\n# sent_id = 1\n1\tA\t_\t_\n", "CoNLL-UA"),
        ("# global.columns = ID FORM\n# sent_id = 1\n1\tA\n", "CoNLL-U Plus"),
        ('<DOC DOCNO="a">\n<COREF ID="1">Mira</COREF> left', "OntoNotes"),
        ("Mira|[e1] left and she|[e1] ran", "-skeleton"),
        ("Mira left, and then she ran.", "looks like raw text.*ends in .txt"),
        ('{"words": ["a"]}', "this one has 'words'"),
        ('[\n{"sentences": []},\n{"sentences": 3}]', 'line 3: "sentences" must be'),
        ('[\n{"sentences": []},\n{"sentences": [', "line 3: not JSON"),
        (BRAT.replace("18 21", "17 20"), "line 3: kite.txt does not have 'She'"),
        (BRAT.replace("Arg1:T3", "Arg1:T9"), "line 5: the relation's ends"),
        (columns() + columns().partition("\n")[2], "line 13: .* has no '#begin document'"),
    ],
    ids=lambda value: value[:12],
)
def test_refusals_say_what_the_file_is(text, cause, put):
    with pytest.raises(PlugcorefError, match=cause):
        list(plugcoref.read(put("kite.data", text)))


def test_a_brat_folder_is_its_annotated_texts(put):
    put("in/a.ann", BRAT + "R2\tOwns Arg1:T1 Arg2:T2\nT5\tPart 8 10;12 16\tit rose\n")
    put("in/b.ann", "")
    for name in "ab":
        Path(f"in/{name}.txt").write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    with pytest.warns(PlugcorefWarning, match="1 'Owns' relations.*1 mention boundaries") as said:
        first, second = plugcoref.read("in")
    assert len(said) == 1
    assert chains(first) == chains(STORY) | {frozenset({(2, 3)})}
    assert first.char_clusters[0] == [(0, 11), (27, 29)]
    assert (second.document.words, second.annotation.entities) == (first.document.words, ())


def test_bridging_in_webanno_joins_nothing(put):
    text = CLEAN["relations/kite.tsv"].replace("ana|ana", "ana|bridge:other")
    with pytest.warns(PlugcorefWarning, match="1 'bridge:other' relations"):
        [found] = plugcoref.read(put("a.tsv", text))
    assert sorted(len(entity.mentions) for entity in found.annotation.entities) == [1, 1, 2]


def test_ecb_columns_are_documents_whose_entities_span_them(put, cli):
    head, *rows, end = CLEAN["ecb.conll"].splitlines(keepends=True)
    text = "".join([head, *rows, *(row.replace("kite.xml", "b.xml") for row in rows), end])
    documents = list(plugcoref.read(put("key.conll", text)))
    assert [(d.id, d.metadata["subtopic"]) for d, _ in documents] == [("kite", "3_0"), ("b", "3_0")]
    assert plugcoref.write("copy.conll", documents) == {}
    assert Path("copy.conll").read_text() == text
    plugcoref.write("apart.conll", [STORY._replace(document=d) for d, _ in documents])
    assert plugcoref.score("key.conll", "apart.conll")["muc"].recall == pytest.approx(400 / 6)


def test_zeros_survive_the_crac_json(put, cli):
    cli("convert", put("key.conllu", pro_drop(2)), "a.json", "-to", "crac-json")
    [record, _] = json.loads(Path("a.json").read_text())
    assert record["tokens"] == "Ana vino Luego fue ## a el mar".split()
    assert record["clusters_token_offsets"] == [[[0, 0], [4, 4]]]
    for pair in (("key.conllu", "a.json"), ("a.json", "key.conllu"), ("a.json", "a.json")):
        assert plugcoref.score(*pair)["zero"].f1 == 100
    cli("convert", "a.json", "back.conllu", "-skeleton", "key.conllu")
    assert plugcoref.score("key.conllu", "back.conllu").conll == 100
    cli("convert", "a.json", "b.json")
    assert Path("b.json").read_text() == Path("a.json").read_text()


def test_lines_of_raw_text_are_predicted_and_keep_their_fields(put, cli, bundled_fast):
    put("in.jsonl", json.dumps({"id": 7, "url": "u", "text": "Mira left. She ran."}))
    words = "predict", "-model", "english-fast", "-in", "in.jsonl", "-out"
    cli(*words, "out.jsonl")
    assert "warning" not in cli.stderr
    record = json.loads(Path("out.jsonl").read_text())
    assert (record["id"], record["url"]) == (7, "u")
    assert record["char_clusters"] == [[[0, 4], [11, 14]]]
    cli(*words, "out.txt")
    assert Path("out.txt").read_text() == "Mira left. Mira ran."
    assert "it is raw text" in cli("convert", "in.jsonl", "a.conll", status=2)
