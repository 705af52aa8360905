"""An endpoint's replies to one run, kept so that it can be resumed within a long document."""

from __future__ import annotations

import json
from typing import Any

from .cache import Cache, Key
from .errors import EndpointChanged


class Replies:
    def __init__(self, run: str) -> None:
        self._replies, self._models = Cache("replies", run), Cache("replies", f"{run}-models")
        self._earlier_models = {file.name for file in self._models.files()}

    def get(self, request: object) -> Any:
        data = self._replies.get(Key(request))
        return json.loads(data) if data else None

    def put(self, request: object, reply: object, model: object) -> None:
        """`model` is what the endpoint says that it ran. It must have run that before the stop."""
        key = Key(model)
        if self._earlier_models and key.name not in self._earlier_models:
            raise EndpointChanged("the endpoint's model has changed since the stopped run")
        self._earlier_models = set()  # once, since a service may name each of its machines
        if self._models.get(key) is None:
            self._models.put(key, b"")
        self._replies.put(Key(request), json.dumps(reply).encode())

    def clear(self) -> None:
        self._replies.clear()
        self._models.clear()
        self._earlier_models = set()
