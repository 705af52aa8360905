"""The LLM backend with a mock server on the loopback interface."""

import json
import threading
import time
from pathlib import Path

import pytest
from helpers import annotated, chains
from serving import serving

import plugcoref

pytest.importorskip("openai")

GOLD = annotated(
    ["Ann lost her hat .", "She found it ."], [[(0, 0), (2, 2), (5, 5)], [(2, 3), (7, 7)]]
)
ANSWER = "<e1>Ann</e1> lost <e2><e1>her</e1> hat</e2> . <e1>She</e1> found <e2>it</e2> ."
KEY = "sk-very-secret"


def reply(content, finish="stop", model="mock", **fields):
    choice = {"message": {"content": content, **fields}, "finish_reason": finish}
    return 200, {"model": model, "choices": [choice]}


def copy_of(request):
    """The text to annotate, with no mention in it."""
    return request["messages"][-1]["content"].splitlines()[-1]


@pytest.fixture
def endpoint(cli, monkeypatch, tmp_path):
    """It plays `faults` first, and then `model`. `words` are those of a command that uses it."""

    def answer(request):
        fault = server.faults.pop(0) if server.faults else None
        if callable(fault):
            fault = fault()
        if fault == "cut":
            return reply(ANSWER.removesuffix(" found <e2>it</e2> ."), "length")
        if isinstance(fault, int):
            return fault, {"error": f"bad key {KEY}"}
        return fault or server.model(json.loads(request.body))

    with serving(answer) as server:
        server.faults, server.model = [], lambda _: reply(f"```xml\n{ANSWER}\n```")
        monkeypatch.setenv("PLUGCOREF_API_KEY", KEY)
        monkeypatch.setenv("PLUGCOREF_CACHE", str(tmp_path / "cache"))
        plugcoref.write("in.jsonl", [GOLD])
        named = ["-endpoint", f"{server.url}/v1"]
        cli("train", *"-backend llm -encoder mock -in in.jsonl -shots 1".split(), *named)
        server.words = [*"predict -model model.npz -in in.jsonl -out out.jsonl".split(), *named]
        yield server


@pytest.mark.parametrize(
    "faults", [[429, 503], ["cut"], [lambda: time.sleep(3)]], ids=["busy", "cut", "slow"]
)
def test_passing_faults_are_retried(cli, endpoint, faults):
    endpoint.faults = list(faults)
    cli(*endpoint.words, "-timeout", 2)
    assert chains(next(plugcoref.read("out.jsonl"))) == chains(GOLD)
    assert len(endpoint.requests) == len(faults) + 1
    request = endpoint.requests[0]
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    roles = [message["role"] for message in json.loads(request.body)["messages"]]
    assert roles == ["user", "assistant", "user"]
    assert not any(
        KEY.encode() in file.read_bytes() for file in Path().rglob("*") if file.is_file()
    )


def test_a_reply_that_stays_truncated_is_repaired_and_counted(cli, endpoint):
    endpoint.faults = ["cut", "cut"]
    cli(*endpoint.words)
    assert "1 truncated replies" in cli.stderr
    assert "3 dropped words" in cli.stderr


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (401, "is PLUGCOREF_API_KEY set"),
        (403, "is PLUGCOREF_API_KEY set"),
        ((200, b"<html>"), "no chat completion"),
    ],
)
def test_a_lasting_fault_gives_a_message_without_the_key(cli, endpoint, fault, cause):
    endpoint.faults = [fault]
    message = cli(*endpoint.words, status=2)
    assert cause in message
    assert KEY not in message


def answer_to(request):
    return ANSWER if "She found" in copy_of(request) else copy_of(request)


def hidden_reasoner(request):
    for name in request.keys() & {"max_tokens", "temperature"}:
        return 400, {"error": {"message": f"Unsupported parameter: '{name}'", "param": name}}
    is_cut = request["max_completion_tokens"] <= 5000
    return reply("", "length") if is_cut else reply(answer_to(request))


def open_reasoner(request):
    """Its chat template has written the opening tag."""
    thought = "Hm, so <e1>Ann</e1> <e1>lost</e1> her hat . She found it ."
    is_cut = request["max_tokens"] < 2000
    return reply(thought, "length") if is_cut else reply(f"{thought}</think>\n{answer_to(request)}")


@pytest.mark.parametrize("model", [hidden_reasoner, open_reasoner])
def test_reasoning_models_are_asked_in_their_way_and_given_room(cli, endpoint, model):
    endpoint.model = model
    cli(*endpoint.words)
    assert (chains(next(plugcoref.read("out.jsonl"))), cli.stderr) == (chains(GOLD), "")
    first_tries, endpoint.requests = len(endpoint.requests), []
    plugcoref.write("in.jsonl", [annotated(["Ann lost her hat !"] * 6, [])])
    cli(*endpoint.words)
    assert len(endpoint.requests) == first_tries + 1  # for its second prompt


FAILURES = {
    "empty": reply(""),
    "null": reply(None),
    "thought alone": reply("<think>a</think> "),
    "endless thought": reply("<think>a", "length"),
    "filtered": reply("<e1>Ann</e1>", "content_filter"),
    "refused": reply("No.", refusal="No."),
    "refused in plain words": reply("I am sorry, but I cannot help with that."),
    "refused with a quotation": reply(
        'I cannot annotate "Secret plans were made", for it is unsafe.'
    ),
    "a fragment": reply("<e1>Secret</e1>"),
    "broken off": reply("<e1>Secret plans</e1> were", "error"),
    "an error under 200": (200, {"error": {"code": 400, "message": "the provider failed"}}),
    "moderated": (403, {"error": {"message": "Your input was flagged by moderation"}}),
    "400": (400, {"error": {"message": "too long"}}),
}


@pytest.mark.parametrize("kind", FAILURES)
def test_a_bad_reply_fails_its_document_alone_and_is_not_kept(cli, endpoint, kind, monkeypatch):
    monkeypatch.setattr("openai._base_client.time.sleep", lambda _: None)
    plugcoref.write("in.jsonl", [annotated(["Secret plans were made"], [], "odd"), GOLD])
    endpoint.model = lambda request: FAILURES[kind] if "Secret" in str(request) else reply(ANSWER)
    message = cli(*endpoint.words, "-keep_going", status=2)
    assert "in.jsonl, line 1: document 'odd'" in message
    assert "PLUGCOREF_API_KEY" not in message
    assert [document.id for document, _ in plugcoref.read("out.jsonl")] == ["d"]
    good = "<e1>Secret</e1> plans were made"
    endpoint.model = lambda request: reply(good if "Secret" in str(request) else ANSWER)
    cli(*endpoint.words, "-keep_going", "-singletons", "keep")
    assert chains(next(plugcoref.read("out.jsonl"))) == {frozenset({(0,)})}


def test_content_may_be_a_list_of_parts(cli, endpoint):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "<e3>lost</e3>"}]}
    halves = [{"type": "text", "text": half} for half in (ANSWER[:20], ANSWER[20:])]
    endpoint.model = lambda _: reply([thought, *halves])
    cli(*endpoint.words)
    assert (chains(next(plugcoref.read("out.jsonl"))), cli.stderr) == (chains(GOLD), "")


def test_a_passing_error_under_the_status_200_is_retried(cli, endpoint):
    endpoint.faults = [(200, {"error": {"code": 502, "message": "the provider is down"}})]
    cli(*endpoint.words)
    assert chains(next(plugcoref.read("out.jsonl"))) == chains(GOLD)


def test_a_new_run_asks_anew_and_a_finished_one_leaves_nothing(cli, endpoint):
    cli(*endpoint.words)
    assert not [path for path in Path("cache").rglob("*") if path.is_file()]
    endpoint.model = lambda request: reply(copy_of(request))
    cli(*endpoint.words)
    assert not chains(next(plugcoref.read("out.jsonl")))


def test_a_program_keeps_no_reply(endpoint):
    model = plugcoref.load("model.npz", endpoint=endpoint.words[-1])
    assert chains(model.predict(GOLD.document)) == chains(GOLD)
    endpoint.model = lambda request: reply(copy_of(request))
    assert not chains(model.predict(GOLD.document))
    assert not Path("cache").exists()


@pytest.mark.parametrize(("model", "requests"), [("mock", 1), ("another", 3)])
def test_a_stopped_run_resumes_within_a_document_if_the_model_is_the_same(
    cli, endpoint, model, requests
):
    plugcoref.write("in.jsonl", [annotated(["Bo slept .", "Cy woke ."], [])])
    words = [*endpoint.words, "-sentences", 1, "-singletons", "keep"]
    endpoint.faults = [reply("<e1>Bo</e1> slept ."), 401]
    cli(*words, status=2)
    kept = [path for path in Path("cache").rglob("*") if path.is_file()]
    assert kept and not any(b"slept" in path.read_bytes() for path in kept)
    endpoint.model, endpoint.requests = lambda r: reply(copy_of(r), model=model), []
    cli(*words)
    assert len(endpoint.requests) == requests
    assert bool(chains(next(plugcoref.read("out.jsonl")))) == (model == "mock")


def test_nothing_for_this_machine_goes_to_a_proxy(cli, endpoint, monkeypatch):
    with serving(lambda _: reply(ANSWER)) as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        cli(*endpoint.words)
    assert (len(proxy.requests), len(endpoint.requests)) == (0, 1)


def test_a_redirect_to_another_server_is_not_followed(cli, endpoint):
    with serving(lambda _: reply(ANSWER)) as other:
        endpoint.faults = [(307, b"", {"Location": f"{other.url}/v1/chat/completions"})]
        assert "where nothing was sent" in cli(*endpoint.words, status=2)
    assert not other.requests


def test_no_variable_of_openais_is_sent(cli, endpoint, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nAuthorization: private")
    cli(*endpoint.words)
    assert "private" not in str(endpoint.requests[0].headers)
    assert KEY in str(endpoint.requests[0].headers)


def test_a_model_holds_no_address(cli, endpoint):
    assert b"127.0.0.1" not in Path("model.npz").read_bytes()
    model = plugcoref.load("model.npz")
    model._parts.config.backend.settings["endpoint"] = endpoint.words[-1]
    model.save("model.npz")
    assert "give -endpoint URL again" in cli(*endpoint.words[:-2], status=2)


def test_documents_are_sent_at_once_and_come_back_in_order(cli, endpoint):
    plugcoref.write("in.jsonl", [annotated([f"Text {at}"], [], f"d{at}") for at in range(3)])
    barrier = threading.Barrier(3)
    endpoint.model = lambda request: (barrier.wait(20), reply(copy_of(request)))[1]
    cli(*endpoint.words, "-concurrency", 3)
    assert not barrier.broken
    assert [document.id for document, _ in plugcoref.read("out.jsonl")] == ["d0", "d1", "d2"]


def test_a_sweep_gives_a_table_and_a_plot(cli, endpoint):
    pytest.importorskip("matplotlib")
    sizes = "-sentences 0 -context 0 9 -plot a.png".split()
    table = cli("sweep", "-model", "model.npz", "-in", "in.jsonl", *endpoint.words[-2:], *sizes)
    assert table.count("| 100.00 |") == 2
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
