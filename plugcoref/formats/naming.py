"""Names that several formats share: default document ids, and notes on a prediction's inputs."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, count, takewhile
from pathlib import PurePath
from typing import Any

from ..corpus import Annotated, Annotation
from ..corpus.document import source_of

INPUTS_NOTE = re.compile(r"#\s*predicted_with_(gold|supplied)\s*=(.*)")

_NEVER_NAMED = ("brat", "webanno", "booknlp")


def inputs_of(annotation: Annotation) -> dict[str, list[str]]:
    """What a prediction was given beside the text, under the names that files use."""
    given = {"gold": annotation.gold_inputs, "supplied": annotation.supplied_inputs}
    return {f"predicted_with_{kind}": list(names) for kind, names in given.items() if names}


def inputs_notes(annotation: Annotation) -> list[str]:
    """The same as comment lines."""
    return [f"# {key} = {' '.join(names)}" for key, names in inputs_of(annotation).items()]


def noted_inputs(comments: Iterable[str]) -> dict[str, Any]:
    """Undo `inputs_notes`, as keywords of `Annotation`."""
    notes = filter(None, map(INPUTS_NOTE.fullmatch, comments))
    return {f"{note[1]}_inputs": tuple(note[2].split()) for note in notes}


def read_inputs(record: Mapping[str, Any]) -> dict[str, Any]:
    """Undo `inputs_of`, as keywords of `Annotation`."""
    given = {kind: record.get(f"predicted_with_{kind}") for kind in ("gold", "supplied")}
    return {f"{k}_inputs": tuple(map(str, v)) for k, v in given.items() if isinstance(v, list)}


def default_id(path: str, count: int) -> str:
    """The id of the `count`th document of a file that does not name it."""
    stem = PurePath(PurePath(path).name.removesuffix(".gz")).stem
    return stem if count == 1 else f"{stem}_{count}"


def distinct_names(paths: Iterable[str]) -> dict[str, str]:
    """For those files that share their default id: the part of the path that tells them apart."""
    alike = defaultdict[str, dict[str, str]](dict)
    for path in paths:
        alike[default_id(path, 1)][path] = os.path.abspath(path)
    names = {}
    for stem, group in alike.items():
        if len(wholes := set(group.values())) > 1:
            depth = _shared_depth([PurePath(whole).parent.parts for whole in wholes])
            parts = {path: PurePath(whole).parts[depth:] for path, whole in group.items()}
            is_apart = len({own[:-1] for own in parts.values()}) == len(wholes)
            for path, own in parts.items():
                names[path] = "/".join([*own[:-1], stem] if is_apart else own)
    return names


def _shared_depth(folders: Iterable[tuple[str, ...]]) -> int:
    return len(list(takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))))


def renamed(annotated: Annotated, names: Mapping[str, str]) -> Annotated:
    """With one of `distinct_names`, if it is called after its file."""
    document = annotated.document
    if not ((source := source_of(document)) and source.path in names):
        return annotated
    number = re.fullmatch(rf"{re.escape(default_id(source.path, 1))}(_\d+|)", document.id)
    if not (number and ("unnamed" in document.metadata or source.format in _NEVER_NAMED)):
        return annotated
    return annotated._replace(document=replace(document, id=names[source.path] + number[1]))


def plain_name(name: str) -> str:
    """What is left of a document's name in every format."""
    return " ".join(re.sub(r"[\0\ufeff]", " ", name).split())


def file_name(id: str) -> str:
    """What every file system takes of a document's id."""
    return re.sub(r"[^\w.-]", "_", id).strip(".")[:60] or "_"


def file_names(documents: Iterable[Annotated]) -> Iterator[tuple[str, Annotated]]:
    """Each has a name of its own, even where a file system ignores case."""
    taken = set[str]()
    for annotated in documents:
        stem = file_name(annotated.document.id)
        names = chain([stem], (f"{stem}_{number}" for number in count(len(taken) + 1)))
        taken.add((name := next(own for own in names if own.lower() not in taken)).lower())
        yield name, annotated
