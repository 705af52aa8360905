"""Four ever more realistic protocols for a cross-document model (Cattan et al., 2021)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ..api.model import Model, parts_of, variant_of
from ..corpus import Annotated, Mention
from ..evaluation import Scores, score

PREDICTED = "predicted mentions"


def climb(model: Model, key: Sequence[Annotated]) -> dict[str, Scores]:
    """By the title of each step. The last is left out if the model cannot find mentions here."""
    documents, gold = (
        [annotated.document for annotated in key],
        [annotated.annotation.mentions for annotated in key],
    )

    def response(subtopics: str, mentions: list[list[Mention]] | None) -> list[Annotated]:
        variant = variant_of(model, scope="topic", subtopics=subtopics)
        return list(
            variant.predict_all(
                documents, mentions=mentions, mentions_are_gold=True, singletons=True
            )
        )

    scored, easiest = partial(score, key, scope="corpus"), response("gold", gold)
    steps = {
        "gold mentions, subtopics, singletons": scored(easiest, singletons="keep"),
        "without singletons": scored(easiest, singletons="drop"),
        "whole topics": scored(response("none", gold), singletons="drop"),
    }
    pipeline = parts_of(model).pipeline
    needs_trees = pipeline and pipeline.finder.is_fixed and not pipeline.approach.find_mentions
    if not needs_trees or all(document.heads or document.parse for document in documents):
        steps[PREDICTED] = scored(response("none", None), singletons="drop")
    return steps
