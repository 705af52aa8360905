"""Coreference resolution in which an approach is a search space and a decoder.

The names listed here are the public API, with `plugcoref.analysis` and the modules that `__all__`
names. They are imported when first used, so that the commands start quickly.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import telemetry
from ._version import __version__ as __version__

telemetry.switch_off()

if TYPE_CHECKING:
    from . import clusterers, costs, decoders, perceptrons, testing
    from .api import Model, load, train, train_many
    from .api.inspection import Inspection, inspect
    from .corpus import Annotated, Annotation, Document, Entity, Link, Mention, Quotation
    from .errors import PlugcorefError, PlugcorefWarning
    from .evaluation import Protocol, Score, Scores, macro_average, score
    from .evaluation.matching import MatchedDocument, conll_f1, match_mentions
    from .experiments.comparing import compare
    from .experiments.comparison import Comparison, Run, System
    from .formats import Format, read, write
    from .formats.antecedents import read_antecedents, write_antecedents
    from .formats.ecbplus import read_ecbplus
    from .formats.outputs import open_output
    from .graph import Arcs, GraphMention, MentionGraph
    from .lang import Language
    from .pipeline.explanation import Explanation
    from .pipeline.history import Epoch, History
    from .pipeline.learners import TrainingExample
    from .search.approach import Approach
    from .search.entities import Entities
    from .syntax.written import as_written

__all__ = [
    "Annotated",
    "Annotation",
    "Approach",
    "Arcs",
    "Comparison",
    "Document",
    "Entities",
    "Entity",
    "Epoch",
    "Explanation",
    "Format",
    "GraphMention",
    "History",
    "Inspection",
    "Language",
    "Link",
    "MatchedDocument",
    "Mention",
    "MentionGraph",
    "Model",
    "PlugcorefError",
    "PlugcorefWarning",
    "Protocol",
    "Quotation",
    "Run",
    "Score",
    "Scores",
    "System",
    "TrainingExample",
    "as_written",
    "clusterers",
    "compare",
    "conll_f1",
    "costs",
    "decoders",
    "inspect",
    "load",
    "macro_average",
    "match_mentions",
    "open_output",
    "perceptrons",
    "read",
    "read_antecedents",
    "read_ecbplus",
    "score",
    "testing",
    "train",
    "train_many",
    "write",
    "write_antecedents",
]

_HOMES = {
    name: module
    for module, names in {
        "corpus": "Annotated Annotation Document Entity Link Mention Quotation",
        "errors": "PlugcorefError PlugcorefWarning",
        "evaluation": "Protocol Score Scores macro_average score",
        "evaluation.matching": "MatchedDocument conll_f1 match_mentions",
        "formats.outputs": "open_output",
        "formats.ecbplus": "read_ecbplus",
        "formats": "Format read write",
        "formats.antecedents": "read_antecedents write_antecedents",
        "api": "Model load train train_many",
        "api.inspection": "Inspection inspect",
        "experiments.comparing": "compare",
        "experiments.comparison": "Comparison Run System",
        "pipeline.history": "Epoch History",
        "graph": "Arcs GraphMention MentionGraph",
        "lang": "Language",
        "pipeline.explanation": "Explanation",
        "pipeline.learners": "TrainingExample",
        "search.approach": "Approach",
        "syntax.written": "as_written",
        "search.entities": "Entities",
    }.items()
    for name in names.split()
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _HOMES:
            return getattr(import_module(f".{_HOMES[name]}", __name__), name)
        if name in __all__:
            return import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
