"""Markdown, transcripts, lines and other languages in raw text."""

import warnings

import pytest
from hypothesis import given, strategies as st

from plugcoref import PlugcorefWarning
from plugcoref.text.preparing import TextPreparer

pytest.importorskip("spacy")
PREPARER = TextPreparer(None, "en")
PIECES = [
    "Ann",
    "BO:",
    "*",
    "**",
    "_",
    "# ",
    "- ",
    "> ",
    "|",
    "`",
    "[",
    "]",
    " ",
    "\n",
    "\r\n",
    '"',
]


def sentences(text, **keywords):
    document = PREPARER.document(text, **keywords)
    return [document.text_of(nodes) for nodes in document.sentences]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Ann Li\nShe **runs** the _old_ `shop`.", ["Ann Li", "She runs the old shop ."]),
        ("Title\n=====\n\n> ***Ann*** left.", ["Title", "Ann left ."]),
        ("- one cat\n- two dogs\n\n1. Go\n2. Stop", ["one cat", "two dogs", "Go", "Stop"]),
        ('See [Ann](http://a.org/b_(c) "d") and ![Bo](b.png).', ["See Ann and Bo ."]),
        ("| Ann | a cook |\n|---|:-:|\n| Bo | a vet |", ["Ann", "a cook", "Bo", "a vet"]),
        ("```python\nx\n```\n<b>Ann</b>'s ~~old~~ hat", ["x", "Ann 's old hat"]),
        ("**Ann _Li_ Wu** left", ["Ann Li Wu left"]),
        ("Use 2 * 3 * 4 and my_own_name.", ["Use 2 * 3 * 4 and my_own_name ."]),
        ("She was born on May\n12) and he was not", None),
        ('He left. "Why?" she\nasked.', ["He left .", '" Why ? " she asked .']),
    ],
)
def test_markup_is_no_word_and_blocks_are_sentences(text, expected):
    assert sentences(text) == (expected or ["She was born on May 12 ) and he was not"])


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_words_are_the_text_at_their_offsets_and_no_letter_is_lost(text):
    document = PREPARER.document(text)
    assert [text[start:end] for start, end in document.offsets] == list(document.words)
    if "][" not in text:
        assert [*filter(str.isalpha, "".join(document.words))] == [*filter(str.isalpha, text)]


def test_lines_are_paragraphs_unless_they_are_wrapped():
    assert PREPARER.document('"Go."\n"No."\nHe left.').paragraph_starts == (0, 4, 8)
    wrapped = "It was late and\nthe lamp was\nout.\nHe left."
    assert PREPARER.document(wrapped).paragraph_starts == (0,)
    assert sentences("hello\nhi there", speakers=["A", "B"]) == ["hello", "hi there"]


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("ANN: Hi\nthere\nBO: Yes\nAnn: Good", ["ANN", "BO", "ANN"]),
        ("A talk\n\n**Dr. Li:** Hi.\n\n**Bo (laughs):** Yes.", ["", "Dr. Li", "Bo"]),
        ("[00:01] Speaker 1: Hi.\r\n[00:04] Speaker 2: Yes.", ["Speaker 1", "Speaker 2"]),
        ("From: Ann\nTo: Bo\nSubject: Tea\n\nI am late.", None),
        ("She said: go.\nHe said: no.", None),
        ("Ann: a cook.", None),
    ],
)
def test_a_transcript_has_speakers(text, speakers):
    document = PREPARER.document(text)
    found = document.speakers and [document.speakers[at] for at in document.paragraph_starts]
    assert found == speakers


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Der Hund lief nach Hause, weil er müde war.", "de"),
        ("María compró un libro. Ella lo leyó.", "es"),
        ("Она потеряла зонт.", "ru"),
        ("她丢了雨伞。我们帮她找。", "zh"),
        ("Priya Raman wrote Kwame Mensah letters.", None),
        ("Prices rose sharply last week.", None),
        ("José Núñez", None),
        ("1 2 3 4 5 6", None),
    ],
)
def test_text_in_another_language_gets_a_warning(text, language):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        TextPreparer(None, "en").document(text)
    said = [str(w.message) for w in caught if w.category is PlugcorefWarning]
    assert [repr(language) in message for message in said] == [True] * bool(language)
