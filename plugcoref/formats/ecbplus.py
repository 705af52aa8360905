"""Reads ECB+ (Cybulska and Vossen, 2014) as it is published: XML files, and a list of sentences."""

from __future__ import annotations

import csv
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from statistics import mode
from xml.etree import ElementTree

from ..corpus import Annotated, Annotation, Document, Entity, Mention, Source
from ..corpus.annotation import text_order
from ..corpus.document import with_source
from ..util.errors import PlugcorefError, counted, quote, warn
from ..util.files import StrPath, read_lines

SPLITS = ("train", "dev", "test", "all")
KINDS = ("events", "entities", "all")

_DEV_TOPICS = (2, 5, 12, 18, 21, 23, 34, 35)
_NAME = re.compile(r"(\d{1,4})_\d{1,4}(ecb|ecbplus)\.xml")
_MAX_XML_BYTES = 16 << 20


def is_ecbplus(path: StrPath) -> bool:
    path = Path(path)
    if not path.is_dir():
        return path.suffix.lower() == ".zip"
    return bool(_archives(path)) or any(_NAME.fullmatch(f.name) for f in path.rglob("*ecb*.xml"))


def _archives(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*.zip") if file.name.upper().startswith("ECB"))


def read_ecbplus(path: StrPath, *, split: str = "all", kind: str = "all") -> Iterator[Annotated]:
    """The validated sentences of each document, with entity ids that hold for the whole corpus."""
    if split not in SPLITS or kind not in KINDS:
        raise PlugcorefError(f"split must be one of {SPLITS}, and kind one of {KINDS}")
    validated = _validated_sentences(Path(path))
    skipped = Counter[str]()
    seen = set()
    for name, place, data in _files(Path(path)):
        topic = int(name.partition("_")[0])
        topic_split = "test" if topic >= 36 else "dev" if topic in _DEV_TOPICS else "train"
        if name in seen:
            raise PlugcorefError(f"there are two documents called {name}", place)
        seen.add(name)
        if split in (topic_split, "all") and name not in validated:
            skipped["documents with no validated sentence"] += 1
        elif split in (topic_split, "all"):
            yield _document(name, place, data, validated[name], kind, skipped)
    if not seen:
        raise PlugcorefError("there are no ECB+ documents here, such as 1_10ecb.xml", str(path))
    skipped["listed documents that are not there"] = len(validated.keys() - seen)
    if skipped := +skipped:
        warn(f"{path}: left out {counted(skipped)}")


def _validated_sentences(path: Path) -> dict[str, set[int]]:
    folders = (path, path.absolute().parent)
    lists = [file for folder in folders for file in sorted(folder.glob("*sentences*.csv*"))]
    if not lists:
        cause = "cannot find ECBplus_coreference_sentences.csv in it or beside it"
        raise PlugcorefError(cause, str(path))
    validated: dict[str, set[int]] = {}
    lines = (re.sub(r"[;\t]", ",", line) for line in read_lines(lists[0]))
    for number, row in enumerate(csv.reader(lines), 1):
        cells = [cell.strip() for cell in row if cell.strip()]
        if len(cells) == 3 and cells[0].isdecimal() and cells[2].isdecimal():
            validated.setdefault(f"{cells[0]}_{cells[1]}.xml", set()).add(int(cells[2]))
        elif cells and (validated or cells[0].isdecimal()):  # what comes before is the header
            cause = f"expected a topic, a file and a sentence number, not {quote(','.join(row))}"
            raise PlugcorefError(cause, str(lists[0]), number)
    return validated


def _files(path: Path) -> Iterator[tuple[str, str, bytes]]:
    """The name, place and content of each document, by topic and number."""

    def order(name: str) -> tuple[list[int], str]:
        return list(map(int, re.findall(r"\d+", PurePosixPath(name).name))), name

    if path.is_dir():
        files = [file.as_posix() for file in path.rglob("*.xml") if _NAME.fullmatch(file.name)]
        if files or not _archives(path):
            yield from ((Path(f).name, f, Path(f).read_bytes()) for f in sorted(files, key=order))
            return
        path = _archives(path)[0]
    try:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.namelist() if _NAME.fullmatch(PurePosixPath(m).name)]
            for member in sorted(members, key=order):
                if archive.getinfo(member).file_size > _MAX_XML_BYTES:
                    cause = f"it unpacks past the limit of {_MAX_XML_BYTES >> 20} MiB"
                    raise PlugcorefError(cause, f"{path}/{member}")
                yield PurePosixPath(member).name, f"{path}/{member}", archive.read(member)
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError) as error:
        raise PlugcorefError(f"cannot read the zip file: {error}", str(path)) from None


def _document(
    name: str, place: str, data: bytes, validated: set[int], kind: str, skipped: Counter[str]
) -> Annotated:
    try:
        root = ElementTree.fromstring(data)
    except ElementTree.ParseError as error:
        raise PlugcorefError(f"broken XML: {error.msg}", place, error.position[0]) from None
    sentences: dict[str, list[str]] = {}
    positions: dict[str | None, int] = {}
    for token in root.iter("token"):
        if not (sentence := token.get("sentence", "")).isdecimal():
            raise PlugcorefError(f"token {token.get('t_id')} has no sentence number", place)
        if int(sentence) in validated:
            positions[token.get("t_id")] = len(positions)
            sentences.setdefault(sentence, []).append(" ".join((token.text or "").split()) or "_")
    id = name.removesuffix(".xml")
    entity_of = {
        source.get("m_id"): relation.get("note") or f"{id}:r{relation.get('r_id')}"
        for relation in root.iterfind("Relations/*")
        for source in relation.iter("source")
    }
    entities: dict[str, list[Mention]] = {}
    tags: dict[str, list[str]] = {}
    for markable in root.iterfind("Markables/*"):
        is_event = markable.tag.startswith(("ACT", "NEG"))
        anchors = [anchor.get("t_id") for anchor in markable.iter("token_anchor")]
        nodes = sorted({positions[anchor] for anchor in anchors if anchor in positions})
        if nodes and kind in ("all", "events" if is_event else "entities"):
            skipped["words of mentions outside validated sentences"] += len({*anchors}) - len(nodes)
            entity = entity_of.get(markable.get("m_id"), f"{id}:m{markable.get('m_id')}")
            entities.setdefault(entity, []).append(Mention(tuple(nodes)))
            tags.setdefault(entity, []).append(markable.tag)
    topic = id.partition("_")[0]
    document = Document.from_sentences(
        sentences.values(),
        id,
        metadata={"topic": topic, "subtopic": f"{topic}_{id.lstrip('0123456789_')}"},
    )
    document = with_source(document, Source("ecbplus", place, 1))
    found = (
        Entity(key, tuple(sorted(mentions, key=text_order)), mode(tags[key]))
        for key, mentions in entities.items()
    )
    return Annotated(document, Annotation(tuple(found), cross_document=True))
