"""A language model in this process: free generation, and decoding under the grammar."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from inspect import signature
from typing import Any, NamedTuple

import torch
import transformers

from ...state import Arrays
from ...util.errors import PlugcorefError
from ...util.extras import require
from ..neural.encoder.hub import from_hub, tokenizer_from_hub
from ..neural.network.tensors import choose_device, has_bf16
from .chat import Chat
from .grammar import END, Grammar, GrammarState
from .prompts import Prompt, Prompting, is_copy
from .settings import LlmSettings

_DRAFT = 16  # tokens that are fed ahead on the guess that the likeliest option comes
_ENDLESS = 1 << 20  # tokens, where the grammar ends the answer
_ATTENTION = frozenset(("full_attention", "sliding_attention", "chunked_attention"))


def load_base(settings: LlmSettings, revision: str | None = None) -> tuple[Any, Chat]:
    name, device = str(settings.encoder), choose_device(settings.device)
    default = "bf16" if has_bf16(device) else "fp32"
    dtypes = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
    loading: dict[str, Any] = {"dtype": dtypes[settings.precision or default]}
    if settings.quantize == "4bit":
        if device.type != "cuda":
            raise PlugcorefError("4-bit weights need a CUDA device")
        require("4bit", "loading 4-bit weights", "bitsandbytes")
        loading["device_map"] = {"": device}
        loading["quantization_config"] = transformers.BitsAndBytesConfig(
            load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=loading["dtype"]
        )
    chat = Chat(tokenizer_from_hub(name, revision), name)
    model = from_hub(transformers.AutoModelForCausalLM, name, revision, **loading)
    # A checkpoint's own, such as its repetition penalty, would punish copying the text.
    model.generation_config = transformers.GenerationConfig()
    return (model if "device_map" in loading else model.to(device)).eval(), chat


def with_lora(model: Any, rank: int) -> Any:
    import peft

    lora = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    return peft.get_peft_model(model, lora)


def adapter_of(model: Any) -> dict[str, torch.Tensor]:
    import peft

    # By default, peft asks the Hub whether the vocabulary has changed.
    return dict(peft.get_peft_model_state_dict(model, save_embedding_layers=False))


def _can_take_back(model: Any) -> bool:
    """Attention can forget its last tokens. A recurrent or convolutional layer's state cannot."""
    kinds = set(getattr(model.config.get_text_config(), "layer_types", None) or ())
    return not getattr(model, "_is_stateful", False) and kinds <= _ATTENTION


class _Thread(NamedTuple):
    """One way to go on: the tokens that it still needs, and what it has spelt by their end."""

    tokens: tuple[int, ...]
    state: GrammarState
    text: str


class LocalGenerator:
    def __init__(self, settings: LlmSettings, adapter: Arrays, revision: str | None = None) -> None:
        model, self._chat = load_base(settings, revision)
        if adapter:
            import peft

            model = with_lora(model, settings.lora_rank)
            weights = {key: torch.tensor(array) for key, array in adapter.items()}
            if weights.keys() != adapter_of(model).keys():
                raise PlugcorefError(f"the fine-tuned weights do not fit {settings.encoder!r}")
            peft.set_peft_model_state_dict(model, weights)
            four_bit = settings.quantize == "4bit"  # which merging would round away
            model = model.get_base_model() if four_bit else model.merge_and_unload()
        self._model = model.eval()
        self.constrained = settings.decoding != "free"

    @torch.inference_mode()
    def answer(
        self, turn: Prompt, prompting: Prompting, repairs: Counter[str], replies: object = None
    ) -> str:
        prompt = self._chat.prompt(turn.messages)
        copy = len(self._chat.pieces(f" {word}" for word in turn.words))
        limit = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        if limit and len(prompt) + copy > limit:
            cause = (
                f"a prompt and its answer need over {len(prompt) + copy:,} tokens, and the model"
            )
            raise PlugcorefError(f"{cause} holds {limit:,}; lower -sentences or -context")
        if not self.constrained:
            most = (3 if prompting.spans == "heads" else 6) * copy + 16
            generated = self._generated(prompt, most)
            kept = [id for id in generated if id != self._chat.end]
            text = str(self._chat.tokenizer.decode(kept, clean_up_tokenization_spaces=False))
            if is_copy(text, turn, prompting):
                repairs["truncated replies"] += generated[-1] != self._chat.end
                return text
            repairs["replies that did not copy the text (decoded again, constrained)"] += 1
        decode = self._constrained if _can_take_back(self._model) else self._token_by_token
        return decode(prompt, Grammar(turn, prompting))

    def _generated(self, prompt: list[int], most: int, **options: Any) -> list[int]:
        ids = torch.tensor([prompt], device=self._model.device)
        options |= {"eos_token_id": self._chat.end, "pad_token_id": self._chat.end}
        generated = self._model.generate(
            ids, attention_mask=torch.ones_like(ids), max_new_tokens=most, **options
        )
        return list(generated[0, len(prompt) :].tolist())

    def _token_by_token(self, prompt: list[int], grammar: Grammar) -> str:
        """As `_constrained`, with whatever cache the model makes for itself."""
        threads = self._settled(grammar, [_Thread((), grammar.start, "")])

        def allowed(_: int, ids: torch.Tensor) -> list[int]:
            nonlocal threads
            if len(ids) > len(prompt) and threads[0].tokens:
                threads = self._advanced(grammar, threads, int(ids[-1]))
            return [thread.tokens[0] for thread in threads if thread.tokens] or [self._chat.end]

        self._generated(prompt, _ENDLESS, prefix_allowed_tokens_fn=allowed)
        return next(t.text for t in threads if t.text.endswith(END)).removesuffix(END)

    def _constrained(self, prompt: list[int], grammar: Grammar) -> str:
        """Greedy among the allowed tokens. One pass checks a whole draft, up to its first miss."""
        decoder, output = self._model.get_decoder(), self._model.get_output_embeddings()
        # transformers renamed this argument.
        cache_name = (
            "cache" if "cache" in signature(decoder.forward).parameters else "past_key_values"
        )
        cache, pending = transformers.DynamicCache(), prompt
        threads = self._settled(grammar, [_Thread((), grammar.start, "")])
        while threads[0].tokens:
            draft = [threads]
            while len(draft) <= _DRAFT and draft[-1][0].tokens:
                draft.append(self._advanced(grammar, draft[-1], draft[-1][0].tokens[0]))
            guesses = [step[0].tokens[0] for step in draft[:-1]]
            ids = torch.tensor([pending + guesses[:-1]], device=self._model.device)
            states = decoder(input_ids=ids, use_cache=True, **{cache_name: cache})[0][0]
            for at, state in enumerate(states[len(pending) - 1 :]):
                allowed = list(dict.fromkeys(thread.tokens[0] for thread in draft[at]))
                scores = output.weight[allowed] @ state
                if output.bias is not None:
                    scores += output.bias[allowed]
                token = allowed[int(scores.argmax())]
                if token != guesses[at]:
                    break
            if unused := len(guesses) - 1 - at:
                cache.crop(-unused)
            threads, pending = self._advanced(grammar, draft[at], token), [token]
        return threads[0].text.removesuffix(END)

    def _advanced(self, grammar: Grammar, threads: Sequence[_Thread], token: int) -> list[_Thread]:
        alive = [_Thread(t.tokens[1:], t.state, t.text) for t in threads if t.tokens[0] == token]
        return self._settled(grammar, alive)

    def _settled(self, grammar: Grammar, threads: Sequence[_Thread]) -> list[_Thread]:
        """Threads that have run out of tokens branch into their options."""
        settled = []
        for thread in threads:
            if thread.tokens:
                settled.append(thread)
            elif thread.state.stage == "done":
                return [thread]
            else:
                settled += [
                    _Thread(self._chat.pieces(pieces), state, thread.text + "".join(pieces))
                    for pieces, state in grammar.options(thread.state)
                ]
        return settled
