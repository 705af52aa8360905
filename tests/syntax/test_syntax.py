"""Phrase structure as dependencies, and the stand-ins for layers that a file lacks."""

import pytest
from helpers import from_tree, shared

import plugcoref
from plugcoref import Document
from plugcoref.syntax import Syntax


def dependencies(tree):
    """Each word as word/relation/governor."""
    syntax = Syntax(from_tree(tree))
    words = [*syntax.document.words, "ROOT"]
    rows = zip(syntax.document.words, syntax.deprels, syntax.heads, strict=True)
    return " ".join(f"{word}/{relation}/{words[head]}" for word, relation, head in rows)


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (
            "(S (NP (DT The) (JJ old) (NN ferry)) (VP (MD will) (VP (VB leave))) (. .))",
            "The/det/ferry old/amod/ferry ferry/nsubj/leave will/aux/leave leave/root/ROOT "
            "./punct/leave",
        ),
        (
            "(S (NP-SBJ (PRP She)) (VP (VBD gave) (NP (PRP him)) (NP (PRP$ her) (NN hat))))",
            "She/nsubj/gave gave/root/ROOT him/iobj/gave her/nmod:poss/hat hat/obj/gave",
        ),
        (
            "(NP (NP (NN man)) (PP (IN from) (NP (NNP New) (NNP York))))",
            "man/root/ROOT from/case/York New/compound/York York/nmod/man",
        ),
        (
            "(NP (NP (NNP Ann) (POS 's)) (NN dog))",
            "Ann/nmod:poss/dog 's/case/Ann dog/root/ROOT",
        ),
        (
            "(NP (NP (NNP Ann)) (, ,) (NP (NNP Bo)) (CC and) (NP (NNP Cy)))",
            "Ann/root/ROOT ,/punct/Ann Bo/conj/Ann and/cc/Ann Cy/conj/Ann",
        ),
        (
            "(NP (JJ red) (CC and) (JJ blue) (NNS cars))",
            "red/amod/cars and/cc/cars blue/amod/cars cars/root/ROOT",
        ),
        (
            "(NP (NP (NNP Ann)) (, ,) (NP (DT a) (NN pilot)))",
            "Ann/root/ROOT ,/punct/Ann a/det/pilot pilot/appos/Ann",
        ),
        (
            "(S (NP (PRP I)) (VP (VBP know) (SBAR (IN that) (S (NP (PRP it)) (VP (VBD fell))))))",
            "I/nsubj/know know/root/ROOT that/mark/fell it/nsubj/fell fell/ccomp/know",
        ),
        (
            "(SINV (VP (VBD said)) (NP (NNP Bo)) (PP (IN at) (NP (NN noon))))",
            "said/root/ROOT Bo/nsubj/said at/case/noon noon/obl/said",
        ),
    ],
    ids="subject objects preposition possessive list modifiers apposition clause inversion".split(),
)
def test_phrases_become_dependencies_between_content_words(tree, expected):
    assert dependencies(tree) == expected


def test_noun_phrases_come_inner_first_with_their_heads():
    document = from_tree("(NP (NP (DT a) (NN cat)) (CC and) (NP (NNS dogs)))")
    assert [phrase[1:] for phrase in Syntax(document).nominal_phrases] == [
        (0, 1, 1, False),
        (3, 3, 3, False),
        (0, 3, 1, True),
    ]


def test_real_trees_mostly_get_the_governors_that_their_annotators_gave():
    """OntoGUM and GUM are the same text. They differ by design on copulas, names and lists."""
    ontogum = plugcoref.read(shared("corpora/ontogum/dev.conll.gz"))
    converted = {document.id.partition("/")[2]: Syntax(document) for document, _ in ontogum}
    same = total = 0
    for document, _ in plugcoref.read(shared("corpora/gum/dev.conllu.gz")):
        syntax = converted[document.id]
        assert [sum(syntax.heads[n] < 0 for n in own) for own in syntax.document.sentences] == [
            1
        ] * len(document.sentences)
        if len(syntax.document) == len(document):
            nouns = [at for at, tag in enumerate(document.upos) if tag in ("NOUN", "PRON")]
            same += sum(syntax.heads[at] == document.heads[at] for at in nouns)
            total += len(nouns)
    assert same > 0.7 * total > 1000


def test_untagged_english_gets_tags_lemmas_and_heads():
    syntax = Syntax(Document.from_sentences(["She saw the 3 ladies of Bath -LRB-".split()]))
    assert syntax.upos[2:7] == ["DET", "NUM", "NOUN", "ADP", "PROPN"]
    assert (syntax.lemmas[4], syntax.lower[7]) == ("lady", "(")
    assert syntax.head_of(range(2, 7)) == 4


def test_the_head_of_a_span_is_its_highest_word():
    syntax = Syntax(
        from_tree("(NP (NP (DT the) (NN top)) (PP (IN of) (NP (NNP Mount) (NNP Doom))))")
    )
    assert [syntax.head_of(range(*span)) for span in ((0, 5), (2, 5), (3, 4))] == [1, 4, 3]
