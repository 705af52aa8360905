"""Runs the snippets of each page in order, in one folder, with tiny models in place of real ones.

Comments that end a Python block are what it prints.
A block marked `not-run` needs a network, a GPU or another program;
its flags are still parsed.
"""

import io
import re
import shlex
import shutil
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from helpers import DEV, ENCODER, ROOT, TINY_LM, TRAIN, write_collection, write_release

from plugcoref import cli as commands
from plugcoref.cli.parser import FlagParser

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+) ?(.*?)\n(.*?)^```", re.DOTALL | re.MULTILINE)
NEEDS = {
    "neural": "torch",
    "annotation": "torch",
    "cross-document": "torch",
    "shared-task": "torch",
    "llm": "peft",
    "anaphoricity": "sklearn",
}
NEEDS |= {"analysis": "matplotlib", "backends": "sklearn"}
NEEDS |= {"experiments": "matplotlib"}


def command_of(line):
    words = shlex.split(line, comments=True)
    if words[:1] == ["accelerate"]:
        words = words[words.index("plugcoref") :]
    if not words or not words[0].startswith("plugcoref"):
        return None
    return words[0].split("-")[1:] + words[1:]


def smaller(words):
    if words[:3] == ["train", "-init", "multilingual"]:
        return [*words, "-n_iter", 1]
    if "-encoder" not in words:
        return words
    words[words.index("-encoder") + 1] = TINY_LM if "llm" in words else ENCODER
    return [*words, "-n_iter", 1, *(["-spans", "heads"] if "llm" in words else ["-width", 32])]


@pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```" in p.read_text("utf-8")], ids=lambda p: p.stem
)
def test_snippets_run(page, cli, request, monkeypatch):
    if page.stem in NEEDS:
        pytest.importorskip(NEEDS[page.stem])
    if page.stem in ("README", "raw-text"):
        request.getfixturevalue("bundled")
    if page.stem in ("people", "raw-text", "rewriting"):
        request.getfixturevalue("bundled_fast")
    if page.stem == "annotation":
        Path("texts").mkdir()
        Path("texts/a.txt").write_text(
            "Kata vett egy kalapot. Kata elvesztette a kalapot.", "utf-8"
        )
    if page.stem in ("languages", "annotation"):
        request.getfixturevalue("multilingual")
    monkeypatch.setenv("MPLBACKEND", "agg")
    if page.stem != "tutorial":  # which starts from an empty folder
        for source, name in ((TRAIN, "train"), (DEV, "dev"), (DEV, "other")):
            shutil.copy(source, f"{name}.conllu")
        for name in ("train", "dev", "test"):
            write_collection(f"{name}.jsonl")
        Path("story.txt").write_text("Ann lost her hat. She found it.")
    if page.stem == "shared-task":
        write_release("CorefUD/data")
    for language, note, code in BLOCK.findall(page.read_text("utf-8")):
        if note.startswith("file="):
            Path(note.removeprefix("file=")).write_text(code)
        elif language == "python":
            with redirect_stdout(io.StringIO()) as printed:
                exec(compile(code, page.name, "exec"), {})
            if shown := re.search(r"(^# .*\n)+\Z", code, re.MULTILINE):
                assert printed.getvalue() == re.sub(r"(?m)^# ", "", shown[0])
        elif language == "sh":
            for words in filter(None, map(command_of, code.replace("\\\n", "").splitlines())):
                if note == "not-run":
                    commands._command(words[0]).add_arguments(parser := FlagParser(words[0]))
                    assert parser.parse_args(words[1:])
                else:
                    cli(*smaller(words))
    if page.stem == "tutorial":
        assert r"without=rhyme+shared &" in Path("ablation.tex").read_text("utf-8")
        assert "without=rhyme+shared" in Path("ablation.html").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
