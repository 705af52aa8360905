"""The training documents as the network reads them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ....corpus import Annotated, Annotation, Mention
from ....corpus.annotation import distinct_mentions
from ....corpus.grouping import annotated_groups
from ....protocols import DocumentMentions, TrainingData
from ....syntax import Syntax, with_heads
from ....util.errors import PlugcorefError, counted
from ..network.parses import gold_layers
from ..network.words import Words, bare_words
from .targets import Targets, targets_of


@dataclass(frozen=True)
class TrainingDocument:
    """One document, with what each of the network's losses needs of it."""

    gold: Annotated
    annotation: Annotation  # gold's, with a head on every mention
    syntax: Syntax
    words: Words  # with syntax, unless the settings ignore it
    bare: Words  # with none; where syntax is predicted, with no speakers or paragraphs either
    targets: Targets
    mentions: list[Mention]  # the gold ones, or those of a finder that is not the network
    layers: Mapping[str, Sequence[str | None]]  # for the parser, if there is one


TrainingCorpora = Mapping[
    str, Sequence[Sequence[TrainingDocument]]
]  # by corpus, the groups that share a graph


def read_corpora(
    data: TrainingData,
    use_of_syntax: str,
    find: Callable[[Annotated], DocumentMentions] | None = None,
) -> TrainingCorpora:
    """`find` gives the mentions, where the network is to have no detector."""
    tally, settings = Counter[str](), data.settings

    def item(gold: Annotated) -> TrainingDocument:
        document, annotation = gold.document, with_heads(*gold)
        syntax = Syntax(document, data.conventions)
        bare = bare_words(syntax)
        words, layers = Words(syntax) if use_of_syntax == "use" else bare, {}
        if use_of_syntax == "predict":  # as users' text comes: with speakers at most
            spoken = replace(bare.document, addressees=None)
            plain = replace(spoken, speakers=None, paragraph_starts=())
            words, bare = (Words(Syntax(each, syntax.conventions)) for each in (spoken, plain))
            layers = gold_layers(syntax, annotation)
        mentions = find(gold).mentions if find else distinct_mentions(document, annotation.mentions)
        targets = targets_of(words, annotation, tally)
        return TrainingDocument(
            gold, annotation, syntax, words, bare, targets, list(mentions), layers
        )

    corpora = {}
    for name, corpus in data.documents().items():
        worded = (gold for gold in corpus if len(gold.document) > len(gold.document.empty_nodes))
        groups = annotated_groups(worded, settings.scope, settings.subtopics)
        corpora[name] = [list(map(item, group)) for group in groups]
    if not any(corpora.values()):
        raise PlugcorefError("the training input has no documents")
    if settings.mentions == "learned" and (changes := +tally):
        data.progress.say(
            f"Gold mentions that the detector's tags cannot spell: {counted(changes)}"
        )
    return {name: groups for name, groups in corpora.items() if groups}


def all_documents(corpora: TrainingCorpora) -> list[TrainingDocument]:
    return [item for groups in corpora.values() for group in groups for item in group]
