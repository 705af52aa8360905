"""From a model file to the parts of a model, whether it is one or an ensemble."""

from __future__ import annotations

from ..modelfile.config import ModelFile
from ..pipeline.ensemble import check_alike, ensemble_of, members_of
from ..pipeline.instance import AnaphoricityFilter
from ..pipeline.loading import LoadOptions, load_parts
from ..pipeline.parts import ModelParts
from ..settings import GraphSettings
from ..state import State, section
from ..util.settings import make_settings


def restore(file: ModelFile, options: LoadOptions) -> ModelParts:
    members = members_of(file)
    for other in members[1:]:
        check_alike(file.config, other.config)
    loaded = [load_parts(member, options, _anaphoricity(member)) for member in members]
    parts = ensemble_of(file.config, loaded) if loaded[1:] else loaded[0]
    parts.options()  # which refuses a wrong scheme
    return parts


def _anaphoricity(file: ModelFile) -> AnaphoricityFilter | None:
    if not (stored := file.config.pipeline) or not stored.anaphoricity:
        return None
    from ..anaphoricity.detector import restored
    from ..anaphoricity.filtering import DetectorFilter

    detector = restored(State(stored.anaphoricity, section("anaphoricity", file.arrays)))
    return DetectorFilter(
        detector, make_settings(GraphSettings, file.config.backend.settings).prune
    )
