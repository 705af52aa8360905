"""No setting is passed over in silence, and the language is one."""

import warnings
from dataclasses import replace

import pytest
from helpers import ENCODER, NEURAL, TINY_LM, from_dependencies, ranking

import plugcoref
from plugcoref import PlugcorefError, PlugcorefWarning
from plugcoref.lang import installed
from plugcoref.lang.en import ENGLISH

SHORT = from_dependencies("Mary/PROPN/2/nsubj left/VERB/0/root")  # too short to be recognised
LLM = {"backend": "llm", "encoder": TINY_LM, "n_iter": 0}


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({}, {"checkpoint": "c"}),
        ({"approach": "lemma"}, {"n_iter": 3}),
        (LLM, {"clusterer": "best_first"}),
        (LLM, {"minutes": 1}),
        (LLM, {"timeout": 5}),
        (NEURAL | {"n_iter": 1}, {"patience": 2}),
    ],
    ids=lambda value: " ".join(value) if len(value) < 2 else value["backend"],
)
def test_a_setting_that_does_no_harm_and_no_good_gets_one_warning(options, name, train_set):
    if options.get("backend") == "neural":
        pytest.importorskip("torch")
    with pytest.warns(PlugcorefWarning, match="no effect") as caught:
        plugcoref.train(documents=train_set[:2], **options, **name)
    [message] = [str(own.message) for own in caught if own.category is PlugcorefWarning]
    assert message.startswith(*name)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoder": ENCODER}, "goes with .*-backend neural"),
        ({"learning_rate": 0.1}, "goes with .*-mentions learned"),
        ({"pair_width": 8}, "does not apply to the perceptron"),
        ({"backend": "neural", "dropout": 0.1}, "goes with -backend loglinear or -backend"),
        ({"backend": "llm", "scope": "topic"}, "does not apply to the llm"),
        ({"n_itre": 3}, "try n_iter"),
        ({"backend": "nueral"}, "installed backends"),
        ({"backend": "rules"}, "no score_arcs"),
        ({"backend": "neural", "width": 7}, "must be even"),
        ({"dropout": 1}, "from 0 to"),
        ({"n_iter": 1.5}, "a whole number"),
        ({"scope": "book"}, "document, topic or corpus"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_setting_that_cannot_be_meant_is_refused(options, cause):
    with pytest.raises(PlugcorefError, match=cause):
        plugcoref.train(**options)


def test_loading_warns_of_an_idle_setting_and_refuses_a_foreign_one(model_path):
    with pytest.warns(PlugcorefWarning, match="no effect"):
        plugcoref.load(model_path, subtopics="gold")
    with pytest.raises(PlugcorefError, match="does not apply to the perceptron"):
        plugcoref.load(model_path, encoder="x")


def test_a_plain_run_warns_of_nothing(tmp_path):
    (features := tmp_path / "features.txt").write_text("@default\nsem_class\n")
    with warnings.catch_warnings():
        warnings.simplefilter("error", PlugcorefWarning)
        plugcoref.train(n_iter=1, features=features, encoder=None).save(tmp_path / "m")
        plugcoref.load(tmp_path / "m", features=features, device=None)


def gender_in(path=None, **options):
    """What a model with these options makes of Mary."""
    seen = []
    approach = ranking(score_arcs=lambda arcs: seen.append(arcs[0][0].gender) or arcs.antecedents)
    model = (plugcoref.load if path else plugcoref.train)(
        *filter(None, [path]), approach=approach, **options
    )
    model.predict(SHORT)
    return seen[0], model


def test_the_language_is_recorded_and_can_be_overridden(tmp_path):
    assert gender_in()[0] == ""
    gender, model = gender_in(language="en")
    assert (
        gender,
        model.config["text"]["language"],
        model.config["pipeline"]["attributes"]["language_versions"],
    ) == ("Fem", "en", {"en": 1})
    model.save(path := tmp_path / "m")
    assert [gender_in(path, language=code)[0] for code in (None, "es", "auto")] == ["Fem", "", ""]


def test_a_model_records_the_language_of_its_training_data(model_path):
    config = plugcoref.load(model_path).config
    assert (config["text"]["language"], config["pipeline"]["attributes"]["language"]) == (
        "en",
        "auto",
    )


def test_a_language_with_no_lists_on_english_text_gets_a_warning():
    with pytest.warns(
        PlugcorefWarning, match="'eng' has no word lists, and the text looks like 'en'"
    ):
        plugcoref.train(language="eng", n_iter=1)


def test_a_stored_model_keeps_the_version_of_the_language_that_it_learnt(tmp_path, monkeypatch):
    gender_in(language="en")[1].save(path := tmp_path / "m")
    improved = replace(ENGLISH, version=2, genders={"mary": "Masc"}, earlier_versions=[ENGLISH])
    monkeypatch.setitem(installed.installed_languages(), "en", improved)
    gender, model = gender_in(language="en")
    assert (gender, model.config["pipeline"]["attributes"]["language_versions"]) == (
        "Masc",
        {"en": 2},
    )
    assert gender_in(path)[0] == gender_in(path, language="en")[0] == "Fem"
    monkeypatch.setitem(
        installed.installed_languages(), "en", replace(improved, earlier_versions=())
    )
    with pytest.raises(PlugcorefError, match="version 1 of the language 'en'"):
        gender_in(path)


def test_a_language_that_is_installed_later_changes_no_stored_model(tmp_path, monkeypatch):
    for name, options in {"auto": {}, "named": {"language": "zz"}}.items():
        gender_in(**options)[1].save(tmp_path / name)
    later = plugcoref.Language(code="zz", common_words=["left"], genders={"mary": "Fem"})
    monkeypatch.setitem(installed.installed_languages(), "zz", later)
    assert gender_in()[0] == "Fem"
    assert gender_in(tmp_path / "auto")[0] == gender_in(tmp_path / "named")[0] == ""
