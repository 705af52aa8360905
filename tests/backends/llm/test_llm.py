import json
import shutil
import warnings
from pathlib import Path

import pytest
from helpers import DEV, TINY_LM, annotated, chains, prompting

import plugcoref
from plugcoref.backends.llm.grammar import Grammar
from plugcoref.backends.llm.prompts import Session
from plugcoref.backends.llm.settings import LlmSettings

torch = pytest.importorskip("torch")
pytest.importorskip("peft")

from plugcoref.backends.llm import local  # noqa: E402
from plugcoref.backends.llm.finetuning import answer_loss  # noqa: E402

SETTINGS = LlmSettings(encoder=str(TINY_LM), device="cpu")
GOLD = annotated(
    ["Ann lost her hat .", "She found it ."], [[(0, 0), (2, 2), (5, 5)], [(2, 3), (7, 7)]]
)


@pytest.mark.parametrize("style", ["xml", "crac"])
def test_fine_tuning_teaches_the_answer_for_both_decodings(style, tmp_path):
    options = {"backend": "llm", "encoder": TINY_LM, "tags": style, "sentences": 0}
    before = plugcoref.train(documents=[GOLD], n_iter=0, **options)
    assert chains(before.predict(GOLD.document)) != chains(GOLD)
    plugcoref.train(
        documents=[GOLD], n_iter=250, lora_rank=32, learning_rate=0.005, **options
    ).save(tmp_path / "m")
    for decoding in ("constrained", "free"):
        assert chains(
            plugcoref.load(tmp_path / "m", decoding=decoding).predict(GOLD.document)
        ) == chains(GOLD)


def test_the_loss_is_on_the_answer_alone():
    model, _ = local.load_base(SETTINGS)
    expected = model(
        input_ids=torch.tensor([[5, 6, 7, 8, 9]]), labels=torch.tensor([[-100] * 3 + [8, 9]])
    )
    assert answer_loss(model, [5, 6, 7], [8, 9]).item() == pytest.approx(expected.loss.item())


@pytest.mark.parametrize("style", ["xml", "crac"])
def test_drafting_ahead_gives_the_token_by_token_answer_in_fewer_passes(
    style, dev_set, monkeypatch
):
    generator, settings = (
        local.LocalGenerator(SETTINGS, {}),
        prompting({"tags": style, "sentences": 2}),
    )
    turn, passes = next(Session(dev_set[0].document, settings).turns()), []
    generator._model.get_decoder().register_forward_hook(lambda *_: passes.append(1))
    prompt = generator._chat.prompt(turn.messages)
    drafted, fewer = generator._constrained(prompt, Grammar(turn, settings)), len(passes)
    monkeypatch.setattr(local, "_DRAFT", 1)
    assert generator._constrained(prompt, Grammar(turn, settings)) == drafted
    assert 2 * fewer < len(passes) - fewer


def test_a_hybrid_model_decodes_under_the_grammar(dev_set, tmp_path):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(TINY_LM)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2}
    sizes |= {"num_attention_heads": 2, "num_key_value_heads": 2, "vocab_size": len(tokenizer)}
    config = transformers.Lfm2Config(layer_types=["conv", "full_attention"], **sizes)
    torch.manual_seed(0)
    transformers.Lfm2ForCausalLM(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    model = plugcoref.train(documents=[GOLD], backend="llm", encoder=tmp_path, n_iter=0)
    with warnings.catch_warnings():
        warnings.simplefilter("error", plugcoref.PlugcorefWarning)  # of any repair
        assert model.predict(GOLD.document, singletons=True).annotation.entities
    generator, settings = local.LocalGenerator(SETTINGS, {}), prompting({"sentences": 1})
    turn = next(Session(dev_set[0].document, settings).turns())
    asked = generator._chat.prompt(turn.messages), Grammar(turn, settings)
    assert generator._token_by_token(*asked) == generator._constrained(*asked)


def test_a_checkpoints_repetition_penalty_is_not_inherited(tmp_path):
    folder = shutil.copytree(TINY_LM, tmp_path / "lm")
    penalties = {"repetition_penalty": 9.0, "no_repeat_ngram_size": 1}
    (folder / "generation_config.json").write_text(json.dumps(penalties))
    plain, penalised = (
        local.LocalGenerator(LlmSettings(encoder=str(name), device="cpu"), {})._generated(
            [5, 6], 40
        )
        for name in (TINY_LM, folder)
    )
    assert len(set(plain)) < len(plain)
    assert penalised == plain


def test_users_text_never_becomes_a_special_token():
    _, chat = local.load_base(SETTINGS)
    assert chat.prompt([{"role": "user", "content": "a <end> b"}]).count(chat.end) == 1


def test_prompt_templates_are_checked_and_sandboxed(cli):
    for template, cause in (
        ("{{ text.__class__.__mro__ }}", "unsafe"),
        ("Hi", "never shows"),
        ("\n{% if", "line 2"),
    ):
        Path("p.j2").write_text(template)
        assert cause in cli("convert", DEV, "a.jsonl", "-to", "chat", "-prompt", "p.j2", status=2)
