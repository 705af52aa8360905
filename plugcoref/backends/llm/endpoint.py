"""A language model behind an OpenAI-compatible server."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import openai

from ...util.errors import FatalError, PlugcorefError, quote
from ...util.replies import Replies
from .connection import FAILED_GENERATION, KEY_VARIABLE, REDIRECT, RETRIES, client_for
from .prompts import Prompt, Prompting, is_copy

_REASONING_ROOM = (4096, 16384, 65536)  # tokens beside the answer's, tried in turn
_THINKING = re.compile(r"\A.*?</think>|\A\s*<think>.*", re.DOTALL)  # a template may hold the opener
_FENCED = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)
_OF_ONE_REQUEST = (400, 413, 422)  # statuses
_OF_THE_ACCOUNT = (401, 402)
_MODERATION = re.compile(r"moderat|flagged|guardrail|content.?(policy|filter)|safety", re.I)


class _Reply(NamedTuple):
    text: str  # without its reasoning
    is_whole: bool
    has_reasoned: bool
    model: object  # that the server says it ran


class EndpointGenerator:
    def __init__(self, url: str, model: str, timeout: float) -> None:
        self._url, self._model = url, model
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._client = client_for(url, self._key, timeout)
        # Reasoning models refuse these two, and are then asked otherwise.
        self._limit_name, self._sampling = "max_tokens", {"temperature": 0}
        self._room = 0  # for reasoning, once the model has shown that it needs some
        self._key_works = False

    def answer(
        self, turn: Prompt, prompting: Prompting, repairs: Counter[str], replies: Replies | None
    ) -> str:
        request = self._url, self._model, turn.messages
        if kept := replies and replies.get(request):
            text, is_whole = kept
        else:
            text, is_whole, _, model = self._reply(turn)
            if not is_copy(text, turn, prompting):
                cause = "the endpoint's reply does not copy most of the text"
                raise PlugcorefError(f"{cause}: {self._quoted(text)}")
            if replies:
                replies.put(request, [text, is_whole], model)
        repairs["truncated replies"] += not is_whole
        return str(text)

    def _reply(self, turn: Prompt) -> _Reply:
        budget, room = sum(len(word) // 3 + 6 for word in turn.words) + 32, self._room
        reply = self._ask(turn, budget + room)
        if not reply.is_whole and _is_answer(reply, turn):
            reply = self._ask(turn, 3 * budget + room)
        for more in (more for more in _REASONING_ROOM if more > room):
            if reply.is_whole or (_is_answer(reply, turn) and not reply.has_reasoned):
                break
            if (reply := self._ask(turn, 3 * budget + more)).is_whole:
                self._room = more
        if not (reply.is_whole or _is_answer(reply, turn)):
            raise PlugcorefError("the endpoint's model ran out of tokens before it answered")
        text = fenced[1] if (fenced := _FENCED.search(reply.text)) else reply.text
        if not text.strip():
            raise PlugcorefError("the endpoint's reply is empty")
        return reply._replace(text=text)

    def _ask(self, turn: Prompt, limit: int) -> _Reply:
        asked: dict[str, Any] = {self._limit_name: limit, **self._sampling}
        request: dict[str, Any] = {"model": self._model, "messages": turn.messages}
        try:
            completion = self._client.chat.completions.create(**request, extra_body=asked)
            self._key_works = True
            return _reply_of(completion, turn)
        except openai.APITimeoutError:
            cause = f"it did not answer in time, in {RETRIES + 1} tries; raise -timeout"
        except openai.APIConnectionError:
            cause = f"cannot connect to it, in {RETRIES + 1} tries"
        except openai.APIStatusError as error:
            if error.status_code in _OF_ONE_REQUEST and self._drop_refused(error.message, asked):
                return self._ask(turn, limit)
            raise self._refusal(error) from None
        except (openai.OpenAIError, AttributeError, TypeError, LookupError, ValueError):
            cause = "its reply is no chat completion; does the address end in /v1?"
        raise FatalError(cause, self._url)

    def _refusal(self, error: openai.APIStatusError) -> PlugcorefError:
        """It is fatal unless the next document may fare better."""
        status, headers = error.status_code, error.response.headers
        if REDIRECT in headers:
            cause = f"it redirects to {self._quoted(headers[REDIRECT])}, where nothing was sent"
            return FatalError(f"{cause}; name that server if the text may go there", self._url)
        has_failed = FAILED_GENERATION in headers
        said = self._quoted(json.loads(headers[FAILED_GENERATION]) if has_failed else error.message)
        if has_failed and status not in _OF_THE_ACCOUNT:
            return PlugcorefError(f"the endpoint failed to answer: {said}")
        is_moderated = status == 403 and (self._key_works or _MODERATION.search(error.message))
        if is_moderated or status in _OF_ONE_REQUEST:
            return PlugcorefError(f"the endpoint refused it: {said}")
        hint = f"; is {KEY_VARIABLE} set?" if status in (401, 403) else ""
        return FatalError(f"it refused the request: {said}{hint}", self._url)

    def _quoted(self, said: object) -> str:
        return quote(str(said).replace(self._key, "[key]") if self._key else said, 200)

    def _drop_refused(self, message: str, asked: Mapping[str, Any]) -> bool:
        """Says whether the same can now be asked in another way."""
        is_unsupported = re.search(r"support|max_completion_tokens", message, re.IGNORECASE)
        if "max_tokens" in asked and "max_tokens" in message and is_unsupported:
            self._limit_name = "max_completion_tokens"
        elif "temperature" in asked and "temperature" in message.lower():
            self._sampling = {}
        else:
            return False
        return True


def _reply_of(completion: Any, turn: Prompt) -> _Reply:
    choice = completion.choices[0]
    message, fields = choice.message, choice.message.model_extra or {}
    parts = message.content
    if not isinstance(parts, list):
        parts = [{"type": "text", "text": str(parts or "")}]
    kinds = {part["type"] for part in parts}
    is_refused = "refusal" in kinds or getattr(message, "refusal", None)
    if is_refused or choice.finish_reason == "content_filter":
        raise PlugcorefError("the endpoint filtered its reply, or its model refused")
    whole = "".join(part["text"] for part in parts if part["type"] == "text")
    is_quoted = "think>" in "".join(turn.words) and not whole.lstrip().startswith("<think>")
    text = whole if is_quoted else _THINKING.sub("", whole, count=1)
    details = getattr(completion.usage, "completion_tokens_details", None)
    apart = fields.get("reasoning_content"), fields.get("reasoning"), "thinking" in kinds
    has_reasoned = text != whole or any(apart) or bool(getattr(details, "reasoning_tokens", 0))
    is_whole = choice.finish_reason not in ("length", "model_length")
    return _Reply(text, is_whole, has_reasoned, [completion.model, completion.system_fingerprint])


def _is_answer(reply: _Reply, turn: Prompt) -> bool:
    """Whether it starts to copy the text. Reasoning that was cut off need not have any mark."""
    bare = re.sub(r"\A\s*```\w*|</?e?\d*>?|\|\S*|&#?\w+;", "", reply.text)
    copied, words = (re.sub(r"\W", "", text)[:8] for text in (bare, "".join(turn.words)))
    return bool(bare.strip()) and words.startswith(copied[: len(words)])
