"""Fetching encoders, from a mock of the Hub on the loopback interface."""

import hashlib
import shutil

import pytest
from helpers import ENCODER, NEURAL, contrary, free_port, run_python
from serving import serving

import plugcoref

pytest.importorskip("torch")
huggingface_hub = pytest.importorskip("huggingface_hub")

COMMIT = "a" * 40
FETCH = """
    import time, plugcoref
    from plugcoref.backends.neural.encoder.hub import hub_file
    time.sleep = lambda _: None
    for _ in range(2):
        try:
            print(hub_file("made/up", "main", "config.json").read_bytes()[:1])
        except plugcoref.PlugcorefError as error:
            print(error)
"""


def config_file(_, status=200):
    data = (ENCODER / "config.json").read_bytes()
    return status, data, {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(data).hexdigest()}


def fetched(url, folder, **variables):
    quiet = dict.fromkeys(("HF_HUB_OFFLINE", "HF_HUB_CACHE", "HF_TOKEN", "no_proxy", "NO_PROXY"))
    return run_python(FETCH, HF_ENDPOINT=url, HF_HOME=folder, **quiet | variables)


def test_what_is_cached_costs_no_request(tmp_path):
    with serving(config_file) as hub:
        assert fetched(hub.url, tmp_path).split() == ["b'{'"] * 2
        assert {request.path for request in hub.requests} == {"/made/up/resolve/main/config.json"}
        hub.requests.clear()
        assert fetched(hub.url, tmp_path).split() == ["b'{'"] * 2
        assert not hub.requests


def test_a_gated_model_says_what_to_do(tmp_path):
    with serving(lambda _: (401, b"", {"X-Error-Code": "GatedRepo"})) as hub:
        assert "it is gated; accept its terms" in fetched(hub.url, tmp_path)


def test_a_download_that_keeps_breaking_off_is_a_message(tmp_path):
    def broken(request):
        status, data, headers = config_file(request)
        return status, b"", headers | {"Content-Length": len(data)}

    with serving(broken) as hub:
        assert "cannot load 'made/up' at revision main" in fetched(hub.url, tmp_path)


def test_a_proxys_refusal_is_a_message(tmp_path):
    with serving(lambda _: (407, b"")) as proxy:
        said = fetched(f"https://127.0.0.1:{free_port()}", tmp_path, https_proxy=proxy.url)
    assert proxy.requests
    assert "cannot load 'made/up' at revision main" in said


def test_adapting_needs_only_the_revision_that_the_model_names(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    repository = tmp_path / "models--made--up"
    shutil.copytree(ENCODER, repository / "snapshots" / COMMIT)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(COMMIT)
    options = NEURAL | {"encoder": "made/up", "n_iter": 1}
    plugcoref.train("ranking", contrary(2, 0), **options).save(tmp_path / "m")
    (repository / "refs" / "main").unlink()
    adapted = plugcoref.train(documents=contrary(2, 1), init=tmp_path / "m", n_iter=1)
    assert adapted.config["backend"]["config"]["encoder"]["revision"] == COMMIT
