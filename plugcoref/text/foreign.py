"""Notices raw text that is plainly not in English."""

from __future__ import annotations

import re

from ..lang.en.words import CLOSED_CLASS
from ..util.extras import require

_SAMPLE = 2000  # characters
_ENGLISH = CLOSED_CLASS.keys() - set("a an am as at by do for he i in me no on or".split())
# Over English, in log-odds by the root of the length. English with foreign names reaches 4.
_MARGIN = 5


def foreign_language(text: str) -> str | None:
    """Its ISO 639 code."""
    sample = text[:_SAMPLE].encode(errors="replace").decode()
    words = re.findall(r"[^\W\d_]+", sample)
    is_slight = len(words) < 5 and all(word.isascii() or word.istitle() for word in words)
    # The identifier takes seconds to load, and most English never gets that far.
    if is_slight or 10 * sum(word.lower() in _ENGLISH for word in words) >= len(words):
        return None
    require("text", "raw text", "py3langid")
    import py3langid

    scores = dict(py3langid.rank(sample))
    best = max(scores, key=scores.__getitem__)
    is_clear = scores[best] - scores["en"] > _MARGIN * len(sample.encode()) ** 0.5
    return str(best) if is_clear and best != "zxx" else None
