import json
import os
import random
import re
import socket
import subprocess
import sys
import textwrap
import time
from itertools import accumulate
from pathlib import Path

import pytest

import plugcoref
from plugcoref.backends.llm.prompts import Prompting
from plugcoref.backends.llm.settings import PromptSettings
from plugcoref.corpus.annotation import map_mentions
from plugcoref.data import sample_path
from plugcoref.util.settings import make_settings

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
FIXTURES = ROOT / "tests" / "fixtures"
ENCODER = FIXTURES / "tiny-encoder"
TINY_LM = FIXTURES / "tiny-lm"
TRAIN, DEV = sample_path("train"), sample_path("dev")
SHARED = Path(os.environ.get("PLUGCOREF_SHARED", ROOT.parent / "shared"))
RANKING = """import numpy as np
import plugcoref
extract_substructures = lambda doc: doc.candidate_arcs()
decode = plugcoref.decoders.best_arc
"""
COUNTING = """\
import numpy as np


def fit(examples):
    right = sum(e.arcs.matrix().T @ e.consistent.astype(float) for e in examples)
    every = sum(e.arcs.matrix().T @ np.ones(len(e.arcs)) for e in examples)
    return {"w": np.log((right + 0.1) / (every - right + 0.1)) * (every > 0)}


def score(state, arcs):
    return arcs.matrix() @ state["w"]
"""
NEURAL = {"backend": "neural", "encoder": ENCODER, "width": 32, "learning_rate": 0.01}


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


def unmarked_text(marked):
    """From text whose mentions are written [1 like this], the text and each entity's characters."""
    text, starts, clusters = "", [], {}
    for piece in re.split(r"(\[\d |\])", marked):
        if piece == "]":
            entity, start = starts.pop()
            clusters.setdefault(entity, []).append((start, len(text)))
        elif re.fullmatch(r"\[\d ", piece):
            starts.append((piece, len(text)))
        else:
            text += piece
    return text, list(clusters.values())


def from_tree(*trees, **layers):
    """A document from bracketed sentences, as CoNLL-2012 would hold it."""
    pattern = r"((?:\([^ ()]+ )*)\(([^ ()]+) ([^ ()]+)\)(\)*)"
    sentences = [re.findall(pattern, tree) for tree in trees]
    leaves = [leaf for sentence in sentences for leaf in sentence]
    return plugcoref.Document.from_sentences(
        [[word for _, _, word, _ in sentence] for sentence in sentences],
        xpos=[tag for _, tag, _, _ in leaves],
        parse=[f"{opens.replace(' ', '')}*{closes}" for opens, _, _, closes in leaves],
        **layers,
    )


def from_dependencies(*sentences, **layers):
    """A document from words written as form/UPOS/head/relation or form/UPOS/head/relation/FEATS."""
    rows = [[[*word.split("/"), "_"][:5] for word in sentence.split()] for sentence in sentences]
    starts = accumulate(map(len, rows), initial=0)
    heads = [
        int(w[2]) + at - 1 if int(w[2]) else -1
        for s, at in zip(rows, starts, strict=False)
        for w in s
    ]
    _, upos, _, deprels, feats = map(
        list, zip(*(word for own in rows for word in own), strict=True)
    )
    return plugcoref.Document.from_sentences(
        [[word[0] for word in own] for own in rows],
        upos=upos,
        heads=heads,
        deprels=deprels,
        feats=feats,
        **layers,
    )


def contrary(count, seed, length=3):
    """Documents in which a pronoun means the one of the other gender, and no two nouns corefer.

    Only learning can resolve them: the rules of `lemma` and `multigraph` get every link wrong.
    """
    source, documents = random.Random(seed), []
    for at in range(count):
        sentences, clusters = [], []
        for start in range(0, 8 * length, 8):
            pair = source.sample(["man", "woman"], 2)
            pronoun = source.choice(["he", "she"])
            meant = pair.index("woman" if pronoun == "he" else "man")
            sentences.append(f"the {pair[0]} met the {pair[1]} and {pronoun} left")
            spans = [(start, start + 1), (start + 3, start + 4)]
            clusters += [[spans.pop(meant), (start + 6, start + 6)], spans]
        documents.append(annotated(sentences, clusters, f"d{at}"))
    return documents


def contrary_f1(model):
    """On new documents of that kind, with their mentions given."""
    key = contrary(24, seed=1000, length=1)
    response = predictions(model, key, mentions=[gold.annotation.mentions for gold in key])
    return plugcoref.score(key, response, singletons="drop").conll


def graph_of(size):
    words = [("he", "she", "it")[at * at % 5 % 3] for at in range(size)]
    return plugcoref.MentionGraph.of(
        plugcoref.Document.from_sentences([words]), [plugcoref.Mention((at,)) for at in range(size)]
    )


def ranking(**parts):
    search = {"extract_substructures": plugcoref.MentionGraph.candidate_arcs}
    return plugcoref.Approach(**search | {"decode": plugcoref.decoders.best_arc} | parts)


def plugin_file(source, name="mine.py"):
    """A ranking approach with more code, in the current folder. The code starts on line 5."""
    Path(name).write_text(RANKING + textwrap.dedent(source).strip("\n") + "\n")
    return name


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


def run_python(script, **variables):
    """What it prints in a process of its own. A variable that is None is unset there."""
    env = {name: str(v) for name, v in {**os.environ, **variables}.items() if v is not None}
    command = [sys.executable, "-c", textwrap.dedent(script)]
    done = subprocess.run(command, capture_output=True, text=True, env=env, timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout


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


STORIES = {"quake": ("Lima", "Kobe"), "merger": ("Acme", "Zenith"), "fire": ("Oslo", "Perth")}


def write_collection(path, seed=None):
    """Each topic has two stories that use the same word for their events."""
    records = [
        {
            "doc_key": f"{place}{at}",
            "topic": event,
            "subtopic": place,
            "sentences": [f"The {event} in {place} stunned {place}ans on {day} .".split()],
            "clusters": [[[1, 1]], [[4, 4]]],
            "entity_ids": [f"{event} {place}", f"stun {place} {at // 2}"],
        }
        for event, places in STORIES.items()
        for place in places
        for at, day in enumerate(["Monday", "Monday night", "Friday"])
    ]
    if seed:
        random.Random(seed).shuffle(records)
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))


def write_release(folder):
    """Two datasets as CorefUD lays them out. One has first words for heads, and the other zeros."""
    for split, source in (("train", TRAIN), ("dev", DEV)):
        (english := Path(folder, "CorefUD_English-Sample")).mkdir(parents=True, exist_ok=True)
        (spanish := Path(folder, "CorefUD_Spanish-Toy")).mkdir(exist_ok=True)
        documents = (
            gold._replace(
                annotation=map_mentions(gold.annotation, lambda m: m._replace(head=m.first))
            )
            for gold in plugcoref.read(source)
        )
        plugcoref.write(english / f"en_sample-corefud-{split}.conllu", documents)
        (spanish / f"es_toy-corefud-{split}.conllu").write_text(pro_drop(4))
        (spanish / "README.md").write_text("A few words on the corpus.")
