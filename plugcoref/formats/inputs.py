"""The documents to predict: corpus files and raw text, with an error in place of each bad one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..corpus import Annotated, Annotation, Document
from ..corpus.document import raw_document, source_of
from ..util.errors import PlugcorefError, warn
from .datasets import DEV_SPLITS, TEST_SPLITS, datasets_in, of_splits
from .format import extension, format_of, listed_extensions, reads
from .naming import default_id, distinct_names, renamed
from .notes import with_warnings
from .raw_text import (
    RAW_EXTENSIONS,
    check_extracted,
    holds_prose,
    is_raw_text,
    needs_extraction,
    read_raw_text,
)
from .reading import Documents, is_corpus_file, read_documents, visible_files
from .recovery import read_past_errors


def files_of(paths: Sequence[str], split: str | None = None) -> list[str]:
    """Of a release, the files of one `split`, or else all but the training files."""
    files = []
    for path in paths:
        if not os.path.exists(path):
            raise PlugcorefError("cannot read it: No such file or directory", path)
        if not os.path.isdir(path):
            files.append(path)
            continue
        if release := datasets_in(path):
            chosen = of_splits(release, [split] if split else [*DEV_SPLITS, *TEST_SPLITS])
            if split and chosen[0].split != split:
                raise PlugcorefError(f"the folder has no file of the split {split}", path)
            if not split and len(chosen) < len(release):
                warn(f"{path}: skipped {len(release) - len(chosen)} training files; see -split")
            files += [file.path for file in chosen]
            continue
        inside = visible_files(Path(path))
        known = [f for f in inside if _is_document(f) or is_corpus_file(f)]
        if not known:
            raise PlugcorefError(f"the folder has no text, {listed_extensions(reads)} file", path)
        corpus = [file for file in known if reads(format_of(file)) or not _is_document(file)]
        # Beside corpus files, these are notes about them.
        notes = [f for f in known if corpus and f.name.upper().startswith(("README", "LICEN"))]
        if skipped := sorted(file.name for file in {*inside} - {*known} | {*notes}):
            warn(f"{path}: skipped {len(skipped)} files: {', '.join(skipped[:5])}")
        files += [str(file) for file in known if file not in notes]
    return files


def _is_document(path: Path) -> bool:
    """One whose text must be extracted first is among them, so that its error says how."""
    return extension(path) in RAW_EXTENSIONS or needs_extraction(path)


def read_inputs(
    files: Sequence[str], *, gold_mentions: bool, any_name: bool = False
) -> Iterator[Annotated | PlugcorefError]:
    """With `any_name`, raw text need not be named as such, and its document's id is its path."""
    names = distinct_names(files)
    for path in files:
        try:
            check_extracted(path)
            if is_raw_text(path) or (any_name and holds_prose(path)):
                text = read_raw_text(path)
                id = path if any_name else names.get(path, default_id(path, 1))
                yield Annotated(raw_document(text, id), Annotation())
                continue
            items = with_warnings(read_past_errors(path), path, wants_coreference=gold_mentions)
            item = None
            for item in items:
                if isinstance(item, PlugcorefError):
                    yield item
                else:
                    yield renamed(item if gold_mentions else _as_it_came(item), names)
            if item is None:
                warn(f"{path} has no documents")
        except PlugcorefError as error:
            yield error


def _as_it_came(annotated: Annotated) -> Annotated:
    """Raw text again, if it was split only for the sake of its annotation."""
    source = source_of(document := annotated.document)
    if not (source and getattr(source.remainder, "is_raw", False) and document.words):
        return annotated
    return Annotated(replace(document, words=(), sentence_starts=(), offsets=None), Annotation())


def read_texts(given: Documents | Iterable[Document]) -> Iterator[Document]:
    """Of whatever can be predicted, and without any annotation. A bad document is an error."""
    for item in [given] if isinstance(given, str | os.PathLike | Annotated) else given:
        if isinstance(item, Document):
            yield item
            continue
        is_path = isinstance(item, str | os.PathLike)
        files = files_of([os.fspath(item)]) if isinstance(item, str | os.PathLike) else []
        for each in read_inputs(files, gold_mentions=False) if is_path else read_documents([item]):
            if isinstance(each, PlugcorefError):
                raise each
            yield each.document
