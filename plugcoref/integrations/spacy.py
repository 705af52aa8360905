"""`nlp.add_pipe("plugcoref")`, which fills `doc.spans` with one group for each entity.

It also sets `doc._.resolved_text`.
"""

# No postponed annotations here: spaCy up to 3.8.7 cannot resolve them on a factory.

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from spacy.language import Language
from spacy.tokens import Doc

if TYPE_CHECKING:
    from ..api.model import Model
    from ..corpus import Document

_FILE = "model.npz"


class SpacyComponent:
    def __init__(self, model: str | None, prefix: str, singletons: bool) -> None:
        self._path, self._prefix, self._singletons = model, prefix, singletons
        self._stored: bytes | None = None  # the model of a saved pipeline, which comes first
        _add_extension()

    @cached_property
    def _model(self) -> "Model":
        from ..api.loading import load
        from ..api.model import from_bytes

        return from_bytes(self._stored, {}) if self._stored else load(self._path)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        from ..api.model import as_bytes

        return as_bytes(self._model)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._stored = data
        vars(self).pop("_model", None)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        self._model.save(Path(path, _FILE))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """A pipeline that an earlier release saved has only the model's path, in its config."""
        file = Path(path, _FILE)
        return self.from_bytes(file.read_bytes()) if file.exists() else self

    def __call__(self, doc: Doc) -> Doc:
        _add_extension()  # a worker process has not run the constructor
        result = self._model.predict(self._input(doc), singletons=self._singletons)
        doc._.resolved_text = result.resolved_text()
        for key in [key for key in doc.spans if key.startswith(f"{self._prefix}_")]:
            del doc.spans[key]
        clusters = zip(result.annotation.entities, result.char_clusters, strict=True)
        for number, (entity, cluster) in enumerate(clusters, 1):
            spans = (
                doc.char_span(*span, alignment_mode="expand")
                for span in cluster
                if span[0] < span[1]
            )
            doc.spans[key := f"{self._prefix}_{number}"] = [s for s in spans if s is not None]
            doc.spans[key].attrs.update(
                name=entity.name, type=entity.type, aliases=list(entity.aliases)
            )
        return doc

    def _input(self, doc: Doc) -> "Document | str":
        """The pipeline's own words, unless they hold markup and the model needs no trees."""
        from spacy.pipeline import Sentencizer

        from ..api.model import parts_of, preparer_of
        from ..text.parsing import from_sentences, spacy_sentences

        prose, pipeline = preparer_of(self._model).prose(doc.text), parts_of(self._model).pipeline
        has_layout = prose.turns or prose.text.split() != doc.text.split()
        if has_layout and not (pipeline and pipeline.requires and doc.has_annotation("DEP")):
            return doc.text
        split = doc if doc.has_annotation("SENT_START") else Sentencizer()(doc.copy())
        document = from_sentences(doc.text, spacy_sentences(split), "text")
        breaks = {token.idx + len(token) for token in doc if token.text.count("\n") > 1}
        starts = [n for n, (at, _) in enumerate(document.offsets or ()) if not n or at in breaks]
        return prose.with_turns(replace(document, paragraph_starts=tuple(starts)))

    def __getstate__(self) -> dict[str, object]:
        """Each of spaCy's worker processes loads the model for itself."""
        return {name: value for name, value in vars(self).items() if name != "_model"}


def _add_extension() -> None:
    if not Doc.has_extension("resolved_text"):
        Doc.set_extension("resolved_text", default=None)


@Language.factory(
    "plugcoref",
    assigns=["doc.spans", "doc._.resolved_text"],
    default_config={"model": None, "prefix": "coref_clusters", "singletons": False},
)
def make_component(
    nlp: Language, name: str, model: str | None, prefix: str, singletons: bool
) -> SpacyComponent:
    return SpacyComponent(model, prefix, singletons)
