"""`inspect`: what a model is, what it was trained on, and its weightiest features."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from ..data import model_file, sample_path
from ..features.phrasing import in_words
from ..formats import Documents, read_documents
from ..history import History
from ..modelfile.archive import about_file, read_archive
from ..modelfile.config import AnaphoricityConfig, DataSummary, ModelFile, as_json
from ..pipeline.ensemble import members_of
from ..pipeline.finding import task_of
from ..pipeline.parts import ModelParts
from ..pipeline.pipeline import LAYERS
from ..plugins.backends import find_backend
from ..protocols import NamesWeights
from ..search.approach import linking_labels
from ..state import State, section
from ..training.text import training_text
from ..util.errors import PlugcorefError, warn
from ..util.files import StrPath
from ..util.registry import installed
from ..util.tables import Table
from .loading import load
from .model import Model

_Weighted = Sequence[tuple[str, float]]
_COUNTS = ("documents", "words", "gold entities", "coreferent mentions", "prompts", "tokens")


@dataclass(frozen=True)
class Inspection:
    """What `inspect` returns. It prints as text, and shows as tables in a notebook.

    Attributes:
        facts: What the model is, in words.
        config: As `Model.config`.
        history: The epochs of its training.
        features: Names and weights, the largest first.
        note: Where those features are from.
        training_text: The text of the training data that the file holds, by where it has it.
    """

    facts: Mapping[str, str]
    config: Mapping[str, Any]
    history: History
    features: _Weighted
    note: str
    training_text: Mapping[str, Sequence[str]]

    def to_dict(self) -> dict[str, Any]:
        """What `plugcoref inspect -json` prints."""
        features = [
            {"feature": name, "words": in_words(name)[0], "weight": weight}
            for name, weight in self.features
        ]
        shown = {"facts": dict(self.facts), "features": features, "note": self.note}
        return {**self.config, **shown, "training_text": self.training_text}

    def _groups(self) -> dict[str, list[tuple[str, str]]]:
        """The features in words, with their weights, under their headings."""
        things = {False: "a link", True: "starting an entity"}
        titles = [f"{side} {thing}" for thing in things.values() for side in ("For", "Against")]
        groups: dict[str, list[tuple[str, str]]] = {title: [] for title in titles}
        for name, weight in self.features:
            words, is_new = in_words(name)
            groups[titles[2 * is_new + (weight < 0)]].append((words, f"{weight:+.1f}"))
        return {title: rows for title, rows in groups.items() if rows}

    def __str__(self) -> str:
        parts = [_labelled(self.facts.items(), 14), str(self.history) if self.history else ""]
        parts.append(textwrap.fill(self.note, 100))
        for title, rows in self._groups().items():
            parts.append(f"{title}\n{_labelled(((f'{w:>7}', words) for words, w in rows), 9)}")
        for place, texts in self.training_text.items():
            is_long = any("\n" in text for text in texts)
            listed = (
                "\n\n".join(texts)
                if is_long
                else textwrap.fill(" | ".join(texts), 98, break_on_hyphens=False)
            )
            parts.append(f"Training text in the file: {place}\n{textwrap.indent(listed, '  ')}")
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        tables = [Table(["", ""], list(self.facts.items()), self.note)]
        tables += [Table([title, "weight"], rows) for title, rows in self._groups().items()]
        held = [(place, " | ".join(texts)) for place, texts in self.training_text.items()]
        tables += [Table(["Training text in the file", ""], held)] * bool(held)
        return "".join(table.html() for table in tables)


def _labelled(rows: Iterable[tuple[str, str]], width: int) -> str:
    return "\n".join(
        textwrap.fill(text, 100, initial_indent=label.ljust(width), subsequent_indent=" " * width)
        for label, text in rows
    )


def inspect(
    model: Model | StrPath | None = None,
    documents: Documents | None = None,
    *,
    top: int = 40,
    **plugins: Any,
) -> Inspection:
    """Describe a model or its file. That needs neither its plugins nor its encoder.

    With `documents`, the features are the weightiest that occur in those, and the model is run,
    with `plugins` as in `load`.

    >>> import plugcoref
    >>> inspection = plugcoref.inspect(plugcoref.train("ranking"), top=3)
    >>> inspection.facts["approach"], len(inspection.features)
    ('ranking', 3)
    """
    if top < 0:
        raise PlugcorefError("top must be 0 or more")
    path = "" if isinstance(model, Model) else model_file(model)
    with about_file(path) if path else nullcontext():
        file: State[Any] = model._parts.file() if isinstance(model, Model) else read_archive(path)
        config, text = file.config, training_text(file.config)
        if isinstance(config, AnaphoricityConfig):
            facts = {"backend": "anaphoricity", "detector": config.detector}
            facts |= {"target": config.target, "mentions": config.mentions}
            return Inspection(facts, as_json(config), History(), [], "", text)
        opened = partial(load, path, **plugins) if path else lambda: cast("Model", model)
        features, note, is_run = _named_weights(file, opened, documents)
        for role in () if is_run else plugins:
            warn(f"{role} has no effect, since the model is not run")
        history = config.history
        return Inspection(_facts(file), as_json(config), history, features[:top], f"{note}.", text)


def _named_weights(
    file: ModelFile, opened: Callable[[], Model], documents: Documents | None
) -> tuple[_Weighted, str, bool]:
    """With a note of where they are from, and whether the model was run for them."""
    name, note = file.config.backend.name, "These are the weightiest features"
    backend = find_backend(name) if name in installed("backends") else None
    if not (backend and isinstance(backend.plugin, NamesWeights)):
        return [], f"The {name} backend has no weight for each feature, so none are listed", False
    state = backend.state(file.config.backend, section("backend", file.arrays))
    if not documents and (features := backend.plugin.named_weights(state)) is not None:
        return features, note, False
    place = "the given documents" if documents else "the bundled sample, as the file names none"
    try:
        graphs = _graphs(opened()._parts, documents or sample_path("train"))
        return (
            backend.plugin.named_weights(state, *graphs) or [],
            f"{note} that occur in {place}",
            True,
        )
    except PlugcorefError as error:
        if documents:
            raise
        return [], f"Its features cannot be named, since {error.cause}", True


def _graphs(parts: ModelParts, documents: Documents) -> tuple[Iterator[Any], list[bool]]:
    pipeline, options = parts.pipeline, parts.options()
    assert pipeline
    tasks = (task_of(gold, parts.takes_gold_mentions) for gold in read_documents(documents))
    instances = (pipeline.instance([pipeline.find(task, options)]) for task in tasks)
    return ((each.features, each.arcs) for each in instances), linking_labels(pipeline.approach)


def _facts(file: ModelFile) -> dict[str, str]:
    config, stored, arrays = file.config, file.config.pipeline, members_of(file)[0].arrays
    settings = {n: v for each in reversed(config.sections) for n, v in each.settings.items()}
    plugins, requires = (stored.search.plugins, stored.requires) if stored else ({}, [])
    weights = sum(array.size for array in arrays.values() if array.dtype.kind == "f")
    facts = {
        "backend": config.backend.name,
        "ensemble": config.members
        and f"of {len(config.members) + 1} models; the rest is of the first",
        **plugins,
        "encoder": settings.get("encoder"),
        "mentions": " and ".join(
            map(str, filter(None, [settings.get("mentions"), plugins.get("mentions")]))
        ),
        "language": config.text.language,
        "reads": ", ".join(LAYERS.get(name, name.replace("_", " ")) for name in requires),
        "schemes": ", ".join(config.schemes),
        "singletons": "kept" if config.scheme.singletons else "dropped",
        "templates": stored and len(stored.features.templates),
        "without": " ".join(config.origin.without),
        "weights": weights and f"{weights:,}",
        "trained on": _training_data(config.origin.data),
        "kept epoch": None if config.origin.kept_epoch is None else str(config.origin.kept_epoch),
    }
    others = ((name, v) for name, v in settings.items() if name not in facts and v is not None)
    facts["settings"] = ", ".join(f"{name}={value}" for name, value in others)
    facts["made by"] = f"plugcoref {config.origin.plugcoref_version}"
    return {name: str(text) for name, text in facts.items() if text}


def _training_data(data: DataSummary) -> str:
    counts = [f"{data.counts[name]:,} {name}" for name in _COUNTS if name in data.counts]
    text = ": ".join(filter(None, [", ".join(data.files), ", ".join(counts)]))
    if data.initial is None:
        return text
    return f"{text}; going on from {data.initial_name} ({_training_data(data.initial)})"
