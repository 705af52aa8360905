"""Documents and their coreference, as separate immutable values."""

from .annotation import Annotated, Annotation, Entity, Link, Mention, Quotation, Relation
from .document import ROOT, UNATTACHED, Document, Source

__all__ = [
    "ROOT",
    "UNATTACHED",
    "Annotated",
    "Annotation",
    "Document",
    "Entity",
    "Link",
    "Mention",
    "Quotation",
    "Relation",
    "Source",
]
