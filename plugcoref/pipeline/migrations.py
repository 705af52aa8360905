"""Brings the configuration of an older model file up to date. It only ever adds keys."""

from __future__ import annotations

from typing import Any

_SIZES_OF_VERSION_1 = {
    "pair_width": 160,
    "product_width": 256,
    "coarse_width": 96,
    "coarse_reach": 400,
    "coarse_kept": 12,
}


def migrated(config: dict[str, Any], version: int) -> dict[str, Any]:
    return _from_version_1(config) if version < 2 else config


def _from_version_1(config: dict[str, Any]) -> dict[str, Any]:
    """Spells out what version 1 did for every model."""
    added: dict[str, Any] = {"attribute_version": 1, "languages": {"en": 1}}
    if "language" in config:  # which chose the tokenizer alone
        added["recognises_language"] = True
    else:
        added["language"] = "auto"
    if "plugins" in config:
        added |= {"hooks": [], "arc_features": [], "knots": {}, "features_as_text": True}
        added["default_clusterer"] = "distinct_names"
    if isinstance(network := config.get("network"), dict):
        added["network"] = network | _SIZES_OF_VERSION_1
    for name in ("anaphoricity_detector", "ranker"):  # which are whole models
        if isinstance(inner := config.get(name), dict):
            added[name] = _from_version_1(inner)
    return config | added
