"""The English texts that `english` labels for `english-fast`, by the scheme that it follows."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from xml.etree import ElementTree

import plugcoref
from plugcoref import Document
from plugcoref.corpus.document import raw_document
from plugcoref.formats.ecbplus import read_ecbplus
from plugcoref.syntax.spelling import running_text

DIALOGUES = 500  # of MuDoCo, whose thousands are all much alike


def texts(corpora: Path, *, commercial: bool) -> dict[str, list[Document]]:
    def documents(file: str) -> list[Document]:
        return [each.document for each in plugcoref.read(corpora / file)]

    novels = documents("litbank/unlabelled.jsonl.gz")
    others = [*news(corpora / "ecbplus"), *documents("en_fantasycoref/train.conllu.gz")]
    if not commercial:
        others += documents("en_mudoco/train.conllu.gz")[:DIALOGUES]
    return {"gum": [*novels[0::3], *novels[1::3], *others], "litbank": novels[2::3]}


def news(folder: Path) -> Iterator[Document]:
    """The training documents of ECB+ whole, and not only their annotated sentences."""
    wanted = {each.document.id for each in read_ecbplus(folder, split="train")}
    with zipfile.ZipFile(folder / "ECB+.zip") as archive:
        for name in sorted(archive.namelist()):
            if (id := Path(name).stem) in wanted:
                tokens = ElementTree.fromstring(archive.read(name)).iter("token")
                sentences = [
                    as_written([word for token in own for word in (token.text or "").split()])
                    for _, own in groupby(tokens, lambda token: token.get("sentence"))
                ]
                has_address = id.endswith("plus")
                yield raw_document("\n\n".join(sentences[has_address:]), id)


def as_written(words: list[str]) -> str:
    """ECB+ splits words at every apostrophe."""
    text = running_text(Document.from_sentences([words])).text
    return re.sub(r" ?' (?=(s|t|re|ve|ll|d|m)\b)", "'", text)
