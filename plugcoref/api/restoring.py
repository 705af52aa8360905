"""From a model file to the parts of a model, whether it is one or an ensemble."""

from __future__ import annotations

from collections.abc import Sequence

from ..modelfile.config import ModelFile
from ..pipeline.ensemble import check_alike, ensemble_of, members_of
from ..pipeline.instance import AnaphoricityFilter
from ..pipeline.loading import LoadOptions, load_parts
from ..pipeline.parts import ModelParts
from ..plugins.backends import backend_again
from ..settings import GraphSettings
from ..state import State, section
from ..util.registry import installed
from ..util.settings import make_settings, settings_in


def restore(file: ModelFile, options: LoadOptions) -> ModelParts:
    members = members_of(file)
    for other in members[1:]:
        check_alike(file.config, other.config)
    own = zip(members, _options_of_each(members, options), strict=True)
    loaded = [load_parts(member, given, _anaphoricity(member)) for member, given in own]
    parts = ensemble_of(file.config, loaded) if loaded[1:] else loaded[0]
    parts.options()  # which refuses a wrong scheme
    return parts


def _options_of_each(members: Sequence[ModelFile], options: LoadOptions) -> list[LoadOptions]:
    """Where the backends differ, each gets the settings that it has, and any that none has."""
    names = [member.config.backend.name for member in members]
    if len(set(names)) == 1:
        return [options] * len(members)
    backends = [None if name in installed("backends") else options.backend for name in names]
    known = [settings_in(backend_again(*own).Settings) for own in zip(names, backends, strict=True)]
    unknown = options.settings.keys() - set().union(*known)
    return [
        options._replace(
            backend=backend,
            settings={n: v for n, v in options.settings.items() if n in own or n in unknown},
        )
        for backend, own in zip(backends, known, strict=True)
    ]


def _anaphoricity(file: ModelFile) -> AnaphoricityFilter | None:
    if not (stored := file.config.pipeline) or not stored.anaphoricity:
        return None
    from ..anaphoricity.detector import restored
    from ..anaphoricity.filtering import DetectorFilter

    detector = restored(State(stored.anaphoricity, section("anaphoricity", file.arrays)))
    return DetectorFilter(
        detector, make_settings(GraphSettings, file.config.backend.settings).prune
    )
