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
HALF_OPEN = [[[first, last + 1] for first, last in cluster] for cluster in CLUSTERS]
CHARACTERS = [[[0, 4], [18, 21]], [[0, 11], [27, 29]]]
REGIONS = [
    {"id": f"{n}{at}", "type": "labels", "value": {"start": a, "end": b, "text": TEXT[a:b]}}
    for n, own in enumerate(CHARACTERS)
    for at, (a, b) in enumerate(own)
]
RELATIONS = [{"type": "relation", "from_id": f"{n}1", "to_id": f"{n}0"} for n in range(2)]
TASK = {"data": {"text": TEXT}, "annotations": [{"result": REGIONS + RELATIONS}]}
TOKENS = (
    "paragraph_ID\tsentence_ID\ttoken_ID_within_document\tword\tbyte_onset\tbyte_offset\n"
    + "".join(
        f"0\t{int(at > 4)}\t{at}\t{word}\t{start}\t{start + len(word)}\n"
        for at, (word, start) in enumerate(
            zip(WORDS, (0, 4, 7, 12, 16, 18, 22, 27, 29), strict=True)
        )
    )
)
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
    "wl-coref.jsonl": json.dumps(
        {"document_id": "kite", "cased_words": WORDS, "sent_id": [0] * 5 + [1] * 4}
        | {"span_clusters": HALF_OPEN, "word_clusters": [[0, 5], [2, 7]]}
    ),
    "corenlp.json": json.dumps(
        {
            "docId": "kite.txt",
            "sentences": [{"tokens": [{"word": word} for word in own]} for own in SENTENCES],
            "corefs": {
                str(number): [
                    dict(zip(("sentNum", "startIndex", "endIndex"), m, strict=True)) for m in own
                ]
                for number, own in enumerate([[(1, 1, 2), (2, 1, 2)], [(1, 1, 4), (2, 3, 4)]])
            },
        },
        indent=1,
    ),
    "fastcoref.jsonl": json.dumps({"text": TEXT, "clusters": CHARACTERS}),
    "kite.entities": "COREF\tstart_token\tend_token\tprop\tcat\ttext\n"
    + "".join(f"{n}\t{a}\t{b}\tNOM\tPER\tx\n" for n, own in enumerate(CLUSTERS) for a, b in own),
    "tasks.json": json.dumps([TASK], indent=1),
    "titles.conll": columns(
        """(thing-2-Kite_%28toy%29(person-1-O'Hara,_Mira) _ thing-2-Kite_%28toy%29) _ _
        (person-1-O'Hara,_Mira) _ (thing-2) _""".split()
    ),
    "not-last.conll": columns([f"{cell}\tCL0\t1001" for cell in CELLS]),
    "labels/kite.ann": "".join(
        f"T{n}{a}{k}\t{label} {a} {b}\t{TEXT[a:b]}\n"
        for n, own in enumerate(CHARACTERS)
        for a, b in own
        for k, label in enumerate(["PER", f"Mira-{n}"])
    ),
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
    Path("labels").mkdir()
    for name, text in {"kite.txt": TEXT, "labels/kite.txt": TEXT, "kite.tokens": TOKENS}.items():
        Path(name).write_text(text)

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
        ('{M1:type="person" Mira} left.\n\n#COLOR:M1=red', "SACR"),
        ('{M1:type="person" Mira} left.\nThen {M1 she} ran.', "SACR"),
        (TOKENS, "give its .entities file"),
        (json.dumps({"text": "Mira", "clusters": [[[0, 9]]]}), "does not have 'any word' at"),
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


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_each_reads_as_people_save_it(name, encoding, put):
    text = "\n" + CLEAN[name].replace("\n", "\n\n") + "\n\n"
    Path(put(name, "")).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    [found] = plugcoref.read(name)
    assert (list(found.document.words), chains(found)) == (WORDS, chains(STORY))


@pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
@pytest.mark.parametrize(
    ("name", "entities"),
    {
        "craft-key.conll": [["Left kidneys", "The left one", "It"]],
        "percent-in-id.conll": [["Mercury", "It"]],
        "apostrophe-in-id.conll": [["Land 's End", "it"]],
        "coreference-not-last.conll": [["Zoe", "her"]],
        "chains-in-labels.ann": [["Vera", "She"]],
        "span-over-lines.ann": [[". La voisine", "Elle"]],
        "other-relation.ann": [["Ann"], ["Bo"]],
        "utf16-offsets.ann": [["Ann", "She"]],
        "with-dependencies.tsv": [["Ann", "her"]],
        "backslashes.tsv": [["😊"]],
        "fastcoref.jsonl": [["Lena", "her"]],
        "wl-coref.jsonl": [["Gus", "He"]],
        "corenlp.json": [["Ivy", "her"]],
    }.items(),
)
def test_the_shared_files_of_the_field_read_rightly(name, entities):
    [(document, key)] = plugcoref.read(shared(f"cases/files/{name}"))
    assert [[document.text_of(m.nodes) for m in e.mentions] for e in key.entities] == entities


def test_a_gapped_mention_is_scored_as_crafts_scorer_does():
    scores = plugcoref.score(*(shared(f"cases/files/craft-{s}.conll") for s in ("key", "response")))
    assert scores["bcub"].f1 == pytest.approx(61.53, abs=0.01)


def test_a_prediction_replaces_a_column_that_is_not_the_last(put):
    [(document, _)] = plugcoref.read(put("a.conll", CLEAN["not-last.conll"]))
    other = plugcoref.Annotation.from_clusters([[(0, 0), (7, 7)]])
    plugcoref.write("b.conll", [plugcoref.Annotated(document, other)])
    cells = ["(0)", *"------", "(0)", "-"]
    assert Path("b.conll").read_text().replace("(1)", "(0)") == columns(
        [f"{c}\tCL0\t1001" for c in cells]
    )


@pytest.mark.parametrize(
    ("label", "joins"),
    [
        *((own, True) for own in "Co-référence COREF_pronoun sameAs IDENT anaphoric Appos".split()),
        *(
            (own, False)
            for own in "Resident_of Same_Team Not_Coref Bridging-anaphora Proposal".split()
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
def test_relations_are_chosen_by_whole_names(label, joins, put):
    [found] = plugcoref.read(put("kite.ann", BRAT.replace("Coreference", label)))
    assert (chains(found) == chains(STORY)) == joins


@pytest.mark.parametrize(
    ("name", "text", "warning"),
    [
        (
            "kite.ann",
            "T1\tA 0 4\nT2\tB 18 21\nA1\tChain T1 4\n",
            "no two mentions.*'Chain', 'A', 'B'",
        ),
        ("kite.ann", BRAT + "T9\tMira 0 4\tMira\n", "marked twice, as 'Mira' and 'Person'"),
        ("a.conll", columns([f"x\t({n})" for n in range(9)]), "no two mentions.*'column 4'"),
        ("a.conllu", in_misc(*(f"Entity=(e{n}--1)|Set=1" for n in range(9))), "corefer.*'Set'"),
    ],
    ids=["attribute", "twice", "column", "misc"],
)
def test_a_file_without_chains_says_where_they_may_be(name, text, warning, put):
    with pytest.warns(PlugcorefWarning, match=warning):
        list(plugcoref.read(put(name, text)))


@pytest.mark.parametrize(("before", "shift"), [("😊 ", 3), ("\ufeff", 1), ("\ufeff😊 ", 4)])
def test_brats_offsets_may_count_utf16_units_and_a_bom(before, shift, put):
    put("a.txt", before + TEXT)
    [found] = plugcoref.read(put("a.ann", f"T1\tPerson {shift + 18} {shift + 21}\tShe\n"))
    assert found.document.text_of(found.annotation.mentions[0].nodes) == "She"


def test_webannos_words_are_unescaped_only_if_their_offsets_say_so(put):
    rows = "1-1\t0-6\tC:\\new\t_\t\n1-2\t7-10\ta\\_b\t_\t\n"
    with pytest.warns(PlugcorefWarning, match="no mentions"):
        [found] = plugcoref.read(put("a.tsv", f"#FORMAT=WebAnno TSV 3.3\n#T_SP=x.A|b\n\n{rows}"))
    assert found.document.words == ("C:\\new", "a_b")


def test_a_rivals_own_words_are_scored_by_their_characters(put):
    key = annotated(["Mira's kite rose .", "She lost it."], [[(0, 1), (6, 6)]], "kite")
    rival = {"text": TEXT, "clusters": [[[0, 11], [27, 30]]]}
    with pytest.warns(PlugcorefWarning, match="put on the key's words by its characters"):
        assert plugcoref.score([key], put("a.jsonl", json.dumps(rival))).conll == 100
    with pytest.raises(PlugcorefError, match="where the key has"):
        plugcoref.score([key], put("a.jsonl", json.dumps(rival).replace("rose", "fell")))


def test_fastcorefs_lines_are_predicted_as_raw_text(put, cli, bundled_fast):
    line = {"text": "Mira left. She ran.", "clusters": [[[5, 9], [15, 18]]]}
    put("in.jsonl", json.dumps(line | {"clusters_strings": [["left", "ran"]]}))
    cli("predict", "-model", "english-fast", "-in", "in.jsonl", "-out", "out.jsonl")
    record = json.loads(Path("out.jsonl").read_text())
    assert record["char_clusters"] == [[[0, 4], [11, 14]]] and "clusters_strings" not in record


def test_label_studios_export_gives_only_what_someone_has_annotated(put):
    earlier, cancelled = {"result": [], "updated_at": "1"}, {"result": [], "was_cancelled": True}
    done = TASK | {
        "annotations": [TASK["annotations"][0] | {"updated_at": "2"}, earlier, cancelled]
    }
    waiting = TASK | {"annotations": [], "predictions": TASK["annotations"]}
    with pytest.warns(PlugcorefWarning, match="1 earlier annotations.*1 tasks that nobody has"):
        first, second = plugcoref.read(put("a.json", json.dumps([done, waiting])))
    assert chains(first) == chains(STORY)
    assert (second.annotation.entities, second.annotation.annotated_sentences) == (
        (),
        (False, False),
    )


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [('"2"', r"got `str` - at `\$.corefs.*sentNum"), ("3", r"\[3, 1, 2\] is not within its")],
)
def test_a_mistake_in_corenlps_numbers_is_told_in_its_own_terms(wrong, cause, put):
    text = CLEAN["corenlp.json"].replace('"sentNum": 2', f'"sentNum": {wrong}', 1)
    with pytest.raises(PlugcorefError, match=cause):
        list(plugcoref.read(put("corenlp.json", text)))
