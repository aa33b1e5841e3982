"""An instruction model on this machine, through Transformers. Shapes: B conversations, L tokens."""

import copy
import logging
import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import torch

from sayback.checking.quantised import FineInt8Linear, is_fast_here
from sayback.errors import SaybackError
from sayback.hub import fetching, load_model, load_tokenizer
from sayback.writing.instruction import Message

_BATCH_TOKENS = {"cpu": 5000, "cuda": 20_000}  # bounds the size of the key-value cache
_ROOM = 32  # a reply may have this many tokens, plus twice as many as its record
_CACHED_PREFIXES = 8  # prompt prefixes whose key-value caches are kept
_OUTLIERS = 64  # input features of each layer that are quantised separately
_log = logging.getLogger(__name__)


class LocalChat:
    """A `Chat` with the model of hub name or folder `source`, whose weights are loaded on first use."""

    def __init__(self, source: str, device: torch.device) -> None:
        self._source, self._device = source, device
        with fetching(source):
            self._tokenizer = load_tokenizer(source)
        if not self._tokenizer.chat_template:
            raise SaybackError("this is no instruction model", "Choose one that has a chat template.", source)
        special = sorted(self._tokenizer.get_added_vocab().keys() - {""}, key=len, reverse=True)
        self._special = re.compile("|".join(re.escape(token) for token in special if token[1:].strip()) or "(?!)")

    @cached_property
    def _model(self) -> Any:
        _log.warning("Loading the writer, %s. It is downloaded once.", self._source)
        is_quantised = is_fast_here(self._device)
        with fetching(self._source), torch.random.fork_rng([]):
            model = load_model("AutoModelForCausalLM", self._source, dtype="auto" if is_quantised else torch.float32)
        layers = model.base_model.named_modules() if is_quantised else ()
        for name in [name for name, layer in layers if type(layer) is torch.nn.Linear]:  # one in float32 at a time
            layer = model.base_model.get_submodule(name).float()
            model.base_model.set_submodule(name, FineInt8Linear(layer, min(_OUTLIERS, layer.in_features)))
        return model.float().to(self._device)

    @cached_property
    def _prefix_cache(self) -> Callable[[tuple[int, ...]], Any]:
        """A memoised function from the token ids of a prompt prefix to its key-value cache."""
        model, device = self._model, self._device
        return lru_cache(_CACHED_PREFIXES)(
            lambda ids: model(torch.tensor([ids], device=device), use_cache=True, logits_to_keep=1).cache
        )

    def reply(self, conversations: Sequence[list[Message]]) -> list[str]:
        prompts, replies = list(map(self._encode, conversations)), [""] * len(conversations)
        rooms = [_ROOM + 2 * len(self._tokenizer.tokenize(_record_in(each))) for each in conversations]
        longest = getattr(self._model.config, "max_position_embeddings", None) or float("inf")
        due = [at for at in range(len(prompts)) if len(prompts[at]) + rooms[at] <= longest]
        alike: dict[str, list[int]] = {}  # prompts grouped by their first example, so that a batch shares a prefix
        for at in sorted(due, key=lambda at: len(prompts[at])):
            alike.setdefault(str(conversations[at][1:3] if conversations[at][3:] else ""), []).append(at)
        for due in alike.values():
            while due:
                size = max(1, _BATCH_TOKENS[self._device.type] // (len(prompts[due[-1]]) + rooms[due[-1]]))
                due, batch = due[:-size], due[-size:]
                found = self._generate([prompts[at] for at in batch], max(rooms[at] for at in batch))
                for at, reply in zip(batch, found, strict=True):
                    replies[at] = reply
        return replies

    def _encode(self, conversation: list[Message]) -> list[int]:
        """Apply the chat template, after breaking up any special token (such as end-of-turn) in a message's content."""
        safe = [
            each | {"content": self._special.sub(lambda found: f"{found[0][0]} {found[0][1:]}", each["content"])}
            for each in conversation
        ]
        with fetching(self._source):
            return list(self._tokenizer.apply_chat_template(safe, add_generation_prompt=True, return_dict=False))

    @torch.inference_mode()
    def _generate(self, prompts: list[list[int]], room: int) -> list[str]:
        """Greedy decoding of up to `room` tokens. The prompts' common prefix is encoded once, so padding follows it."""
        differing = (at for at, column in enumerate(zip(*prompts, strict=False)) if len(set(column)) > 1)
        shared, width = next(differing, min(map(len, prompts)) - 1), max(map(len, prompts))
        padded = [each[:shared] + [-1] * (width - len(each)) + each[shared:] for each in prompts]
        ids = torch.tensor(padded, device=self._device)  # [B, L]
        cache = copy.deepcopy(self._prefix_cache(tuple(prompts[0][:shared])))
        cache.batch_repeat_interleave(len(prompts))
        ends = torch.tensor(self._model.generation_config.eos_token_id or self._tokenizer.eos_token_id).flatten()
        mask, new = (ids >= 0).long(), ids[:, shared:].clamp(min=0)
        rows, written, replies = list(range(len(prompts))), [list[int]() for _ in prompts], [""] * len(prompts)
        for _ in range(room):
            places = (mask.cumsum(dim=1) - 1)[:, -new.shape[1] :]
            logits = self._model(new, attention_mask=mask, position_ids=places, cache=cache, logits_to_keep=1).logits
            going = []
            for at, (row, token) in enumerate(zip(rows, logits[:, -1].argmax(dim=-1).tolist(), strict=True)):
                if token in ends:
                    replies[row] = self._tokenizer.decode(written[row], skip_special_tokens=True)
                else:
                    written[row].append(token)
                    going.append(at)
            if not going:
                break
            if len(going) < len(rows):  # a row that has ended leaves the batch
                cache.batch_select_indices(torch.tensor(going, device=self._device))
            rows, mask = [rows[at] for at in going], torch.nn.functional.pad(mask[going], (0, 1), value=1)
            new = torch.tensor([written[row][-1:] for row in rows], device=self._device)
        return replies


def _record_in(conversation: list[Message]) -> str:
    return max((each["content"] for each in conversation if each["role"] == "user"), key=len)
