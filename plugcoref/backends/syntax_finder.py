"""The noun phrases and pronouns of constituency or dependency trees."""

from __future__ import annotations

from ..corpus.annotation import distinct_mentions
from ..mentions import syntactic_mentions
from ..mentions.gaps import with_gaps
from ..protocols import DocumentMentions, MentionFinder, PredictOptions, TrainedFinder, TrainingData
from ..state import State
from ..syntax import Syntax


class SyntaxFinder(MentionFinder):
    """The default finder, which follows rules and so has nothing to train or store."""

    is_fixed = True

    def find(self, syntax: Syntax, options: PredictOptions) -> DocumentMentions:
        mentions = syntactic_mentions(syntax)
        if options.scheme.gaps:
            mentions = distinct_mentions(syntax.document, (with_gaps(syntax, m) for m in mentions))
        return DocumentMentions(syntax.document, syntax, mentions)


def fit(data: TrainingData, settings: object) -> TrainedFinder:
    return TrainedFinder(SyntaxFinder())


def load(state: State[None], settings: object) -> MentionFinder:
    return SyntaxFinder()
