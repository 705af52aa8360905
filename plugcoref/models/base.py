"""What every backend's model can do."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

from ..corpus import Annotated, Annotation, Document, Mention
from ..corpus.annotation import text_order
from ..errors import PlugcorefError
from ..files import StrPath
from .archive import Arrays, write_archive


class Model:
    """A resolver, from `train` or `load`."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self._config = dict(config)

    @property
    def config(self) -> dict[str, Any]:
        """Everything that the model was trained with."""
        return deepcopy(self._config)

    def predict(
        self,
        document: Document,
        *,
        mentions: Iterable[Mention] | None = None,
        singletons: bool | None = None,
    ) -> Annotated:
        """Resolve one document.

        With `mentions`, those are linked and no others are looked for; the result's `gold_inputs`
        says so. `singletons` keeps unlinked mentions, by default if the training data had them.
        """
        if not isinstance(document, Document):
            raise PlugcorefError(f"predict takes a Document, not {type(document).__name__}")
        given = None if mentions is None else distinct_mentions(document, mentions)
        keep = self._config["singletons"] if singletons is None else singletons
        document, annotation = self._resolve(document, given, keep)
        if given is not None:
            annotation = replace(annotation, gold_inputs=("mentions",))
        return Annotated(document, annotation)

    def save(self, path: StrPath) -> None:
        write_archive(path, self._config, self._arrays())

    def _resolve(
        self, document: Document, mentions: list[Mention] | None, singletons: bool
    ) -> tuple[Document, Annotation]:
        raise NotImplementedError

    def _arrays(self) -> Arrays:
        raise NotImplementedError


def distinct_mentions(document: Document, mentions: Iterable[Mention]) -> list[Mention]:
    """In text order, which tells nothing of the entities that they came from."""
    distinct = {mention.nodes: mention for mention in mentions}
    for nodes in distinct:
        if not nodes or nodes[0] < 0 or nodes[-1] >= len(document):
            raise document._error(f"the mention {nodes} is not within its {len(document)} nodes")
    return sorted(distinct.values(), key=lambda mention: (text_order(mention), mention.nodes))
