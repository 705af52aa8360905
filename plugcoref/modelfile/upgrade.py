"""Brings an older model file to the present format version. No other code knows of older ones.

Every default here is a literal, since it is what those versions did, whatever today's is.
"""

from __future__ import annotations

from typing import Any

from ..state import Arrays, prefixed, section
from ..util.errors import damaged

FORMAT_VERSION = 3

Json = dict[str, Any]

_SHARED = {"singletons": None, "random_seed": 23, "scheme": None}
_GRAPH = {"scope": "document", "subtopics": None, "anaphoricity": None, "prune": None}
_SETTINGS: dict[str, Json] = {
    "perceptron": {"n_iter": 7, "cost_scaling": 30.0, "dropout": 0.35},
    "neural": {"n_iter": None, "loss": None, "cost_scaling": None},
    "llm": {
        "tags": "xml",
        "spans": "full",
        "sentences": 4,
        "context": 250,
        "tracker": 30,
        "encoder": None,
        "shots": 0,
        "n_iter": None,
        "learning_rate": 0.0005,
        "minutes": None,
        "lora_rank": 16,
        "decoding": "constrained",
        "quantize": "none",
    },
}
_SIZES = {"pair_width": 160, "product_width": 256, "coarse_width": 96}
_SIZES |= {"coarse_reach": 400, "coarse_kept": 12}
_CLOSING = {"ranking", "closest", "tree", "entity", "easy-first", "multigraph", "lemma"}


def upgraded(config: Json, arrays: Arrays, version: int) -> tuple[Json, Arrays]:
    try:
        if version < 2:
            config = _from_version_1(config)
        return _from_version_2(config, arrays) if version < 3 else (config, arrays)
    except KeyError as error:
        raise damaged(f"it lacks {error}") from None
    except (TypeError, AttributeError, ValueError, IndexError, ZeroDivisionError):
        raise damaged("its configuration has a value of the wrong type") from None


def _from_version_1(config: Json) -> Json:
    added: Json = {"attribute_version": 1, "languages": {"en": 1}}
    if "language" in config:  # which chose the tokenizer alone
        added["recognises_language"] = True
    else:
        added["language"] = "auto"
    if "plugins" in config:
        added |= {"hooks": [], "arc_features": [], "knots": {}, "features_as_text": True}
        added["default_clusterer"] = "distinct_names"
    if "network" in config:
        added["network"] = config["network"] | _SIZES
    for name in config.keys() & {"anaphoricity_detector", "ranker"}:  # which are whole models
        added[name] = _from_version_1(config[name])
    return config | added


def _from_version_2(old: Json, arrays: Arrays) -> tuple[Json, Arrays]:
    if old["backend"] == "checkpoint":
        kept = {name: old[name] for name in ("fingerprint", "code", "status")}
        return {"kind": "checkpoint", **kept, "history": _history(old)}, arrays
    is_detector = old["backend"] == "anaphoricity"
    config, arrays = (_detector if is_detector else _model)(old, arrays)
    return {"kind": "anaphoricity" if is_detector else "resolver", **config}, arrays


def _filled(old: Json, **defaults: Any) -> Json:
    return {
        name: default if old.get(name) is None else old[name] for name, default in defaults.items()
    }


def _detector(old: Json, arrays: Arrays) -> tuple[Json, Arrays]:
    config = {name: old[name] for name in ("detector", "target", "mentions")}
    config |= _filled(old, plugcoref_version="", surface=True, encoder=None, vectors=None)
    config |= _filled(
        old, vocabulary=[], n_iter=None, random_seed=23, features=[], words=[], width=0
    )
    ranker, arrays = _model(old["ranker"], arrays) if "ranker" in old else (None, arrays)
    return config | {"attributes": _attributes(old), "ranker": ranker}, arrays


def _model(old: Json, stored: Arrays) -> tuple[Json, Arrays]:
    name, network = old["backend"], section("network", stored)
    apart = "network/", "entities/", "anaphoricity/", "member "
    own = {key: array for key, array in stored.items() if not key.startswith(apart)}
    arrays = prefixed("backend", network if name == "neural" else own)
    arrays |= prefixed("entities", section("entities", stored))
    pipeline = None if name == "llm" else _pipeline(old)
    if pipeline and name != "neural" and "network" in old:
        pipeline["finder"], arrays = _finder(old, network), arrays | prefixed("finder", network)
    if pipeline and "anaphoricity_detector" in old:
        detector = _detector(old["anaphoricity_detector"], section("anaphoricity", stored))
        pipeline["anaphoricity"] = detector[0]
        arrays |= prefixed("anaphoricity", detector[1])
    members = []
    for number, member in enumerate(old.get("members", []), 2):
        member, own = _model(member, section(f"member {number}", stored))
        members.append(member)
        arrays |= prefixed(f"member {number}", own)
    layout = {1: "plain", 2: "structured"}[old.get("text_rules", 1)]
    origin = _filled(old, plugcoref_version="", without=[]) | {"data": _data_summary(old)}
    return {
        "backend": _backend(old, network),
        "pipeline": pipeline,
        "text": {"language": old["language"], "layout": layout},
        "scheme": _scheme(old),
        "schemes": {corpus: _scheme(each) for corpus, each in old.get("schemes", {}).items()},
        "origin": origin | {"history": _history(old), "kept_epoch": old.get("best_epoch")},
        "members": members,
    }, arrays


def _backend(old: Json, network: Arrays) -> Json:
    name, config = old["backend"], None
    settings = _filled(old, **_SHARED, **_SETTINGS.get(name, {}))
    settings |= {"singletons": None, "language": _attributes(old)["language"]}
    if name != "llm":
        settings |= _filled(old, **_GRAPH) | {"mentions": old["mentions"]}
    if name == "perceptron":
        config = {"hash_bits": old["hash_bits"], "scale": old["score_scale"]}
        config |= _filled(old, feature_names=None)
    elif name == "neural":
        config = _network(old, network)
        ranker, detector = config["ranker"], config["detector"]
        settings |= _network_settings(old, config)
        settings |= {size: ranker[size] for size in (*_SIZES, "probes")}
        settings["candidate_probability"] = (detector and detector["candidate_probability"]) or 1
    elif name == "llm":
        config = {key: old[key] for key in ("template", "zeros", "examples", "remote", "encoder")}
        config |= _filled(old, encoder_revision=None)
    return {"name": name, "settings": settings | old.get("learner_settings", {}), "config": config}


def _pipeline(old: Json) -> Json:
    plugins, entities = old["plugins"], None
    closure = old.get("default_clusterer")
    searching = {plugins.get(role) for role in ("approach", "perceptron")}
    if not (closure or "clusterer" in plugins) and searching & _CLOSING:
        closure = "transitive_closure"  # which those approaches had, beside a user's own parts
    if "entity_templates" in old:
        entities = {"templates": old["entity_templates"], "hash_bits": old["entity_hash_bits"]}
    finder = {"name": "syntax" if old["mentions"] == "gold" else old["mentions"]}
    features = {name: old[name] for name in ("templates", "arc_features", "knots")}
    return {
        "attributes": _attributes(old),
        "search": {name: old[name] for name in ("plugins", "hooks", "labels")}
        | {"closure": closure},
        "features": features | {"as_text": old.get("features_as_text", False)},
        "finder": None
        if old["mentions"] == "learned"
        else finder | {"settings": {}, "config": None},
        "entities": entities,
        "anaphoricity": None,
        "requires": old["layers"] + ["empty_nodes"] * old.get("needs_empty_nodes", False),
        "decisions": _filled(old, threshold=None, thresholds={}, calibration=None),
    }


def _finder(old: Json, arrays: Arrays) -> Json:
    """A learned one, beside another backend."""
    alone = old["network"] | {"labels": 0, "candidate_probability": None}
    network = _network(old | {"network": alone}, arrays)
    attributes = _attributes(old["finder_conventions"]) if "finder_conventions" in old else None
    config = {"network": network, "attributes": attributes}
    return {"name": "learned", "settings": _network_settings(old, network), "config": config}


def _network(model: Json, arrays: Arrays) -> Json:
    old = model["network"]
    encoder = {
        "name": old["encoder"],
        "revision": old.get("encoder_revision"),
        "layers": old["encoder_layers"],
        "layer_width": len(arrays["reader.mean"]) // len(old["encoder_layers"]),
        "spacing": "text" if old.get("running_text") else "words",
        "english_spaces": True,
        "window": 512,
        "overlap": old.get("overlap", 96),
        "quantize": "int8" if old.get("quantised") else "none",
        "finetune": old["finetune"] and str(old["finetune"]),
        "lora_rank": old.get("lora"),
    }
    detector = {name: old[name] for name in ("tags", "zeros")}
    detector |= _filled(old, candidate_probability=None, coordinations=False)
    ranker = None
    if old["labels"]:
        ranker = {name: old[name] for name in ("labels", "outcomes", *_SIZES)}
        ranker |= _filled(old, probes=0, reads_listed_features=False, joint_anaphoricity=False)
        ranker |= _filled(old, entity_vectors=False) | {"entity_types": []}
        ranker["probe_width"] = arrays["probes.bias"].shape[1] if ranker["probes"] else 0
        ranker["is_plugins"] = "make_network" in model["hooks"]
    return {
        **{name: old[name] for name in ("width", "schemes")},
        **_filled(old, stretch=None, input_dropout=0.3, predicted_layers={}),
        "syntax": "predict" if "predicted_layers" in old else "use" if old["syntax"] else "ignore",
        "encoder": encoder,
        "bonuses": {name: old.get(f"{name}_bonus", 0.0) for name in ("mention", "zero", "link")},
        "scheme_bonuses": {},
        "detector": detector if old["tags"] else None,
        "ranker": ranker,
    }


def _network_settings(model: Json, network: Json) -> Json:
    """From the network itself, since the settings were left out or spelt in several ways."""
    encoder, detector = network["encoder"], network["detector"]
    same = "spacing", "window", "overlap", "quantize", "finetune", "lora_rank"
    return {
        **{name: encoder[name] for name in same},
        **{name: network[name] for name in ("syntax", "width", "input_dropout")},
        **_filled(model, learning_rate=0.0015, patience=5),
        **_filled(model["network"], weight_decay=1.0),
        "encoder": encoder["name"],
        "encoder_layers": ",".join(map(str, encoder["layers"])),
        "coordinations": "all" if detector and detector["coordinations"] else "detected",
    }


def _attributes(old: Json) -> Json:
    return {
        "version": old["attribute_version"],
        "language": "auto" if old.get("recognises_language") else old["language"],
        "language_versions": old["languages"],
        "usual_language": old.get("usual_language"),
    }


def _scheme(old: Json) -> Json:
    return _filled(
        old, singletons=False, first_word_heads=False, gaps=False, zeros=True, language=None
    )


def _history(old: Json) -> list[Json]:
    return [
        {"loss": None, "updates": None, "dev": None} | epoch for epoch in old.get("history", [])
    ]


def _data_summary(old: Json) -> Json:
    initial = old.get("init")
    return {
        "files": old.get("training_files", []),
        "counts": old.get("training_data", {}),
        "initial_name": initial and initial["model"],
        "initial": initial and _data_summary(initial),
    }
