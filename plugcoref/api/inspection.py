"""`inspect`: what a model is, what it was trained on, and its weightiest features."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..data import model_file, sample_path
from ..errors import PlugcorefError, warn
from ..features.phrasing import in_words
from ..files import StrPath
from ..formats import Documents, read_documents
from ..pipeline.archive import read_archive
from ..pipeline.choosing import GOLD, find_backend, settings_by_owner
from ..pipeline.ensemble import members_of
from ..pipeline.graph_training import task_of
from ..pipeline.history import History, history_in
from ..pipeline.resolver import LAYERS, GraphResolver
from ..pipeline.stored import Stored, about_file
from ..pipeline.training_text import training_text
from ..registry import installed
from ..search.approach import linking_labels
from ..tables import Table
from .loading import load
from .model import Model, stored_of

_Weighted = Sequence[tuple[str, float]]
_COUNTS = ("documents", "words", "gold entities", "coreferent mentions", "prompts", "tokens")


@dataclass(frozen=True)
class Inspection:
    """`features` are names and weights, the largest first, and `note` says where they are from."""

    facts: Mapping[str, str]
    config: Mapping[str, Any]
    history: History
    features: _Weighted
    note: str

    @property
    def training_text(self) -> dict[str, list[str]]:
        """The text of the training data that the model file holds, by where it has it."""
        return training_text(self.config)

    def to_dict(self) -> dict[str, Any]:
        """What `plugcoref inspect -json` prints."""
        config = {name: value for name, value in self.config.items() if name != "feature_names"}
        features = [
            {"feature": name, "words": in_words(name)[0], "weight": weight}
            for name, weight in self.features
        ]
        shown = {"facts": dict(self.facts), "features": features, "note": self.note}
        return {**config, **shown, "training_text": self.training_text}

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
    if isinstance(model, Model):
        return _inspection(stored_of(model), model, documents, top, {})
    stored = Stored(*read_archive(path := model_file(model)))
    with about_file(path):
        return _inspection(stored, path, documents, top, plugins)


def _inspection(
    stored: Stored,
    model: Model | StrPath,
    documents: Documents | None,
    top: int,
    plugins: Mapping[str, Any],
) -> Inspection:
    name = stored.value("backend", str)
    facts, history = dict(_facts(stored)), history_in(stored.config)
    training_text(stored.config)  # so that damage shows now, with the file's name
    named = (
        getattr(find_backend(name), "named_weights", None)
        if name in installed("backends")
        else None
    )
    is_run = bool(named) and bool(documents or "feature_names" not in stored.config)
    for role in () if is_run else plugins:
        warn(f"{role} has no effect, since the model is not run")
    if named is None:
        note = f"The {name} backend has no weight for each feature, so none are listed."
        return Inspection(facts, stored.config, history, [], note)
    note = "These are the weightiest features"
    features = None if documents else named(stored)
    if features is None:
        place = "the given documents" if documents else "the bundled sample, as the file names none"
        note += f" that occur in {place}"
        try:
            model = model if isinstance(model, Model) else load(model, **plugins)
            features = named(stored, *_graphs(model, documents or sample_path("train")))
        except PlugcorefError as error:
            if documents:
                raise
            features, note = [], f"Its features cannot be named, since {error.cause}"
    return Inspection(facts, stored.config, history, features[:top], f"{note}.")


def _graphs(model: Model, documents: Documents) -> tuple[Iterator[Any], list[bool]]:
    resolver, request = model._resolver, model._request(None, None, 0)
    assert isinstance(resolver, GraphResolver)
    tasks = (task_of(g, model._config["mentions"] == GOLD) for g in read_documents(documents))
    instances = (resolver.instance([resolver.find(task, request)]) for task in tasks)
    return ((each.features, each.arcs) for each in instances), linking_labels(resolver.approach)


def _facts(stored: Stored) -> Iterator[tuple[str, str]]:
    config, value = stored.config, stored.value
    plugins, network = value("plugins", dict[str, str], {}), value("network", dict, {})
    members, arrays = len(value("members", list, [])), members_of(stored)[0].arrays
    weights = sum(array.size for array in arrays.values() if array.dtype.kind == "f")
    facts = {
        "backend": config["backend"],
        "ensemble": members and f"of {members + 1} models; the rest is of the first",
        **plugins,
        "encoder": network.get("encoder") or config.get("encoder"),
        "mentions": " and ".join(filter(None, [config.get("mentions"), plugins.get("mentions")])),
        "language": config.get("language"),
        "reads": ", ".join(LAYERS.get(name, name) for name in value("layers", list[str], [])),
        "schemes": ", ".join(value("schemes", dict, {})),
        "singletons": {True: "kept", False: "dropped", None: ""}[value("singletons", bool, None)],
        "templates": len(value("templates", list, [])),
        "without": " ".join(value("without", list[str], [])),
        "weights": f"{weights:,}" if weights else "",
        "trained on": _training_data(stored),
        "kept epoch": config.get("best_epoch"),
    }
    settings = settings_by_owner().get(f"-backend {config['backend']}", {})
    known = [name for name in settings if name in config and name not in facts]
    chosen = {name: config[name] for name in known} | value("learner_settings", dict, {})
    facts["settings"] = ", ".join(f"{name}={own}" for name, own in chosen.items())
    facts["made by"] = f"plugcoref {config.get('plugcoref_version', '')}"
    return ((name, str(text)) for name, text in facts.items() if text)


def _training_data(stored: Stored) -> str:
    tally = stored.value("training_data", dict[str, int], {})
    counts = [f"{tally[name]:,} {name}" for name in _COUNTS if name in tally]
    files = ", ".join(stored.value("training_files", list[str], []))
    text = ": ".join(filter(None, [files, ", ".join(counts)]))
    if "init" not in stored.config:
        return text
    start = stored.part("init", "")
    return f"{text}; going on from {start.value('model', str)} ({_training_data(start)})"
