"""Reading text as people save it, and writing files whole or not at all."""

from __future__ import annotations

import gzip
import io
import os
import shutil
import stat
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, cast

import webencodings

from .errors import PlugcorefError

StrPath = str | os.PathLike[str]

MAX_LINE_CHARACTERS = 32 << 20  # JSON Lines holds a whole book on one line
MAX_DECOMPRESSED_BYTES = 16 << 30
MAX_COMPRESSION_RATIO = 200  # real corpora stay under 30
_RATIO_GRACE_BYTES = 8 << 20
_CHUNK = 1 << 18
_NOT_TEXT = """.zip .tar .tgz .bz2 .xz .lzma .lz4 .zst .7z .rar .npz .npy .pkl .pickle .parquet .pdf
    .doc .docx .odt .xls .xlsx .ods .png .jpg .jpeg""".split()


def read_lines(path: StrPath) -> Iterator[str]:
    """The lines of a text file, whatever its compression, Unicode encoding and line ends."""
    count = 0
    pending: list[str] = []
    for text in read_chunks(path, translate_newlines=True):
        *lines, rest = text.split("\n")
        if lines:
            lines[0] = "".join([*pending, lines[0]])
            pending.clear()
            count += len(lines)
            yield from lines
        pending.append(rest)
        if sum(map(len, pending)) > MAX_LINE_CHARACTERS:
            cause = f"the line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
            raise PlugcorefError(cause, str(path), count + 1)
    if last := "".join(pending):
        yield last


def read_chunks(path: StrPath, *, translate_newlines: bool) -> Iterator[str]:
    """Its text in pieces. It is UTF-8, unless a byte order mark says UTF-16."""
    newlines, line = io.IncrementalNewlineDecoder(None, translate_newlines), 1
    try:
        pieces, _ = webencodings.iter_decode(_decompressed(path), "utf-8", errors="strict")
        for piece in chain(pieces, [""]):
            text = newlines.decode(piece, final=not piece)
            if "\0" in text:
                line += text.count("\n", 0, text.index("\0"))
                cause = (
                    "this is not a text file: it holds NUL bytes; if it is text, save it as UTF-8"
                )
                raise PlugcorefError(cause, str(path), line)
            line += text.count("\n")
            yield text
    except UnicodeDecodeError as error:
        line += error.object.count(b"\n", 0, error.start)
        cause = f"the text is not valid {error.encoding.upper()}; save the file as UTF-8"
        raise PlugcorefError(cause, str(path), line) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise PlugcorefError("the gzip data is truncated or damaged", str(path), line) from None
    except OSError as error:
        raise PlugcorefError(f"cannot read it: {error.strerror}", str(path)) from None


def read_bytes(path: StrPath) -> bytes:
    """Unpacked, if it is compressed."""
    try:
        return b"".join(_decompressed(path))
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise PlugcorefError("the gzip data is truncated or damaged", str(path)) from None
    except OSError as error:
        raise PlugcorefError(f"cannot read it: {error.strerror}", str(path)) from None


def _decompressed(path: StrPath) -> Iterator[bytes]:
    with open(path, "rb") as raw:
        zipped = raw.peek(2)[:2] == b"\x1f\x8b"
        stream = gzip.GzipFile(fileobj=raw) if zipped else raw
        size = 0
        while data := stream.read(_CHUNK):
            size += len(data)
            if zipped and size > _RATIO_GRACE_BYTES:
                if size > MAX_DECOMPRESSED_BYTES:
                    cause = f"it unpacks past the limit of {MAX_DECOMPRESSED_BYTES >> 30} GiB"
                    raise PlugcorefError(cause, str(path))
                if raw.seekable() and size > MAX_COMPRESSION_RATIO * raw.tell():
                    cause = f"it unpacks past the limit of {MAX_COMPRESSION_RATIO} times its size"
                    raise PlugcorefError(f"{cause}; if that is expected, unpack it", str(path))
            yield data


def check_writable(path: StrPath) -> None:
    """Fail now, and not after an hour of training."""
    target = Path(path)
    if target.is_dir():
        raise PlugcorefError("cannot write it: it is a folder", str(path))
    if not target.parent.is_dir():
        raise PlugcorefError(f"cannot write it: there is no folder {target.parent}", str(path))
    if not _is_stream(target) and not os.access(target.parent, os.W_OK):
        raise PlugcorefError("cannot write it: the folder is read-only", str(path))
    if target.is_file() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PlugcorefError("cannot write it: the file is read-only", str(path))


def check_text_name(path: StrPath) -> None:
    """No other program would open text under the name of an archive or a binary format."""
    if (suffix := Path(str(path).lower().removesuffix(".gz")).suffix) in _NOT_TEXT:
        cause = f"this is written as text, and not as {suffix}; only .gz compresses it"
        raise PlugcorefError(cause, str(path))


def _is_stream(target: Path) -> bool:
    return target.exists() and not target.is_file()


@contextmanager
def write_bytes(path: StrPath, *, private: bool = False) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only if the block ends without an error."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
    try:
        if _is_stream(Path(path)):  # such as /dev/stdout, which must not be replaced
            with open(path, "wb") as stream:
                yield stream
            return
        # Nameless while the work goes on, so that a killed process leaves nothing behind.
        with tempfile.TemporaryFile(dir=target.parent) as stream:
            yield stream
            stream.seek(0)
            is_new = private or not target.exists()
            mode = (0o600 if private else 0o666) if is_new else stat.S_IMODE(target.stat().st_mode)
            with open(draft, "xb", opener=partial(os.open, mode=mode)) as copy:
                shutil.copyfileobj(stream, copy)
                copy.flush()
                os.fsync(copy.fileno())
        if not is_new:  # the umask may have taken something off
            draft.chmod(mode)
        os.replace(draft, target)
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.filename not in (None, str(draft), str(path)):
            raise
        raise PlugcorefError(f"cannot write it: {error.strerror}", str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def write_text(path: StrPath) -> Iterator[IO[str]]:
    """As `write_bytes`, in UTF-8, and compressed if the name ends in .gz."""
    check_text_name(path)
    with write_bytes(path) as raw:
        zipped = None
        if str(path).lower().endswith(".gz"):
            zipped = gzip.GzipFile("", "wb", compresslevel=6, fileobj=raw, mtime=0)
        text = io.TextIOWrapper(cast("IO[bytes]", zipped or raw), encoding="utf-8", newline="")
        try:
            yield text
        except UnicodeEncodeError:
            raise PlugcorefError(
                "cannot write text with an unpaired surrogate", str(path)
            ) from None
        finally:
            text.detach()
            if zipped:
                size = zipped.tell()
                zipped.close()
        if (
            zipped
            and raw.seekable()
            and size > max(_RATIO_GRACE_BYTES, MAX_COMPRESSION_RATIO * raw.tell())
        ):
            cause = f"it would unpack past the limit of {MAX_COMPRESSION_RATIO} times its size"
            raise PlugcorefError(f"{cause}; leave out .gz", str(path))
