import json

import numpy as np
import pytest
from helpers import ENCODER, shared, write_collection

import plugcoref
from plugcoref.graph import blocking

pytestmark = pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
XML = """<Document doc_name="x">
<token t_id="1" sentence="0">http</token>
<token t_id="2" sentence="1">checked</token><token t_id="3" sentence="1"></token>
<token t_id="4" sentence="1">into</token><token t_id="5" sentence="1">New York</token>
<Markables>
<ACTION_OCCURRENCE m_id="1"><token_anchor t_id="2"/><token_anchor t_id="4"/></ACTION_OCCURRENCE>
<LOC_GEO m_id="2"><token_anchor t_id="5"/></LOC_GEO>
<LOC_GEO m_id="3"><token_anchor t_id="1"/></LOC_GEO>
<ACTION_OCCURRENCE m_id="9" TAG_DESCRIPTOR="t"/>
</Markables><Relations>
<CROSS_DOC_COREF r_id="1" note="ACT7"><source m_id="1"/><target m_id="9"/></CROSS_DOC_COREF>
</Relations></Document>"""


def entities(path):
    found = {}
    for document, annotation in plugcoref.read(path):
        for entity in annotation.entities:
            found.setdefault(entity.id, set()).update(
                (document.id, m.nodes) for m in entity.mentions
            )
    return found


@pytest.mark.parametrize(
    ("kind", "counts"), [("events", [3808, 1245, 1780]), ("entities", [4758, 1476, 2055])]
)
def test_ecbplus_has_the_published_numbers_of_mentions(cli, kind, counts):
    for split, count in zip(("train", "dev", "test"), counts, strict=True):
        cli("convert", shared("corpora/ecbplus"), "a.jsonl", "-split", split, "-kind", kind)
        assert sum(len(annotation.mentions) for _, annotation in plugcoref.read("a.jsonl")) == count


def test_ecbplus_as_a_folder_with_its_quirks(tmp_path):
    (tmp_path / "36").mkdir()
    (tmp_path / "36" / "36_1ecbplus.xml").write_text(XML)
    (tmp_path / "ECBplus_coreference_sentences.csv").write_text(
        "Topic,File,Sentence\r\n36,1ecbplus ,1 \r\n"
    )
    [(document, annotation)] = plugcoref.read_ecbplus(tmp_path, split="test")
    assert document.words == ("checked", "_", "into", "New York")
    assert document.metadata == {"topic": "36", "subtopic": "36_ecbplus"}
    assert [(e.id, e.type, e.mentions[0].nodes) for e in annotation.entities] == [
        ("ACT7", "ACTION_OCCURRENCE", (0, 2)),
        ("36_1ecbplus:m2", "LOC_GEO", (3,)),
    ]
    (tmp_path / "36" / "36_1ecbplus.xml").write_text(XML.replace("</Markables>", ""))
    with pytest.raises(plugcoref.PlugcorefError, match=r"1ecbplus\.xml, line 12: broken XML"):
        list(plugcoref.read_ecbplus(tmp_path))


NEURAL = (
    "-backend",
    "neural",
    "-encoder",
    ENCODER,
    "-n_iter",
    30,
    "-learning_rate",
    0.01,
    "-width",
    32,
)


@pytest.mark.parametrize(
    "flags",
    [
        ("-approach", "agglomerative", "-scope", "topic", "-mentions", "gold"),
        ("-approach", "ranking", "-scope", "corpus", "-mentions", "gold"),
        ("-approach", "agglomerative", "-scope", "topic", *NEURAL),
    ],
    ids=["agglomerative", "ranking", "neural"],
)
def test_entities_span_documents_whatever_their_order(cli, flags):
    if "neural" in flags:
        pytest.importorskip("torch")
    write_collection("key.jsonl")
    write_collection("shuffled.jsonl", seed=1)
    cli("train", "-in", "key.jsonl", "-dev", "key.jsonl", *flags)
    assert bool(plugcoref.load("model.npz").config["pipeline"]["decisions"]["threshold"]) == (
        "agglomerative" in flags
    )
    for name in ("key", "shuffled"):
        cli("predict", "-model", "model.npz", "-in", f"{name}.jsonl", "-out", f"{name}-out.jsonl")
    assert entities("key-out.jsonl") == entities("shuffled-out.jsonl")
    assert plugcoref.score("key.jsonl", "shuffled-out.jsonl").conll > 75
    ladder = json.loads(cli("ladder", "-model", "model.npz", "-in", "key.jsonl", "-json"))
    given = [step["protocol"]["gold_inputs"] for step in ladder["steps"]]
    assert given == [["mentions", "subtopics"]] * 2 + [["mentions"]] + [[]] * ("neural" in flags)


def test_gold_subtopics_are_used_only_when_asked_for_and_then_admitted(cli):
    write_collection("key.jsonl")
    words = (
        "predict",
        "-approach",
        "lemma",
        "-scope",
        "topic",
        "-mentions",
        "gold",
        "-in",
        "key.jsonl",
    )
    cli(*words, "-out", "a.jsonl")
    assert len(entities("a.jsonl")) == 6
    assert "subtopics" not in cli("score", "key.jsonl", "a.jsonl")
    cli(*words, "-out", "a.jsonl", "-subtopics", "gold")
    assert len(entities("a.jsonl")) == 12
    assert "GOLD mentions and subtopics" in cli("score", "key.jsonl", "a.jsonl")


def test_documents_can_be_clustered_into_stories():
    pytest.importorskip("sklearn")
    texts = [
        "Lima quake Peru coast hit",
        "Acme buys Zenith shares hit",
        "Peru coast quake Lima hit",
    ]
    documents = [
        plugcoref.Document.from_sentences([f"{t} {at}a {at}b {at}c".split()], t)
        for at, t in enumerate(texts)
    ]
    model = plugcoref.train("lemma", scope="corpus", subtopics="predicted")
    a, b, c = (
        r.annotation.entities[0].id for r in model.predict_all(documents, mentions=[[(4, 4)]] * 3)
    )
    assert a == c != b


def test_blocking_finds_near_neighbours_without_all_pairs():
    source = np.random.RandomState(0)
    centres = source.normal(size=(600, 32))
    vectors = (np.repeat(centres, 5, axis=0) + 0.1 * source.normal(size=(3000, 32))).astype(
        np.float32
    )
    pairs = {
        pair
        for own in blocking._neighbours(vectors, np.arange(3000), 12)
        for pair in zip(*own, strict=True)
    }
    assert len(pairs) < 20 * 3000
    assert sum((a - 1) // 5 == (b - 1) // 5 for a, b in pairs) > 0.95 * 600 * 10


def test_going_on_from_a_model_of_single_documents_says_what_it_lacks(model_path, tmp_path):
    write_collection(key := tmp_path / "key.jsonl")
    with pytest.warns(plugcoref.PlugcorefWarning, match="none of those that compare documents"):
        plugcoref.train(documents=key, init=model_path, scope="topic", mentions="gold", n_iter=1)
