"""What the pickles of models in format version 2 call as they are opened."""

from __future__ import annotations

import json

from ..modelfile.config import ModelConfig, typed
from ..modelfile.upgrade import upgraded
from ..pipeline.loading import LoadOptions
from ..plugins.assembly import plugins_in
from ..state import Arrays, State
from .model import Model
from .restoring import restore

Opening = LoadOptions


def unpickled(token: str, config: str, arrays: Arrays, options: LoadOptions) -> Model:
    raw, arrays = upgraded(json.loads(config), arrays, 2)
    del raw["kind"]
    options = options._replace(plugins=plugins_in(options.plugins))
    return Model(restore(State(typed(raw, ModelConfig), arrays), options), options)
