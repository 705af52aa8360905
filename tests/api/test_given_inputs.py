"""Nothing that a user gives is ignored or lost."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import DEV, annotated, chains

import plugcoref

SENTENCES = [["I", "sing", "."], ["I", "dance", "well", "."], ["I", "nap", "."]]
BY_WORD = ("Bo",) * 7 + ("Cy",) * 3


@pytest.fixture(scope="module")
def model(text_model_path):
    return plugcoref.load(text_model_path)


@pytest.fixture
def predicted(cli, text_model_path):
    """The lines that are written for these."""

    def lines(*records, name="in.jsonl"):
        Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
        cli("predict", "-model", text_model_path, "-in", name, "-out", "out.jsonl")
        return list(map(json.loads, Path("out.jsonl").read_text().splitlines()))

    return lines


@pytest.mark.parametrize(
    "speakers", [["Bo", "Bo", "Cy"], BY_WORD, [["Bo"] * 3, ["Bo"] * 4, ["Cy"] * 3]]
)
def test_speakers_are_given_by_sentence_by_word_or_by_both(model, speakers):
    assert model.predict(SENTENCES, speakers=speakers).document.speakers == BY_WORD


@pytest.mark.parametrize(
    ("speakers", "cause"),
    [
        ([["Bo"] * 4, ["Bo"] * 3, ["Cy"] * 3], "one for each of its words"),
        (["Bo", ["Bo"], "Cy"], "a speaker must be a name"),
        ("Boy", "must be a list of names"),
    ],
)
def test_speakers_that_do_not_fit_are_refused(model, speakers, cause):
    with pytest.raises(plugcoref.PlugcorefError, match=cause):
        model.predict(SENTENCES, speakers=speakers)


def test_a_list_for_no_document_is_refused(model):
    with pytest.raises(plugcoref.PlugcorefError, match="more lists of speakers than documents"):
        list(model.predict_all([SENTENCES], speakers=[BY_WORD, BY_WORD]))


def test_a_raw_lines_speakers_are_used(predicted):
    record = {"text": "I sing.\nI dance well.\nI nap.", "speakers": ["Bo", "Bo", "Cy"]}
    predicted(record)
    assert next(plugcoref.read("out.jsonl")).document.speakers == BY_WORD


@pytest.mark.parametrize("words", [{"text": "Ann said she left."}, {"sentences": SENTENCES}])
def test_a_users_own_fields_stay_beside_ours(predicted, words):
    own = {"antecedents": ["a fall in May"], "entity_names": "none yet", "ward": 7}
    [line] = predicted(words | own)
    assert {name: line[name] for name in own} == own
    assert len(line["predicted_entity_names"]) == len(line["clusters"])
    [again] = predicted(line)
    assert again == line


def test_an_empty_document_has_every_field(predicted):
    full, empty = predicted({"text": "Ann said she left."}, {"text": ""})
    assert empty.keys() == full.keys()
    assert empty["entity_names"] == []


def test_text_that_is_null_is_named_as_such(cli):
    Path("a.jsonl").write_text('{"text": null}')
    assert 'line 1: "text" must be a string' in cli("convert", "a.jsonl", "b.jsonl", status=2)


@pytest.mark.parametrize(
    ("content", "name"), [("Ann left.", "notes.txt"), ('{"text": "Ann left."}', "notes.jsonl")]
)
def test_files_of_one_name_give_different_documents(cli, text_model_path, content, name):
    for folder in map(Path, "ab"):
        folder.mkdir()
        (folder / name).write_text(content)
    cli("predict", "-model", text_model_path, "-in", "a", f"b/{name}", "-out", "out.jsonl")
    assert [document.id for document, _ in plugcoref.read("out.jsonl")] == ["a/notes", "b/notes"]


def test_json_lines_are_known_under_the_name_of_a_text(predicted):
    lines = predicted({"text": "Ann left."}, {"text": "Bo came."}, name="in.txt")
    assert [line["sentences"] for line in lines] == [[["Ann", "left", "."]], [["Bo", "came", "."]]]


def test_training_parses_what_has_no_trees(cli, monkeypatch):
    from plugcoref.text import splitters

    class Parser:
        def parse(self, document):
            layers = {"upos": ["PROPN", "VERB", "PRON"], "deprels": ["nsubj", "root", "obj"]}
            return annotated(["Ann hurt herself"], [], heads=[1, -1, 1], **layers).document

    monkeypatch.setattr(splitters, "load_parser", lambda *_, **__: Parser())
    Path("a.txt").write_text("Ann hurt herself")
    spans = "T1\tPER 0 3\tAnn\nT2\tPER 9 16\therself\n"
    Path("a.ann").write_text(spans + "R1\tCoreference Arg1:T2 Arg2:T1\n")
    words = "train", "-in", "a.ann"
    assert "Parse it (-parser)" in cli(*words, status=2)
    cli(*words, "-parser", "stub")
    assert chains(plugcoref.load("model.npz", parser="stub").predict("Ann hurt herself".split()))


@pytest.mark.parametrize(
    ("language", "advice"),
    [("no/such/file.py", "must be installed"), ("English", "such as en"), ("en-GB", "give en")],
)
def test_what_is_no_languages_code_is_refused(cli, language, advice):
    assert advice in cli("train", "-language", language, status=2)


def test_a_corpus_file_with_a_suffix_is_read_as_one(cli, text_model_path):
    shutil.copyfile(DEV, "dev.conllu")
    cli("predict", "-model", text_model_path, "-in", "dev.conllu", "-suffix", "out")
    cli("predict", "-model", text_model_path, "-in", "dev.conllu", "-out", "expected.conllu")
    assert Path("dev.conllu.out").read_text() == Path("expected.conllu").read_text()


def test_a_short_text_is_in_the_language_that_the_model_was_trained_on(cli):
    show = "mention_features = {'x': lambda m: print(m.gender)}"
    Path("show.py").write_text(show)
    cli("train", "-features", "show.py", "-n_iter", 1)
    plugcoref.write("a.jsonl", [annotated(["Thank Mary"], [[(1, 1)]])])
    words = "-model model.npz -features show.py -mentions gold -in a.jsonl -out b.jsonl"
    assert "Fem" in cli("predict", *words.split())
