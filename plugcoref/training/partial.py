"""Leaves out the text that nobody has annotated, which would teach that nothing is a mention."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from ..corpus import Annotated
from ..corpus.coverage import unannotated, without_sentences
from ..corpus.document import location_of
from ..util.errors import PlugcorefError, warn

_SAMPLE = 100_000  # words, from which a corpus's density is taken
_SHORTEST = 60  # words in a stretch
# The mentions that a stretch would be expected to have. No stretch of 17 public corpora lacks more
# than 27. Where many documents lack that many, a shorter stretch at the end of one is suspect too.
_EXPECTED, _EXPECTED_AT_THE_END, _MANY = 30, 8, 0.2


def annotated_parts(corpus: Iterable[Annotated], role: str) -> Iterator[Annotated]:
    """The documents without the sentences that are marked as not annotated, or that seem so."""
    remaining, sample, words = iter(corpus), [], 0
    for gold in remaining:
        sample.append(gold)
        if (words := words + len(gold.document) * bool(gold.annotation.entities)) > _SAMPLE:
            break
    if not (density := _density(sample)) and sample and role == "training":
        cause = "the training documents have no mentions, so there is no coreference to learn from"
        raise PlugcorefError(cause, location_of(sample[0].document)[0])
    partial = sum(bool(_suspect(gold, density, _EXPECTED)) for gold in sample)
    at_the_end = _EXPECTED_AT_THE_END if partial > _MANY * len(sample) else _EXPECTED
    sizes, first = Counter[str](), None
    for gold in chain(sample, remaining):
        marked, suspect = unannotated(gold.annotation), _suspect(gold, density, at_the_end)
        sentences = gold.document.sentences
        sizes["marked"] += len(marked)
        if suspect:
            sizes.update(documents=1, words=sum(len(sentences[at]) for at in suspect))
            first = first or f"{gold.document.id!r}, from sentence {min(suspect) + 1}"
        if not (left_out := marked | suspect):
            yield gold
        elif len(left_out) < len(sentences):
            yield without_sentences(gold, left_out)
    if sizes["marked"]:
        warn(f"{sizes['marked']:,} {role} sentences are marked as not annotated, and are left out")
    if first:
        warn(
            f"{sizes['words']:,} words of {sizes['documents']:,} {role} documents are left out, "
            f"since they have no mentions and so seem not to be annotated, as in {first}; "
            'to keep such sentences, mark them "annotated = yes"'
        )


def _bare_stretches(gold: Annotated) -> Iterator[tuple[list[int], int]]:
    """The sentences and the words of each long run that has no mention and no mark."""
    document, annotation = gold
    spoken_for = {at for at, mark in enumerate(annotation.annotated_sentences) if mark is not None}
    for mention in (mention for entity in annotation.entities for mention in entity.mentions):
        spoken_for.update(map(document.sentence_of, (mention.first, mention.last)))
    sentences = document.sentences
    for is_spoken_for, run in groupby(range(len(sentences)), spoken_for.__contains__):
        numbers = list(run)
        words = sentences[numbers[-1]].stop - sentences[numbers[0]].start
        if words >= _SHORTEST and not is_spoken_for:
            yield numbers, words


def _density(sample: Iterable[Annotated]) -> float:
    """Mentions a word, over the text that is surely annotated."""
    mentions = words = 0
    for gold in sample:
        mentions += sum(len(entity.mentions) for entity in gold.annotation.entities)
        sentences, marked = gold.document.sentences, unannotated(gold.annotation)
        words += len(gold.document) - sum(len(sentences[at]) for at in marked)
        words -= sum(own for _, own in _bare_stretches(gold))
    return mentions / max(words, 1)


def _suspect(gold: Annotated, density: float, at_the_end: float) -> set[int]:
    last = len(gold.document.sentence_starts) - 1
    return {
        at
        for numbers, words in _bare_stretches(gold)
        if words * density >= (at_the_end if numbers[-1] == last else _EXPECTED)
        for at in numbers
    }
