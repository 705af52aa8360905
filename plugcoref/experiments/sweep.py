"""An LLM resolver, or an oracle in its place, at several sizes of batch and context."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from ..api.model import Model, variant_of
from ..backends.llm.prompts import Prompting, Session, gold_turns
from ..backends.llm.settings import PromptSettings
from ..corpus import Annotated
from ..evaluation import Scores, score
from ..formats.tagged_documents import annotate
from ..util.files import write_bytes


def score_at(model: Model, key: Sequence[Annotated], sentences: int, context: int) -> Scores:
    variant = variant_of(model, sentences=sentences, context=context)
    return score(key, variant.predict_all(gold.document for gold in key))


def score_oracle(key: Sequence[Annotated], settings: PromptSettings) -> Scores:
    """The ceiling: each prompt is answered with the gold tags."""
    response, prompting = [], Prompting.of(settings)
    for gold in key:
        session = Session(gold.document, prompting)
        for _ in gold_turns(gold, session, Counter()):
            pass
        response.append(annotate(gold.document, session.marks))
    return score(key, response)


def plot(
    path: str, results: Mapping[tuple[int, int], float], sizes: Sequence[int], words: Sequence[int]
) -> None:
    from matplotlib.figure import Figure

    figure = Figure(layout="constrained")
    axes = figure.subplots()
    for size in sizes:
        axes.plot(words, [results[size, n] for n in words], marker="o", label=str(size or "all"))
    axes.set(xlabel="words of annotated context", ylabel="CoNLL F1")
    axes.legend(title="sentences a prompt")
    with write_bytes(path) as stream:
        figure.savefig(stream, format=path.rpartition(".")[2])
