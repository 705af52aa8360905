import os
import socket
import time
from pathlib import Path

import pytest

import plugcoref
from plugcoref.backends.llm.prompts import Prompting
from plugcoref.backends.llm.settings import PromptSettings
from plugcoref.data import sample_path
from plugcoref.settings import make_settings

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
FIXTURES = ROOT / "tests" / "fixtures"
ENCODER = FIXTURES / "tiny-encoder"
TINY_LM = FIXTURES / "tiny-lm"
TRAIN, DEV = sample_path("train"), sample_path("dev")
SHARED = Path(os.environ.get("PLUGCOREF_SHARED", ROOT.parent / "shared"))


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip(f"{name} is other people's data, and is not in PLUGCOREF_SHARED")
    return SHARED / name


def chains(annotated):
    """The entities without their ids, heads or order."""
    return {frozenset(m.nodes for m in e.mentions) for e in annotated.annotation.entities}


def predictions(model, key, **options):
    return list(model.predict_all((gold.document for gold in key), **options))


def f1(model, key, **options):
    return plugcoref.score(key, predictions(model, key, **options)).conll


def annotated(sentences, clusters, id="d", **layers):
    document = plugcoref.Document.from_sentences([s.split() for s in sentences], id, **layers)
    return plugcoref.Annotated(document, plugcoref.Annotation.from_clusters(clusters))


def prompting(options):
    settings = make_settings(PromptSettings, options)
    return Prompting.of(settings, zeros=options.get("zeros", False))


def conllu(*rows):
    """Rows of id, form, head, deprel, deps and misc; other lines as they are."""
    lines = []
    for row in rows:
        if row and row[0] != "#":
            id, form, head, deprel, deps, misc = row.split()
            upos = "_" if "-" in id else "PRON" if "." in id else "VERB" if head == "0" else "NOUN"
            row = "\t".join([id, form, "_", upos, "_", "_", head, deprel, deps, misc])
        lines.append(row)
    return "\n".join(lines) + "\n\n"


def pro_drop(count):
    """Documents whose second sentence drops its subject, and has a multiword token."""
    names = ["Ana", "Luis", "Marta", "Pedro"]
    return "".join(
        conllu(
            f"# newdoc id = d{at}",
            "# global.Entity = eid-etype-head-other",
            f"1 {names[at % 4]} 2 nsubj _ Entity=(a{at}--1)",
            "2 vino 0 root _ _",
            "",
            "1 Luego 2 advmod _ _",
            "2 fue 0 root _ _",
            f"2.1 _ _ _ 2:nsubj Entity=(a{at}--1)",
            "3-4 al _ _ _ _",
            "3 a 5 case _ _",
            "4 el 5 det _ _",
            "5 mar 2 obl _ _",
        )
        for at in range(count)
    )


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result
