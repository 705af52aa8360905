"""Which code and files some work was done with, so that only the same work is resumed."""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

from . import plugin_inputs

Code = dict[str, list[str]]
"""By name: a library's version alone, or else a digest and a path.

Those are of a module, or of a file or folder that a plugin has read.
"""

PLUGIN_FILE_PREFIX = "plugcoref_plugin_"  # of the modules that are made from a FILE.py

_OWN_FOLDER = Path(__file__).parents[1]
_OWN_SOURCES = (".py", ".txt", ".json", ".j2")
_SCRIPT = ("__main__", "__mp_main__")
_INSTALLED = frozenset(("site-packages", "dist-packages"))
_FILE, _FOLDER = "the file ", "the folder "  # which start the names of what plugins have read
_PROGRAM = "perhaps the program or server that a plugin asks"
_plugin_packages: set[str] = set()
_installed_plugins: set[str] = set()
_seen: dict[str, tuple[object, Code]] = {}  # a module's entry stays as it was when first seen


class _Read(NamedTuple):
    entry: list[str]
    stamp: object  # which changes when the file does, and is quick to get
    modules: set[str]  # that may still hold what was read


_read: dict[str, _Read] = {}


def follow(module: str, *, is_installed: bool = False) -> None:
    """A plugin's package is known by its files, even where it is installed and has a version.

    From now on, so is whatever it reads. Call this before each import of the plugin.
    """
    if (package := module.partition(".")[0]) == "plugcoref":
        return
    _plugin_packages.add(package)
    if is_installed:
        _installed_plugins.add(package)
    plugin_inputs.watch(_owner_of, _note_input)
    _forget_readers_of_edited_data()


def _owner_of(name: str, file: str) -> plugin_inputs.Owner:
    package = name.partition(".")[0]
    if package == "plugcoref" or package in sys.stdlib_module_names:
        return "plugcoref" if package == "plugcoref" else "python"
    if package in _plugin_packages:
        return "plugin"
    return "library" if _is_library(package, file) else "user"


def _note_input(kind: plugin_inputs.Kind, path: str, modules: set[str]) -> None:
    """A relative path stays so, since it names another file in another working folder."""
    name = {"file": _FILE + path, "folder": _FOLDER + path, "program": _PROGRAM}[kind]
    if kind == "file" and os.path.exists(path) and not os.path.isfile(path):
        return
    earlier, stamp = _read.get(name), _stamp(path)
    if earlier is None or earlier.stamp != stamp:
        readers = earlier.modules if earlier else set()
        _read[name] = _Read([_state_on_disk(name, path), path], stamp, readers)
    _read[name].modules.update(modules)


def _stamp(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _forget_readers_of_edited_data() -> None:
    """So that the next import reads the data anew. A FILE.py may hold on to any such module."""
    for name, (entry, stamp, modules) in list(_read.items()):
        state, path = entry
        if modules and stamp != _stamp(path) and state != _state_on_disk(name, path):
            packages = {module.partition(".")[0] for module in modules} - {*_SCRIPT}
            for module in list(sys.modules):
                if module.partition(".")[0] in packages or module.startswith(PLUGIN_FILE_PREFIX):
                    del sys.modules[module]
            _read[name] = _Read(["", path], stamp, set())


def follows_plugins() -> bool:
    """Whether any plugin that is not built in has been loaded."""
    return bool(_plugin_packages)


def code_mark() -> object:
    """It changes whenever `loaded_code` may have, and is quick to get."""
    return len(sys.modules), len(_read)


def loaded_code() -> Code:
    """All that this process has imported, but for the standard library, and its plugins' data."""
    code = {"plugcoref": [own_digest(), ""]}
    for name, module in list(sys.modules.items()):
        if isinstance(module, ModuleType):
            loading = vars(module).get("__spec__") or module  # a reload makes a new spec
            if name not in _seen or _seen[name][0] is not loading:
                _seen[name] = loading, _entry(name, module)
            code |= _seen[name][1]
    return code | {name: read.entry for name, read in list(_read.items())}


def is_data(name: str) -> bool:
    """Whether an entry of `Code` is of something that a plugin has read."""
    return name.startswith((_FILE, _FOLDER, _PROGRAM))


def paths_in(code: Code) -> list[str]:
    """Its files, without the folders that were only listed."""
    return [entry[1] for name, entry in code.items() if entry[1:] and not name.startswith(_FOLDER)]


def loaded_paths() -> list[str]:
    """Of all the modules and plugins' data that this process has read. It digests none of them."""
    modules = (module for module in list(sys.modules.values()) if isinstance(module, ModuleType))
    files = (vars(module).get("__file__") for module in modules)
    data = paths_in({name: read.entry for name, read in list(_read.items())})
    return [*(file for file in files if isinstance(file, str)), *data]


def first_difference(own: Code, other: Code) -> str | None:
    """Of the sources and data files that two processes have both read."""
    for name in own.keys() & other.keys():
        (state, *path), (others_state, *_) = own[name], other[name]
        is_compared = name == "plugcoref" or name.startswith(_FILE) or "".join(path).endswith(".py")
        if is_compared and state and others_state and state != others_state:
            return name
    return None


def _entry(name: str, module: ModuleType) -> Code:
    package, file = name.partition(".")[0], vars(module).get("__file__")
    if not isinstance(file, str) or package in sys.stdlib_module_names:
        return {}
    if file.endswith(".py") and file.startswith(f"{_OWN_FOLDER}{os.sep}"):
        return {}
    if _is_library(package, file):
        version = getattr(sys.modules.get(package), "__dict__", {}).get("__version__")
        if isinstance(version, str) or name in _SCRIPT:
            return {package: [_installed_version(package) or version]} if version else {}
    key = file if name in _SCRIPT or name.startswith(PLUGIN_FILE_PREFIX) else name
    return {key: [files_digest([file]), os.path.abspath(file)]}


def _is_library(package: str, file: str) -> bool:
    is_followed = package == "plugcoref" or package in _plugin_packages
    return not (is_followed or _INSTALLED.isdisjoint(file.split(os.sep)))


@cache
def _installed_version(package: str) -> str | None:
    """None where the distribution has another name than its package."""
    from importlib import metadata

    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def first_change(earlier: Mapping[str, list[str]]) -> str | None:
    """The name of an entry that is now otherwise. What is not imported is read on disk."""
    now = loaded_code()
    for name, (state, *path) in earlier.items():
        if name in now and not is_data(name):
            current = now[name][0]
        else:
            current = _state_on_disk(name, *path) if path else _installed_version(name) or state
        if name == _PROGRAM or state != current:
            return name
    return None


def _state_on_disk(name: str, path: str) -> str:
    if name.startswith(_FOLDER):
        with suppress(OSError):
            names = sorted(set(os.listdir(path)) - {"__pycache__"})
            return hashlib.sha256(ascii(names).encode()).hexdigest()
    return files_digest([path])


def code_for(code: Code, own_plugins: Collection[str]) -> Code:
    """That part of it on which work with these plugins of the user's may depend.

    The script that asks for the work is no such part, and nor is another FILE.py.
    """
    files = {os.path.abspath(name.rpartition(".py")[0] + ".py") for name in own_plugins}

    def matters(name: str, path: str = "") -> bool:
        if not path or name.partition(".")[0] == "plugcoref":
            return True
        if is_data(name):
            return bool(own_plugins or _installed_plugins)
        if name.endswith(".py"):  # a script or a FILE.py, which go by their paths
            return path in files
        return bool(own_plugins) or name.partition(".")[0] in _installed_plugins

    return {name: entry for name, entry in code.items() if matters(name, *entry[1:])}


def forget_edited(kept: Collection[str]) -> None:
    """If a plugin or a module of its own was edited, the next import reads all of them anew."""
    entries = {
        name: (state, path[0])
        for name, (_, code) in _seen.items()
        for state, *path in code.values()
        if name not in kept and path and path[0].endswith(".py")
        if not _is_library(name.partition(".")[0], path[0])
    }
    if any(state != files_digest([path]) for state, path in entries.values()):
        for name in entries:
            sys.modules.pop(name, None)
            del _seen[name]


@cache
def own_digest() -> str:
    digest = hashlib.sha256()
    for folder, _, names in sorted(os.walk(_OWN_FOLDER)):
        for name in sorted(name for name in names if name.endswith(_OWN_SOURCES)):
            with open(os.path.join(folder, name), "rb", buffering=0) as stream:
                digest.update(stream.read())
    return digest.hexdigest()


def files_digest(paths: Iterable[object]) -> str:
    """Of those values that name files or folders. A folder, such as an encoder's, is not read."""
    digest = hashlib.sha256()
    for path in (Path(path) for path in paths if isinstance(path, str | os.PathLike) and path):
        try:
            if path.is_dir():
                files = ((file, file.stat()) for file in sorted(path.rglob("*")) if file.is_file())
                digest.update(repr([(f.name, s.st_size, s.st_mtime_ns) for f, s in files]).encode())
            elif path.is_file():
                with path.open("rb") as stream:
                    digest.update(hashlib.file_digest(stream, "sha256").digest())
        except OSError:  # too long for a name, or unreadable, which its user will report
            continue
    return digest.hexdigest()


def bodies_of(value: object) -> object:
    """What the functions in a value say, for those of a notebook, which have no file."""
    if isinstance(value, Mapping):
        return [bodies_of(item) for item in value.values()]
    if isinstance(code := getattr(value, "__code__", value), CodeType):
        return [code.co_code.hex(), code.co_names, [bodies_of(item) for item in code.co_consts]]
    return value if isinstance(value, str | int | float) else None
