"""Messages and pieces of answers as token ids. Users' text never becomes a special token."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from ...util.errors import PlugcorefError
from ..neural.encoder.plain_tokens import plain_ids
from .grammar import END
from .prompts import Message

_SLOT = re.compile("\0(\\d+)\0")


class Chat:
    def __init__(self, tokenizer: Any, name: str) -> None:
        if not tokenizer.chat_template:
            raise PlugcorefError(f"{name!r} has no chat template; use an instruction-tuned model")
        self.tokenizer = tokenizer
        closing = self._frame(["user", "assistant"], reply=False)[-1].lstrip()
        self.end: int = [*self._encode(closing, special=True), tokenizer.eos_token_id][0]
        # Some vocabularies put a space before whatever is encoded on its own.
        self._anchor = (
            "" if tokenizer.decode([*self._encode("a"), *self._encode("|")]) == "a|" else "\n"
        )
        self.piece = lru_cache(maxsize=1 << 16)(self._piece)

    def _encode(self, text: str, *, special: bool = False) -> list[int]:
        if not special:
            return plain_ids(self.tokenizer, [text])[0]
        encoded = self.tokenizer(text, add_special_tokens=False, split_special_tokens=False)
        return list(encoded["input_ids"])

    def _frame(self, roles: Sequence[str], *, reply: bool) -> list[str]:
        """The template's own text, alternating with the numbers of the messages."""
        slots = [{"role": role, "content": f"\0{at}\0"} for at, role in enumerate(roles)]
        text = self.tokenizer.apply_chat_template(
            slots, add_generation_prompt=reply, tokenize=False
        )
        return _SLOT.split(text)

    def _piece(self, text: str) -> tuple[int, ...]:
        if text == END:
            return (self.end,)
        ids = self._encode(self._anchor + text)[len(self._encode(self._anchor)) :]
        return tuple(ids or [self.tokenizer.unk_token_id or 0])

    def pieces(self, texts: Iterable[str]) -> tuple[int, ...]:
        return tuple(id for text in texts for id in self.piece(text))

    def prompt(self, messages: Sequence[Message]) -> list[int]:
        ids = []
        for at, part in enumerate(self._frame([m["role"] for m in messages], reply=True)):
            text = messages[int(part)]["content"] if at % 2 else part
            ids += self._encode(text, special=not at % 2)
        return ids
