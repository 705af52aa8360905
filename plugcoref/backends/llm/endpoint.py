"""An OpenAI-compatible server, with a cache of its replies so that an interrupted run resumes."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections import Counter
from typing import Any
from urllib.parse import urlsplit

from ...errors import FatalError, PlugcorefError, quote
from ...extras import require
from ...files import cache_folder, write_text
from .prompts import Prompting, Turn

# Not OPENAI_API_KEY: a key for one service must not go to whichever server is named.
KEY_VARIABLE = "PLUGCOREF_API_KEY"
_RETRIES = 4
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_FENCED = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)


class EndpointGenerator:
    def __init__(self, url: str, model: str, timeout: float) -> None:
        require("llm", "an endpoint", "openai")
        import openai

        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise PlugcorefError("the endpoint must be a URL such as http://HOST:PORT/v1")
        if parts.username or parts.password or parts.query:
            raise PlugcorefError(f"the endpoint takes no credentials or query; set {KEY_VARIABLE}")
        self._url, self._model = url, model
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        # The client retries time-outs, 429 and 5xx with backoff, and honours Retry-After.
        self._client = openai.OpenAI(
            base_url=url, api_key=self._key or "none", timeout=timeout, max_retries=_RETRIES
        )

    def answer(self, turn: Turn, prompting: Prompting, repairs: Counter[str]) -> str:
        budget = sum(len(word) // 3 + 6 for word in turn.words) + 32
        text, whole = self._reply(turn, budget)
        if not whole:
            text, whole = self._reply(turn, 3 * budget)
            repairs["truncated replies"] += not whole
        text = _THINKING.sub("", text)
        return fenced[1] if (fenced := _FENCED.search(text)) else text

    def _reply(self, turn: Turn, budget: int) -> tuple[str, bool]:
        request = {"model": self._model, "messages": turn.messages, "max_tokens": budget}
        key = hashlib.sha256(json.dumps([self._url, request]).encode()).hexdigest()
        path = cache_folder() / "replies" / f"{key}.json"
        try:
            text, whole = json.loads(path.read_bytes())
        except (OSError, ValueError, TypeError):
            text, whole = self._ask(request)
            path.parent.mkdir(parents=True, exist_ok=True)
            with write_text(path) as stream:
                json.dump([text, whole], stream)
        return text, whole

    def _ask(self, request: dict[str, Any]) -> tuple[str, bool]:
        import openai

        try:
            choice = self._client.chat.completions.create(**request, temperature=0).choices[0]
            return str(choice.message.content or ""), choice.finish_reason != "length"
        except openai.APITimeoutError:
            cause = f"it did not answer in time, in {_RETRIES + 1} tries; raise -timeout"
        except openai.APIConnectionError:
            cause = f"cannot connect to it, in {_RETRIES + 1} tries"
        except openai.APIStatusError as error:
            said = error.message.replace(self._key, "[key]") if self._key else error.message
            hint = f"; is {KEY_VARIABLE} set?" if error.status_code in (401, 403) else ""
            cause = f"it refused the request: {quote(said, 200)}{hint}"
        except (openai.OpenAIError, AttributeError, TypeError, IndexError, ValueError):
            cause = "its reply is no chat completion; does the address end in /v1?"
        raise FatalError(f"{cause}. Replies so far are cached, so a rerun resumes", self._url)
