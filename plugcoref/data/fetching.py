"""The open corpora: where their makers keep them, on what terms, and how they are split."""

from __future__ import annotations

import re
import shutil
import tempfile
import urllib.request
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..corpus import Annotated
from ..formats import read, write
from ..formats.ecbplus import read_ecbplus
from ..util.cache import Cache
from ..util.errors import PlugcorefError, warn
from ..util.files import read_lines, write_bytes
from . import sample_path

_GITHUB = "https://github.com"
_LARGEST_MEMBER = 256 << 20
_LEEWAY = 0.01  # in a count of mentions, which corrections between commits move a little

Splits = dict[str, list[Annotated]]


class OpenCorpus(NamedTuple):
    repositories: dict[str, str]  # with the commit of each
    wanted: str  # matches the end of the paths that `split` needs
    split: Callable[[Path], Splits]
    terms: str
    sizes: Mapping[str, tuple[int, int | None]] = {}  # each file's documents and mentions
    all_have_mentions: bool = True


def _one(folder: Path, name: str) -> Path:
    if not (folder / name).exists():
        raise PlugcorefError(f"the source has no {name}; is it a copy of this corpus?")
    return folder / name


def _gum(folder: Path) -> Splits:
    splits: Splits = {}
    name, hidden = "", 0
    for line in read_lines(_one(folder, "splits.md")):
        if heading := re.fullmatch(r"##\s+(\w+)\s*", line):
            name = {"test2": "gentle"}.get(heading[1], heading[1])
        elif listed := re.fullmatch(r"\s*\*\s+(\w+)\s*", line):
            if "_reddit_" in listed[1]:
                hidden += 1
            else:
                documents = read(_one(folder, f"{listed[1]}.conllu"))
                splits.setdefault(f"{name}.conllu", []).extend(documents)
    if hidden:
        warn(f"left out {hidden} Reddit documents, which are published without their words")
    return splits


def _litbank(folder: Path) -> Splits:
    return {
        f"{split}.conll": [
            annotated
            for line in read_lines(_one(folder, f"{split}.ids"))
            if line.strip()
            for annotated in read(_one(folder, f"{PurePosixPath(line.strip()).stem}.conll"))
        ]
        for split in ("train", "dev", "test")
    }


def _ecbplus(folder: Path) -> Splits:
    return {
        f"{kind}-{split}.jsonl": list(read_ecbplus(folder, split=split, kind=kind))
        for kind in ("events", "entities")
        for split in ("train", "dev", "test")
    }


def _sample(_: Path) -> Splits:
    return {f"{split}.conllu": list(read(sample_path(split))) for split in ("train", "dev")}


CORPORA = {
    "sample": OpenCorpus(
        {},
        "^",
        _sample,
        "The bundled sample: original texts, model-labelled, under the MIT licence.",
    ),
    "gum": OpenCorpus(
        {"amir-zeldes/gum": "72ce5ac14978a324c2fd18d49484e65292cbe316"},
        r"/splits\.md|/LICENSE\.\w+|/dep/\w+\.conllu",
        _gum,
        "GUM and GENTLE, by Amir Zeldes and the GUM annotators. The annotations are CC BY 4.0. The "
        "texts have their sources' licences, some of them non-commercial: see LICENSE-gum.txt.",
        {
            "train.conllu": (177, 49_649),
            "dev.conllu": (30, 7_897),
            "test.conllu": (30, None),
            "gentle.conllu": (26, 5_680),
        },
    ),
    "litbank": OpenCorpus(
        {
            "dbamman/litbank": "3e50db0ffc033d7ccbb94f4d88f6b99210328ed8",
            "dbamman/lrec2020-coref": "a0989939aa00d490555c0e969afe4f2d5c9eacb5",
        },
        r"/coref/conll/[^/]+\.conll|/litbank_tenfold_splits/0/\w+\.ids",
        _litbank,
        "LitBank, by David Bamman, Olivia Lewke and Anya Mansoor, under CC BY 4.0; fold 0.",
        {"train.conll": (80, 23_218), "dev.conll": (10, 3_053), "test.conll": (10, 2_832)},
    ),
    "ecbplus": OpenCorpus(
        {"cltl/ecbPlus": "09ce1ef3d935c0ba23a7706d99d1f8e5026fe4ac"},
        r"/ECB\+\.zip|/ECBplus_coreference_sentences\.csv|/LICENSEDATA\.TXT|/\d+_\d+ecb(plus)?\.xml",
        _ecbplus,
        "ECB+, by Agata Cybulska and Piek Vossen. The annotations are CC BY 3.0.",
        {
            "events-train.jsonl": (574, 3_808),
            "events-dev.jsonl": (196, 1_245),
            "events-test.jsonl": (206, 1_780),
            "entities-train.jsonl": (574, 4_758),
            "entities-dev.jsonl": (196, 1_476),
            "entities-test.jsonl": (206, 2_055),
        },
        all_have_mentions=False,
    ),
}


def fetch(
    name: str, out: str, mirror: str | None, sources: Sequence[str] | None
) -> Iterator[tuple[Path, int, int]]:
    """Yields each file that is written, with its numbers of documents and mentions."""
    corpus = CORPORA[name]
    base = (mirror or _GITHUB).rstrip("/")
    copies = (
        map(Path, sources)
        if sources
        else (_download(base, *r) for r in corpus.repositories.items())
    )
    with tempfile.TemporaryDirectory() as scratch:
        for copy in copies:
            _gather(copy, re.compile(f"({corpus.wanted})$"), Path(scratch))
        splits = corpus.split(Path(scratch))
        _check(corpus, splits)
        licences = [file.read_bytes() for file in sorted(Path(scratch).glob("LICENSE*"))]
    try:
        Path(out).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PlugcorefError(f"cannot make the folder: {error.strerror}", out) from None
    files = [Path(out, file) for file in (f"LICENSE-{name}.txt", *splits)]
    if taken := next((file for file in files if file.exists()), None):
        raise PlugcorefError("it exists already, and is left as it is", str(taken))
    with write_bytes(files[0]) as stream:
        stream.write(b"\n\n".join([corpus.terms.encode(), *licences]) + b"\n")
    for file, documents in splits.items():
        write(Path(out, file), documents)
        yield Path(out, file), *_size(documents)


def _size(documents: Sequence[Annotated]) -> tuple[int, int]:
    return len(documents), sum(len(annotation.mentions) for _, annotation in documents)


def _check(corpus: OpenCorpus, splits: Splits) -> None:
    """Another version may well have other sizes, but none has documents with no coreference."""
    bare = [d.id for split in splits.values() for d, annotation in split if not annotation.entities]
    if bare and corpus.all_have_mentions:
        cause = f"{len(bare)} documents have no mentions, such as {bare[0]!r}"
        pinned = ", ".join(map(" at ".join, corpus.repositories.items()))
        raise PlugcorefError(f"{cause}, so nothing is written; the source should be {pinned}")
    for file, (documents, mentions) in corpus.sizes.items():
        found = _size(splits.get(file, ()))
        if found[0] != documents or (mentions and abs(found[1] - mentions) > _LEEWAY * mentions):
            expected = f"{documents} documents" + (
                f" and {mentions:,} mentions" if mentions else ""
            )
            warn(f"{file} should have {expected}, and has {found[0]} and {found[1]:,}")


def _download(base: str, repository: str, commit: str) -> Path:
    cache = Cache("corpora")
    path = cache.folder / f"{commit}.zip"
    url = f"{base}/{repository}/archive/{commit}.zip"
    if not zipfile.is_zipfile(path):
        try:
            cache.private_folder()
        except OSError as error:
            cause = (
                f"cannot keep the download: {error.strerror}; PLUGCOREF_CACHE names another folder"
            )
            raise PlugcorefError(cause, str(path.parent)) from None
        try:
            with (
                urllib.request.urlopen(url, timeout=60) as reply,
                tempfile.TemporaryFile() as whole,
            ):
                shutil.copyfileobj(reply, whole)
                if not zipfile.is_zipfile(whole):
                    raise ValueError("it is not a whole zip file")
                whole.seek(0)
                with write_bytes(path, private=True) as stream:
                    shutil.copyfileobj(whole, stream)
        except (OSError, ValueError, HTTPException) as error:
            raise PlugcorefError(f"cannot fetch {url}: {error}; try -mirror or -source") from None
    return path


def _gather(copy: Path, wanted: re.Pattern[str], folder: Path) -> None:
    """Copy the wanted files into one folder, by their bare names. The shallowest of a name wins."""

    def chosen(names: list[str]) -> dict[str, str]:
        deepest_first = sorted(names, key=lambda name: -name.count("/"))
        # GUM's _build has files of the same names, with syntax alone.
        released = (name for name in deepest_first if "/_build/" not in f"/{name}")
        return {re.split(r"[/\\:]", n)[-1]: n for n in released if wanted.search(f"/{n}")}

    try:
        if copy.is_dir():
            above = copy.resolve().parent
            names = [file.relative_to(above).as_posix() for file in copy.resolve().rglob("*")]
            for name, path in chosen(names).items():
                shutil.copyfile(above / path, folder / name)
            return
        with zipfile.ZipFile(copy) as archive:
            for name, member in chosen(archive.namelist()).items():
                if archive.getinfo(member).file_size > _LARGEST_MEMBER:
                    raise PlugcorefError(f"{member} is too large to be of this corpus", str(copy))
                (folder / name).write_bytes(archive.read(member))
    except (OSError, zipfile.BadZipFile, zlib.error) as error:
        raise PlugcorefError(
            f"cannot read it as a folder or zip file: {error}", str(copy)
        ) from None
