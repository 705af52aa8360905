"""Tokenizing a user's text so that none of it becomes a special token."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any


def plain_ids(tokenizer: Any, texts: Sequence[str]) -> list[list[int]]:
    """A SentencePiece vocabulary has "</s>" as a piece, so `split_special_tokens` is not enough."""
    special = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}

    def encoded(parts: Sequence[str]) -> list[list[int]]:
        result = tokenizer(list(parts), add_special_tokens=False, split_special_tokens=True)
        return list(result["input_ids"])

    def mended(ids: list[int]) -> list[int]:
        found = special.intersection(ids)
        spelt = {id: encoded(tokenizer.convert_ids_to_tokens(id)) for id in found}
        parts = (part for id in ids for part in spelt.get(id, [[id]]))
        return [id for part in parts for id in part if id not in special] if found else ids

    return list(map(mended, encoded(texts)))
