"""An instruction model on this machine, through Transformers. Shapes: B conversations, L tokens."""

import logging
import re
import sys
from collections.abc import Callable, Generator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

import torch

from sayback.checking.quantised import FineInt8Linear, is_fast_here
from sayback.hub import fetching, load_model, load_tokenizer
from sayback.writing.packed import Reply, can_pack, greedy_packed
from sayback.writing.watched_chat import THINKING, Failure, Message, WatchedChat, without_thoughts

_BATCH_TOKENS = {"cpu": 6000, "cuda": 20_000}  # bounds the size of the key-value cache
_ROOM = 32  # a reply may have this many tokens, plus twice as many as its record
_THINKING_ROOM = 2048  # further tokens, for a model that thinks although it is told not to
_WORTH_CACHING = 400  # tokens in a prefix
_CACHED_PREFIXES = 4  # prompt prefixes whose key-value caches are kept
_USUAL_ROWS = 32  # tokens in a step, for which the weights are laid out
_OUTLIERS = 64  # input features of each layer that are quantised separately
_UNCONVERTED = ".dt_proj"  # Mamba reads this layer's weights, and does not call it
_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
_log = logging.getLogger(__name__)


class _Bfloat16Linear(torch.nn.Module):
    """A copy of `layer` for a processor that multiplies bfloat16. That is faster than two bytes of integers."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach().bfloat16(), _USUAL_ROWS)
        self._bias = None if layer.bias is None else layer.bias.detach().bfloat16()

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
            vectors.bfloat16(), self._weight, self._bias, "none", [], ""
        )
        return outputs.float()


class LocalChat(WatchedChat):
    """A `Chat` with the model of hub name or folder `source`, whose weights are loaded on first use."""

    def __init__(self, source: str, device: torch.device) -> None:
        super().__init__(source, "Choose another model, or give it shorter records.", may_go_down=False)
        self._device, self._thinking_room = device, 0
        with fetching(source):
            self._tokenizer = load_tokenizer(source, for_chat=True)
        special = sorted(self._tokenizer.get_added_vocab().keys() - {""}, key=len, reverse=True)
        self._special = re.compile("|".join(re.escape(token) for token in special if token[1:].strip()) or "(?!)")

    def warm_up(self) -> None:
        """Load the weights now, and write one token to see that they run."""
        _ = self._model  # outside `_generate`, which would reword an error in loading
        self._generate([self._encode([Message(role="user", content="Hello.")])], 1)

    @cached_property
    def _model(self) -> Any:
        _log.warning("Loading the writer, %s. It is downloaded once.", self._source)
        is_converted = is_fast_here(self._device)
        with fetching(self._source), torch.random.fork_rng([]):
            model = load_model("AutoModelForCausalLM", self._source, dtype="auto" if is_converted else torch.float32)
        layers = model.named_modules() if is_converted else ()
        linear = [name for name, layer in layers if type(layer) is torch.nn.Linear]
        for name in [name for name in linear if not name.endswith(_UNCONVERTED)]:  # one in float32 at a time
            layer = model.get_submodule(name)
            if _HAS_BFLOAT16:
                model.set_submodule(name, _Bfloat16Linear(layer))
            elif layer is not model.get_output_embeddings():
                model.set_submodule(name, FineInt8Linear(layer.float(), min(_OUTLIERS, layer.in_features)))
        return model.float().to(self._device)

    @cached_property
    def _prefix_cache(self) -> Callable[[tuple[int, ...]], Any]:
        """A memoised function from the token ids of a prompt prefix to its key-value cache."""
        model, device = self._model, self._device
        return lru_cache(_CACHED_PREFIXES)(
            lambda ids: model(torch.tensor([ids], device=device), use_cache=True, logits_to_keep=1).cache
        )

    def _answers(self, conversations: Sequence[list[Message]]) -> Generator[str | Failure]:
        prompts = list(map(self._encode, conversations))
        longest = getattr(self._model.config.get_text_config(), "max_position_embeddings", None) or sys.maxsize
        needed = [_ROOM + 2 * len(self._tokenizer.tokenize(_record_in(each))) for each in conversations]
        ends = [len(prompt) + room for prompt, room in zip(prompts, needed, strict=True)]
        answers: list[str | Failure] = [Failure(f"the record is too long for its {longest:,} tokens")] * len(prompts)
        alike: dict[tuple[int, ...], list[int]] = {}  # prompts grouped by the prefix that is cached for them
        for at in sorted((at for at, end in enumerate(ends) if end <= longest), key=prompts.__getitem__):
            opening = self._encode([*_opening(conversations[at]), Message(role="user", content="")])
            shared = _common([prompts[at][:-1], opening])
            alike.setdefault(tuple(opening[:shared]) if shared >= _WORTH_CACHING else (), []).append(at)
        for prefix, due in alike.items():
            while due:
                size = self._batch_size([prompts[at] for at in due], [needed[at] for at in due])
                batch, width = due[:size], max(len(prompts[at]) for at in due[:size])
                room = min(max(needed[at] for at in batch) + self._thinking_room, longest - width)
                written = self._generate([prompts[at] for at in batch], room, prefix)
                if not self._thinking_room and any(self._thinks(prompts[batch[0]], ids) for ids, _ in written):
                    self._thinking_room = _THINKING_ROOM
                    continue  # the same conversations again
                for at, (ids, has_ended) in zip(batch, written, strict=True):
                    answers[at] = self._decode(ids) if has_ended else Failure("the model does not end its reply")
                due = due[size:]
        yield from answers

    def _batch_size(self, prompts: list[list[int]], rooms: list[int]) -> int:
        """How many of the first prompts fit in the cache. Packed, each adds only what the one before it lacks."""
        is_packed = can_pack(self._model, max(map(len, prompts)) + max(rooms) + self._thinking_room)
        sizes = (
            len(prompt) - _common([before, prompt]) * is_packed + room + self._thinking_room
            for before, prompt, room in zip([[], *prompts], prompts, rooms, strict=False)
        )
        return max(1, sum(total <= _BATCH_TOKENS[self._device.type] for total in accumulate(sizes)))

    def _thinks(self, prompt: list[int], reply: list[int]) -> bool:
        """Whether the reply opens with thoughts, or the chat template has opened them for it."""
        last_line = self._tokenizer.decode(prompt).rstrip().rpartition("\n")[2]
        is_opened = any(found.end() == len(last_line) for found in THINKING.finditer(last_line))
        return is_opened or bool(THINKING.match(self._tokenizer.decode(reply).lstrip()))

    def _decode(self, ids: list[int]) -> str | Failure:
        """The reply's text. The tags around thoughts may be special tokens, so those are removed last."""
        text = without_thoughts(self._tokenizer.decode(ids))
        return text if isinstance(text, Failure) else without_thoughts(self._special.sub("", text))

    def _encode(self, conversation: list[Message]) -> list[int]:
        """Apply the chat template, after breaking up any special token (such as end-of-turn) in a message's content."""
        safe = [
            each | {"content": self._special.sub(lambda found: f"{found[0][0]} {found[0][1:]}", each["content"])}
            for each in conversation
        ]
        with fetching(self._source):
            # Chat templates have two names for the switch, and ignore one that they do not know.
            ids = self._tokenizer.apply_chat_template(
                safe, add_generation_prompt=True, return_dict=False, enable_thinking=False, thinking=False
            )
        return list(ids)

    def _generate(self, prompts: list[list[int]], room: int, prefix: tuple[int, ...] = ()) -> list[Reply]:
        """For each prompt, up to `room` tokens of its reply, and whether the reply ended within them."""
        try:
            return self._greedy(prompts, room, prefix)
        except Exception as error:  # each architecture has errors of its own
            self._stop(f"the model cannot be run: {self._quoted(f'{type(error).__name__}: {error}')}")

    @torch.inference_mode()
    def _greedy(self, prompts: list[list[int]], room: int, prefix: tuple[int, ...]) -> list[Reply]:
        usual = self._model.generation_config.eos_token_id
        ends = {*(usual if isinstance(usual, list) else [usual]), self._tokenizer.eos_token_id}
        if not can_pack(self._model, max(map(len, prompts)) + room):
            return self._greedy_padded(prompts, room, ends)
        cache = self._prefix_cache(prefix) if prefix else None
        return greedy_packed(self._model, cache, [prompt[len(prefix) :] for prompt in prompts], room, ends)

    def _greedy_padded(self, prompts: list[list[int]], room: int, ends: set[int]) -> list[Reply]:
        width, cache = max(map(len, prompts)), None
        ids = torch.tensor([[-1] * (width - len(each)) + each for each in prompts], device=self._device)  # [B, L]
        mask, new = (ids >= 0).long(), ids.clamp(min=0)
        rows, written = list(range(len(prompts))), [list[int]() for _ in prompts]
        for _ in range(room):
            places = (mask.cumsum(dim=1) - 1).clamp(min=0)[:, -new.shape[1] :]
            output = self._model(
                new, attention_mask=mask, position_ids=places, cache=cache, use_cache=True, logits_to_keep=1
            )
            cache, tokens = output.cache, output.logits[:, -1].argmax(dim=-1).tolist()
            going = [at for at, token in enumerate(tokens) if token not in ends]
            if 0 < len(going) < len(rows):  # a row that has ended leaves the batch
                cache.reorder_cache(torch.tensor(going, device=self._device))
            for at in going:
                written[rows[at]].append(tokens[at])
            if not (rows := [rows[at] for at in going]):
                break
            mask = torch.nn.functional.pad(mask[going], (0, 1), value=1)
            new = torch.tensor([written[row][-1:] for row in rows], device=self._device)
        return [(reply, row not in rows) for row, reply in enumerate(written)]


def _record_in(conversation: list[Message]) -> str:
    return max((each["content"] for each in conversation if each["role"] == "user"), key=len)


def _common(prompts: list[list[int]]) -> int:
    """The length of their common prefix."""
    differing = (at for at, column in enumerate(zip(*prompts, strict=False)) if len(set(column)) > 1)
    return next(differing, min(map(len, prompts)))


def _opening(conversation: list[Message]) -> list[Message]:
    """The instruction and the examples: what precedes the last record, and any request to repair its text."""
    records = (at for at, each in enumerate(conversation) if each["role"] == "user" and each["content"][:1] in "{[")
    return conversation[: max(records, default=0)]
