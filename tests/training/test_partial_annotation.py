"""Text that nobody has annotated is neither learnt from nor scored."""

from dataclasses import replace

import pytest
from helpers import annotated, chains

import plugcoref
from plugcoref import Annotated, PlugcorefWarning
from plugcoref.corpus.coverage import without_sentences
from plugcoref.corpus.joining import join_annotated
from plugcoref.training.partial import annotated_parts

DENSE, BARE = "Ann lost her hat .", "It rained all day long ."


def story(*sentences, marks=()):
    words = " ".join(sentences).split()
    key = [[(at, at) for at, word in enumerate(words) if word in ("Ann", "her")]]
    document, annotation = annotated(sentences, key)
    return Annotated(document, replace(annotation, annotated_sentences=marks))


def sentences_kept(*corpus):
    return [len(gold.document.sentences) for gold in annotated_parts(corpus, "training")]


def test_a_long_bare_stretch_is_left_out_wherever_it_is():
    corpus = (
        story(*[DENSE] * 3, *[BARE] * 20),
        story(DENSE, *[BARE] * 20, DENSE),
        story(*[BARE] * 20),
    )
    with pytest.warns(PlugcorefWarning, match="360 words of 3 training documents are left out"):
        first, second = annotated_parts(corpus, "training")
    assert (first, second) == (story(*[DENSE] * 3), story(DENSE, DENSE))


@pytest.mark.filterwarnings("error")
def test_a_short_stretch_a_marked_one_and_that_of_a_sparse_corpus_are_kept():
    assert sentences_kept(story(DENSE, *[BARE] * 9)) == [10]
    assert sentences_kept(story(DENSE, *[BARE] * 20, marks=(None, *[True] * 20))) == [21]
    assert sentences_kept(story(*[DENSE, *[BARE] * 9] * 9, *[BARE] * 20)) == [110]


def test_marked_sentences_go_with_the_mentions_that_a_model_left_in_them():
    with pytest.warns(PlugcorefWarning, match="1 training sentences are marked as not annotated"):
        [kept] = annotated_parts([story(*[DENSE] * 3, marks=(None, False, None))], "training")
    assert kept == story(DENSE, DENSE)


def test_half_annotated_documents_teach_what_their_halves_do(train_set, dev_set):
    unmarked = [gold._replace(annotation=plugcoref.Annotation()) for gold in train_set]
    longer = [join_annotated([gold, *unmarked[:3]]) for gold in train_set]
    halves = [
        without_sentences(whole, range(len(gold.document.sentences), 999))
        for whole, gold in zip(longer, train_set, strict=True)
    ]
    assert list(map(chains, halves)) == list(map(chains, train_set))
    assert [own.document.heads for own in halves] == [own.document.heads for own in train_set]
    longer = [own._replace(document=replace(own.document, _member_starts=())) for own in longer]
    with pytest.warns(PlugcorefWarning, match="seem not to be annotated"):
        models = [plugcoref.train("ranking", corpus) for corpus in (longer, train_set)]
    texts = [gold.document for gold in dev_set]
    whole, half = (plugcoref.score(dev_set, own.predict_all(texts)).conll for own in models)
    assert whole > half - 3 > 40


def test_the_scorer_follows_the_keys_marks_alone():
    response = story(DENSE, DENSE)
    key = Annotated(response.document, story(DENSE).annotation)
    assert plugcoref.score([key], [response]).conll < 70
    marked = key._replace(annotation=replace(key.annotation, annotated_sentences=(None, False)))
    with pytest.warns(PlugcorefWarning, match="1 sentences are not scored"):
        assert plugcoref.score([marked], [response]).conll == 100
    assert plugcoref.score([response], [marked]).conll < 70


@pytest.mark.filterwarnings("ignore:1 sentences are not scored")
def test_a_link_into_unannotated_text_leaves_no_singleton():
    key = story(DENSE, DENSE, marks=(None, False))
    response = annotated([DENSE] * 2, [[(0, 0), (2, 2)], [(2, 3), (7, 8)]])
    assert plugcoref.score([key], [response]).conll == 100
