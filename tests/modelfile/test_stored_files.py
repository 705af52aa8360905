"""Models of every released format version open, and give the scores that they gave then."""

import json
import pickle
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from behaviour import answer_scores, decisions, digest
from helpers import ENCODER, FIXTURES, TINY_LM, annotated, chains, plugin_file

import plugcoref
from plugcoref import PlugcorefError, anaphoricity
from plugcoref.backends.llm.prompts import Session
from plugcoref.modelfile.archive import read_archive, write_archive

RELEASED = FIXTURES / "at-2396bcd"
DOCUMENT = next(plugcoref.read(FIXTURES / "v1" / "document.conllu")).document
PLUGINS = {
    "float-features": {"features": RELEASED / "float_features.py"},
    "plugins": {"approach": FIXTURES / "v2" / "plugins.py"},
    "centroid": {"backend": FIXTURES / "v3" / "centroid.py"},
    "entity-features": {"approach": FIXTURES / "v3" / "entity_features.py"},
    "learner": dict.fromkeys(("backend", "features"), FIXTURES / "v2" / "learner.py"),
}
MODELS = [
    path
    for path in sorted(FIXTURES.glob("*/*.npz"))
    if not path.stem.startswith(("llm", "own-approach", "english"))
]


def name_of(path):
    return f"{path.parent.name}-{path.stem}"


def opened(path, name):
    if "neural" in name or "lstm" in name:
        pytest.importorskip("torch")
    if name.startswith("anaphoricity"):
        return anaphoricity.load(path)
    plugins = PLUGINS.get(name.removesuffix("-neural"), {})
    return plugcoref.load(path, **plugins | ({"encoder": ENCODER} if "neural" in name else {}))


def behaviour(model):
    if isinstance(model, anaphoricity.Detector):
        return [probability for _, probability in model.predict(DOCUMENT)]
    return decisions(model, DOCUMENT)


@pytest.mark.parametrize("path", MODELS, ids=name_of)
def test_a_stored_model_behaves_as_it_did_and_again_once_it_is_saved_anew(path, tmp_path):
    expected = json.loads(path.with_name("expected.json").read_text())[path.stem]
    model = opened(path, path.stem)
    assert behaviour(model) == pytest.approx(expected, abs=0.02)
    model.save(tmp_path / "again")
    assert behaviour(opened(tmp_path / "again", path.stem)) == behaviour(model)
    assert opened(tmp_path / "again", path.stem).config == model.config


def test_a_pickled_model_of_version_2_opens():
    expected = json.loads((FIXTURES / "v2" / "expected.json").read_text())["ranking"]
    model = pickle.loads((FIXTURES / "v2" / "ranking.pickle").read_bytes())
    assert behaviour(model) == pytest.approx(expected, abs=0.02)


def test_a_setting_that_was_spelt_otherwise_is_upgraded():
    assert "quantize=int8" in plugcoref.inspect("english").facts["settings"]


def test_the_order_of_an_old_and_a_new_model_does_not_change_how_text_is_split(tmp_path):
    old, new = FIXTURES / "v2" / "ranking.npz", tmp_path / "new.npz"
    stored = read_archive(old)
    text = replace(stored.config.text, layout="structured")
    write_archive(new, replace(stored, config=replace(stored.config, text=text)))
    splits = [
        plugcoref.load(paths).predict("# A *title*", mentions=[]).document.words
        for paths in ([old, new], [new, old], new, old)
    ]
    assert splits[0] == splits[1] == splits[2] != splits[3]


def test_a_stored_model_opens_beside_a_helper_that_has_a_hooks_name(cli):
    plugcoref.train(plugin_file(""), n_iter=1).save("m.npz")
    plugin = plugin_file("def loss(): pass")
    assert behaviour(plugcoref.load("m.npz", approach=plugin))
    assert "line 5: loss must be a function" in cli("train", "-approach", plugin, status=2)


def test_a_copy_of_the_model_that_was_bundled_reads_and_resolves_raw_text_as_it_did(minilm):
    expected = json.loads((FIXTURES / "minilm" / "expected.json").read_text("utf-8"))
    for scheme, clusters in expected["char_clusters"].items():
        found = minilm.predict(expected["text"], scheme=scheme).char_clusters
        assert [list(map(list, cluster)) for cluster in found] == clusters


def test_a_stored_language_model_gets_the_same_prompt_and_gives_the_same_scores():
    pytest.importorskip("peft")
    expected = json.loads((RELEASED / "expected.json").read_text())["llm"]
    resolver = plugcoref.load(FIXTURES / "v1" / "llm.npz", encoder=TINY_LM)._parts.resolver
    messages = next(Session(DOCUMENT, resolver.prompting(resolver._settings)).turns()).messages
    assert digest(messages) == expected["prompt"]
    assert answer_scores(resolver._generator, messages) == pytest.approx(
        expected["scores"], abs=1e-3
    )


def test_a_stored_language_model_has_each_of_its_fine_tuned_weights():
    """This one was trained too little for its answers to show them."""
    pytest.importorskip("peft")
    from safetensors.numpy import load_file

    path, base = FIXTURES / "v1" / "llm.npz", load_file(TINY_LM / "model.safetensors")
    merged = plugcoref.load(path, encoder=TINY_LM)._parts.resolver._generator._model.state_dict()
    with np.load(path) as arrays:
        names = [name for name in arrays if ".lora_A." in name]
        assert len(names) == 14
        for name in names:
            change = 2 * arrays[name.replace("lora_A", "lora_B")] @ arrays[name]
            key = name.removeprefix("base_model.model.").replace(".lora_A", "")
            assert abs(merged[key].numpy() - base[key] - change).max() < abs(change).max() / 10


def test_a_stored_language_model_gives_the_answer_that_it_was_taught():
    pytest.importorskip("peft")
    sentences = ["Ann lost her hat .", "She found it ."]
    gold = annotated(sentences, [[(0, 0), (2, 2), (5, 5)], [(2, 3), (7, 7)]])
    model = plugcoref.load(RELEASED / "llm-trained.npz", encoder=TINY_LM)
    assert chains(model.predict(gold.document)) == chains(gold)


def spoilt(config):
    """Copies in which one key, at any depth, is missing, unknown or of another type."""
    yield config | {"unknown": 1}
    for key, value in config.items():
        yield {name: own for name, own in config.items() if name != key}
        yield config | {key: [[0.5]]}
        if isinstance(value, dict) and key not in FREE_KEYS:
            yield from (config | {key: own} for own in spoilt(value))


FREE_KEYS = (
    *("settings", "schemes", "counts", "plugins", "knots", "thresholds", "feature_names"),
    *("language_versions", "predicted_layers", "scheme_bonuses"),
)


@pytest.mark.parametrize("name", ["v1/entity", "v1/neural", "v1/with-anaphoricity", "v2/plugins"])
def test_a_spoilt_model_is_always_refused_by_name(name, tmp_path):
    opened(FIXTURES / f"{name}.npz", name[3:]).save(path := tmp_path / "m.npz")
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    configs = spoilt(json.loads(members["config.json"]))
    variants = [members | {"config.json": json.dumps(config)} for config in configs]
    for variant in [*variants, {"config.json": members["config.json"]}]:
        with zipfile.ZipFile(path, "w") as archive:
            for member in variant.items():
                archive.writestr(*member)
        with pytest.raises(PlugcorefError, match=r"m\.npz: "):
            opened(path, name[3:])


def test_an_older_model_that_lacks_a_key_is_refused_by_name(tmp_path):
    with zipfile.ZipFile(FIXTURES / "v1" / "rules.npz") as archive:
        config = json.loads(archive.read("config.json"))
    with zipfile.ZipFile(tmp_path / "m.npz", "w") as archive:
        archive.writestr("config.json", json.dumps(config | {"layers": None}))
    with pytest.raises(PlugcorefError, match=r"m\.npz: .* damaged"):
        plugcoref.load(tmp_path / "m.npz")


def test_a_fault_of_ours_is_not_called_a_damaged_model(model_path, monkeypatch):
    monkeypatch.setattr("plugcoref.backends.perceptron.training.PerceptronScorer", lambda: None)
    with pytest.raises(TypeError):
        plugcoref.load(model_path)
