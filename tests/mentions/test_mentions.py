"""Finding mentions in trees, their attributes, and the version that stored models rely on."""

import json
from dataclasses import replace

import pytest
from behaviour import digest
from helpers import FIXTURES, from_dependencies, from_tree, pro_drop, shared

import plugcoref
from plugcoref import Mention, MentionGraph
from plugcoref.corpus.editing import without_syntax
from plugcoref.lang.installed import language_at
from plugcoref.mentions import ATTRIBUTES, MentionTable, detect_mentions
from plugcoref.mentions.closed_values import CLOSED_VALUES, LOWER_CASE
from plugcoref.syntax import Conventions, Syntax

RELEASED = json.loads((FIXTURES / "at-2396bcd" / "expected.json").read_text())
STORY = from_tree(
    "(S (NP (NNP Mary) (NNP Shelley)) "
    "(VP (VBD told) (NP (PRP$ her) (JJ old) (NNS friends))) (. .))",
    "(S (NP (NNP Shelley)) (VP (VBD said) (`` “) "
    "(S (NP (PRP I)) (VP (VBD saw) (NP (DT this)))) ('' ”)))",
    "(S (NP (NP (DT The) (NN city)) (CC and) (NP (DT a) (NN river))) "
    "(VP (VBD met) (PP (IN near) (NP (PRP it)))))",
    speakers=["Ann"] * 7 + ["Bo"] * 15,
)


def texts(document):
    """Each mention's words, with its head in capitals."""
    return [
        " ".join(document.words[n].upper() if n == m.head else document.words[n] for n in m.nodes)
        for m in detect_mentions(Syntax(document))
    ]


def graph_of(document):
    return MentionGraph.of(document, detect_mentions(Syntax(document)))


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (
            "(NP (NP (DT the) (NN top)) (PP (IN of) (NP (PRP$ her) (NN hat))))",
            ["the TOP of her hat", "her HAT", "HER"],
        ),
        ("(NP (NP (NNS cats)) (CC and) (NP (NNS dogs)))", ["CATS and dogs", "CATS", "DOGS"]),
        ("(S (NP (EX There)) (VP (VBZ is) (NP (RB only) (DT a) (NN cat) (, ,))))", ["a CAT"]),
        ("(NP (DT the) (NNP Ohio) (NN river))", ["the Ohio RIVER", "OHIO"]),
        ("(NP (NP (NNP Ann) (POS 's)) (NN dog))", ["Ann 's DOG", "ANN 's"]),
    ],
    ids="largest conjuncts trimmed name possessor".split(),
)
def test_mentions_from_phrases(tree, expected):
    assert texts(from_tree(tree)) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "he/PRON/2/nsubj sat/VERB/0/root "
            "on/ADP/5/case the/DET/5/det mat/NOUN/2/obl ./PUNCT/2/punct",
            ["HE", "the MAT"],
        ),
        ("she/PRON/4/nsubj is/AUX/4/cop a/DET/4/det pilot/NOUN/0/root", ["SHE", "a PILOT"]),
        (
            "Ann/PROPN/0/root Li/PROPN/1/flat and/CCONJ/4/cc Bo/PROPN/1/conj",
            ["ANN Li and Bo", "ANN Li", "BO"],
        ),
        ("Bo/PROPN/0/root the/DET/3/det cook/NOUN/1/appos", ["BO", "the COOK"]),
        ("Bo/PROPN/0/root el/DET/3/det cocinero/NOUN/1/appos", ["BO el cocinero", "el COCINERO"]),
        ("su/DET/2/det/Poss=Yes casa/NOUN/0/root", ["su CASA", "SU"]),
    ],
    ids="preposition predicate list english-apposition other-apposition possessive".split(),
)
def test_mentions_from_dependencies(sentence, expected):
    assert texts(from_dependencies(sentence)) == expected


def test_an_empty_pronoun_is_a_zero_mention(tmp_path):
    (tmp_path / "a.conllu").write_text(pro_drop(1))
    graph = graph_of(next(plugcoref.read(tmp_path / "a.conllu")).document)
    [zero] = [mention for mention in graph.system_mentions if mention.type == "zero"]
    assert (zero.text, zero.function, zero.governor) == ("∅", "subject", "fue")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mary Shelley", "type=name gender=Fem number=Sing function=subject head=shelley length=2"),
        (
            "Shelley",
            "gender=Fem semantic_class=person speaks=True earlier_heads=1 head_gap=1 turn=1",
        ),
        ("her old friends", "fine_type=possessed number=Plur lemma=friend semantic_class=person"),
        ("her", "type=pronoun fine_type=she key=she function=possessor depth=1 previous=told"),
        ("I", "person=1 quoted=True speaker=Bo addressee=Ann participant=Bo governor=saw"),
        ("this", "type=demonstrative number=Sing function=object quotation=1 place=2"),
        ("The city and a river", "is_list=True fine_type=list number=Plur sentence=2"),
        ("The city", "definiteness=definite semantic_class=place string=city previous=<edge>"),
        ("a river", "definiteness=indefinite deprel=conj quoted=False"),
        ("it", "gender=Neut function=oblique preposition=near next=<edge>"),
    ],
    ids=lambda value: value.split()[0],
)
def test_attributes_of_english(text, expected):
    [mention] = [own for own in graph_of(STORY).system_mentions if own.text == text]
    names = [pair.partition("=")[0] for pair in expected.split()]
    assert " ".join(f"{name}={getattr(mention, name)}" for name in names) == expected


def test_other_languages_take_their_attributes_from_feats():
    document = from_dependencies(
        "Ella/PRON/2/nsubj/Gender=Fem|Number=Sing|Person=3 vio/VERB/0/root "
        "los/DET/4/det/Definite=Def libros/NOUN/2/obj/Gender=Masc|Number=Plur"
    )
    graph = graph_of(document)
    assert graph.column("agreement") == ["3/Sing/Fem/", "3/Plur/Masc/"]
    assert graph.column("fine_type") == ["ella", "definite"]


def test_names_have_aliases():
    document = from_tree(
        "(NP (DT The) (NNP World) (NNP Health) (NNP Organization))", "(NP (NNP WHO))"
    )
    full, short = MentionGraph.of(document, [Mention.span(0, 3), Mention((4,))]).system_mentions[1:]
    assert "who" in full.aliases
    assert short.earlier_alias == "initials"


def test_attributes_of_version_1_are_what_its_models_were_trained_on(train_set, dev_set):
    """To change one, raise ATTRIBUTE_VERSION, and keep the old values for the old version."""
    conventions = Conventions(known=(language_at("en", 1),), attribute_version=1)
    documents = [gold.document for gold in (*train_set, *dev_set)]
    mentions = [detect_mentions(Syntax(document, conventions)) for document in documents]

    def foreign(document):
        return replace(document, words=tuple(word[::-1] for word in document.words))

    tables = [
        MentionTable(Syntax(change(document), conventions), own)
        for document, own in zip(documents, mentions, strict=True)
        for change in (replace, without_syntax, foreign)
    ]
    names = RELEASED["attributes"].keys() - {"mentions"}
    found = {name: digest([table[name] for table in tables]) for name in names}
    assert found | {"mentions": digest(mentions)} == RELEASED["attributes"]


def test_english_of_version_1_has_the_lists_that_its_models_were_trained_on():
    english = language_at("en", 1)
    names = (
        "pronouns determiners genders semantic_classes speech_verbs person_endings abstract_endings"
    )
    assert digest([getattr(english, name) for name in names.split()]) == RELEASED["word lists"]


@pytest.mark.parametrize(
    "name", ["gum/dev.conllu.gz", "ontogum/dev.conll.gz", "no_narc/dev.conllu.gz"]
)
def test_the_values_that_conditions_are_checked_against_are_all_that_occur(name):
    assert {*CLOSED_VALUES, *LOWER_CASE} <= ATTRIBUTES.keys()
    for document, _ in list(plugcoref.read(shared(f"corpora/{name}")))[::3]:
        graph = graph_of(document)
        for attribute, values in CLOSED_VALUES.items():
            found = {part for value in graph.column(attribute) for part in str(value).split(",")}
            assert found - {"", "None"} <= values, attribute
        assert all(value == value.lower() for own in LOWER_CASE for value in graph.column(own))
