"""`nlp.add_pipe("plugcoref")`, which fills `doc.spans` with one group for each entity."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc

if TYPE_CHECKING:
    from ..api import Model


class Component:
    def __init__(self, model: str | None, prefix: str, singletons: bool) -> None:
        self._path, self._prefix, self._singletons = model, prefix, singletons

    @cached_property
    def _model(self) -> Model:
        from ..api import load

        return load(self._path)

    def __call__(self, doc: Doc) -> Doc:
        from spacy.pipeline import Sentencizer

        from ..text.parsing import from_sentences, spacy_sentences

        split = doc if doc.has_annotation("SENT_START") else Sentencizer()(doc.copy())
        document = from_sentences(doc.text, spacy_sentences(split), "text")
        breaks = {token.idx + len(token) for token in doc if token.text.count("\n") > 1}
        starts = [n for n, (at, _) in enumerate(document.offsets or ()) if not n or at in breaks]
        result = self._model.predict(
            replace(document, paragraph_starts=tuple(starts)), singletons=self._singletons
        )
        for key in [key for key in doc.spans if key.startswith(f"{self._prefix}_")]:
            del doc.spans[key]
        for number, cluster in enumerate(result.char_clusters, 1):
            spans = (doc.char_span(start, end) for start, end in cluster if start < end)
            doc.spans[f"{self._prefix}_{number}"] = [span for span in spans if span is not None]
        return doc

    def __getstate__(self) -> dict[str, object]:
        """Each of spaCy's worker processes loads the model for itself."""
        return {name: value for name, value in vars(self).items() if name != "_model"}


@Language.factory(
    "plugcoref",
    assigns=["doc.spans"],
    default_config={"model": None, "prefix": "coref_clusters", "singletons": False},
)
def make_component(
    nlp: Language, name: str, model: str | None, prefix: str, singletons: bool
) -> Component:
    return Component(model, prefix, singletons)
