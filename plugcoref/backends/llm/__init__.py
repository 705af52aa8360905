"""Coreference as text generation: a language model copies the text and tags its entities."""

from __future__ import annotations

from ...pipeline.loading import Loading
from ...pipeline.stages import Fitted, Resolver
from ...pipeline.training import Training
from .settings import Settings

__all__ = ["Settings", "fit", "restore"]


def fit(training: Training) -> Fitted:
    from .training import fit_resolver

    return fit_resolver(training)


def restore(loading: Loading) -> Resolver:
    from .resolver import restore_resolver

    return restore_resolver(loading)
