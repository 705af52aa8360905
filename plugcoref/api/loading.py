"""`load`: from a model file to a model."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, cast

from ..data import is_packed, model_file
from ..modelfile.archive import about_file, read_archive
from ..modelfile.config import ModelConfig
from ..pipeline.ensemble import check_alike, joined
from ..pipeline.loading import LoadOptions
from ..plugins.assembly import plugins_in
from ..util.errors import PlugcorefError
from ..util.files import StrPath
from .model import Model
from .restoring import restore

_OF_ANY_MODEL = {"language", "device", "quantize"}


def load(
    path: StrPath | Sequence[StrPath] | None = None,
    *,
    approach: object = None,
    extractor: object = None,
    perceptron: object = None,
    clusterer: object = None,
    features: object = None,
    mentions: object = None,
    backend: object = None,
    **options: Any,
) -> Model:
    """Open a model.

    A model file never runs code by itself. So the plugins that it was trained with must be
    installed, or be passed again under the names that `train` took them by.

    Args:
        path: A model file, a folder that `plugcoref download` has made, or the bundled "english",
            "english-fast" or "multilingual". A list of those gives their ensemble. By default it
            is "english", which hands text in any other language to "multilingual".
        approach: The approach, if it is not installed.
        extractor: The search space, likewise.
        perceptron: The decoder, likewise.
        clusterer: A clusterer, which may also replace the model's own.
        features: The features, if they are not installed.
        mentions: A finder that is not installed, or a `find_mentions` to go on from the model's.
        backend: The backend, if it is not installed.
        **options: Settings for this run, such as `device`, `language`, `parser` and `scheme`.
            `plugcoref-predict -help` lists them.
    """
    plugins = plugins_in(locals())
    is_one = path is None or isinstance(path, str | os.PathLike)
    named = list(cast("Sequence[StrPath]", [path] if is_one else path))
    given = LoadOptions.of(plugins | with_packed_encoder(named, options) | {"backend": backend})
    asked = {name for name, value in given.settings.items() if value is not None}
    is_default = path is None and not (given.plugins or backend or asked - _OF_ANY_MODEL)
    given, paths = given._replace(is_default=is_default), list(map(model_file, named))
    if not paths:
        raise PlugcorefError("the list of models is empty")
    files = [read_archive(each, ModelConfig) for each in paths]
    for each, file in zip(paths[1:], files[1:], strict=True):
        with about_file(each):
            check_alike(files[0].config, file.config)
    with about_file(" and ".join(map(str, paths))):
        return Model(restore(joined(files), given), given)


def with_packed_encoder(paths: Sequence[StrPath], options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, with the encoder of the folder that `plugcoref download` has made, if any."""
    folders = [os.path.abspath(path) for path in paths if is_packed(path)]
    return (
        {**options, "encoder": folders[0]}
        if folders and not options.get("encoder")
        else dict(options)
    )
