"""Plugins and command lines as they are written for cort."""

import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import DEV, from_tree, plugin_file, predictions

import plugcoref
from plugcoref import Mention, MentionGraph

DOCUMENT = from_tree(
    "(TOP (S (NP (NP (DT the) (NN mayor)) (, ,) (NP (NNP Ada) (NNP Quill))) "
    "(VP (VBD sold) (NP (PRP$ her) (NN boat)) (PP (IN to) (NP (PRP them)))) (. .)))",
    names=["O", "O", "O", "B-PERSON", "I-PERSON", *"OOOOOO"],
)
SPANS = [(0, 4), (3, 4), (6, 7), (6, 6), (9, 9)]
CORT_FEATURES = """fine_type gender number sem_class gr_func governor deprel head head_ner length
first last preceding_token next_token ancestry exact_match head_match tokens_contained
head_contained sentence_distance token_distance alias same_speaker embedding modifier
relative_overlap""".split()
FEATURES = """from cort.core import spans


def head(mention):
    return "head", " ".join(mention.attributes["head"])


def size(mention):
    return "size", len(mention.attributes["tokens"])


def inside(anaphor, antecedent):
    return "inside", spans.Span(antecedent.span.begin, antecedent.span.end).embeds(anaphor.span)


def gap(anaphor, antecedent):
    return "gap", anaphor.span.begin - antecedent.span.end
"""


@pytest.fixture
def mentions():
    return MentionGraph.of(DOCUMENT, [Mention.span(*span) for span in SPANS]).system_mentions[1:]


def test_the_attributes_have_corts_values(mentions):
    def values(name):
        return [mention.attributes[name] for mention in mentions]

    assert values("head") == [["Ada", "Quill"], ["Ada", "Quill"], ["boat"], ["her"], ["them"]]
    assert values("head_span") == [(3, 4), (3, 4), (7, 7), (6, 6), (9, 9)]
    assert values("head_index") == [4, 1, 1, 0, 0]
    assert values("fine_type")[1:] == [None, "DEF", "POSS_ADJ", "PERS_ACC"]
    assert values("is_apposition") == [True, False, False, False, False]
    assert values("ner")[1:3] == [["PERSON", "PERSON"], ["NONE", "NONE"]]
    assert values("gender")[2:] == ["NEUTRAL", "FEMALE", "PLURAL"]
    assert (values("governor")[2], values("ancestry")[2]) == ("sold", "-L-VBD-L-NONE")
    boat = mentions[2]
    assert (boat.span.begin, boat.span.end, boat.span.embeds(mentions[3].span)) == (6, 7, True)
    assert [boat.get_context(n) for n in (-1, 2, -7, 4, 0)] == [
        ["sold"],
        ["to", "them"],
        *[None] * 3,
    ]
    assert boat.document.tokens[5] == "sold" and boat.document.sentence_spans == [(0, 10)]


def test_parse_trees_are_nltks(mentions):
    nltk = pytest.importorskip("nltk")
    trees = [mention.attributes["parse_tree"] for mention in mentions]
    assert trees[2] == nltk.ParentedTree.fromstring("(NP (PRP$ her) (NN boat))")
    assert [tree.parent().label() for tree in trees] == ["S", "NP", "VP", "VP", "PP"]
    assert trees[0].root().label() == "TOP"


def test_corts_own_features_are_all_known(tmp_path):
    paths = [f"cort.coreference.features.{name}" for name in CORT_FEATURES]
    (tmp_path / "features.txt").write_text("\n".join(paths))
    model = plugcoref.train(features=tmp_path / "features.txt", n_iter=1)
    assert len(paths) == 26 and len(model.config["pipeline"]["features"]["templates"]) > 100


def test_a_file_may_name_functions_of_one_mention_or_two(cli, dev_set, monkeypatch):
    monkeypatch.delitem(sys.modules, "for_cort", raising=False)
    Path("for_cort.py").write_text(FEATURES)
    lines = [f"for_cort.{name}" for name in ("head", "size", "inside", "gap")]
    Path("features.txt").write_text("\n".join([*lines, "cort.coreference.features.head_match"]))
    cli("train", "-features", "features.txt")
    model = plugcoref.load("model.npz", features="features.txt")
    assert set(model.config["pipeline"]["features"]["knots"]) == {
        "mention(for_cort_size)",
        "arc(for_cort_gap)",
    }
    names = " ".join(name for name, _ in plugcoref.inspect(model, top=200).features)
    assert "for_cort_head=she" in names.lower() and "for_cort_gap=" in names
    words = "predict", "-model", "model.npz", "-in", DEV, "-out", "out.conllu"
    assert "pass -features again" in cli(*words, status=2)
    cli(*words, "-features", "features.txt")
    assert (
        not cli.stderr and plugcoref.score(predictions(model, dev_set), "out.conllu").conll == 100
    )
    cli("train", "-features", "features.txt", "-without", "for_cort.gap")
    assert "for_cort_gap" not in str(
        plugcoref.inspect("model.npz").config["pipeline"]["features"]["templates"]
    )
    Path("features.txt").write_text("for_cort.head\nfor_cort.tail")
    assert "features.txt, line 2" in cli("train", "-features", "features.txt", status=2)
    assert "cort" not in sys.modules


def test_an_approach_that_imports_cort_runs_as_written_and_reads_its_values(cli):
    Path("theirs.py").write_text(
        """from cort.coreference import perceptrons

def extract_substructures(doc):
    mentions = doc.system_mentions
    assert all(isinstance(m.attributes["head"], list) for m in mentions[1:])
    return [[(m, a) for a in mentions[:i]] for i, m in enumerate(mentions)]

class Best(perceptrons.Perceptron):
    def argmax(self, arcs, information):
        assert arcs[0][0].attributes["fine_type"] in (None, *"DEF INDEF PERS_NOM PERS_ACC REFL POSS POSS_ADJ".split())
        best, top, right, its, agrees = self.find_best_arcs(arcs, information)
        return [best], [], [top], [right], [], [its], agrees
"""  # noqa: E501
    )
    cli("train", "-extractor", "theirs.extract_substructures", "-perceptron", "theirs.Best")
    cli("train", "-approach", "theirs.py", "-dev", DEV)
    assert plugcoref.load("model.npz", approach="theirs.py").history[-1].dev > 60
    assert "No module named 'cort.analysis'" in cli(
        "train", "-approach", plugin_file("import cort.analysis"), status=2
    )


def test_the_flags_of_cort_predict_raw(cli, bundled_fast):
    Path("a.txt").write_text("Ann lost her hat & <b>. She found it.")
    Path("b").write_text("Tom said that he was late.")
    words = "predict", "-in", "a.txt", "b", "-model", "english-fast"
    cli(*words, "-corenlp", "/opt/corenlp", "-clusterer", "cort.coreference.clusterer.all_ante")
    assert "corenlp has no effect" in cli.stderr
    text = ElementTree.fromstring(f"<text>{Path('a.txt.out').read_text()}</text>")
    tags = {"".join(tag.itertext()): tag.attrib for tag in text.iter("mention")}
    assert tags["her"]["antecedent"] == tags["Ann"]["id"] and tags["her"]["span_start"] == "2"
    assert tags["She"]["entity"] == tags["Ann"]["entity"]
    cli(*words, "-suffix", "coref")
    assert ">he</mention> was late" in Path("b.coref").read_text()
    assert "-out" in cli(*words, status=2)
