"""Local instruction models of several architectures, each tiny and with random weights."""

import pytest
import tokenizers
import torch
import transformers

import sayback
from sayback.writing import local_chat
from sayback.writing.local_chat import LocalChat

WORDS = "<end> <unk> <think> </think> system user assistant Orlo is a bag hat Elm Stool".split()  # noqa: SIM905
TURNS = "{% for turn in messages %}{{ turn.role }} {{ turn.content }} <end> {% endfor %}assistant "
SIZES = {
    "vocab_size": 64,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "initializer_range": 0.3,
    "tie_word_embeddings": False,
    "eos_token_id": 0,
    "bos_token_id": None,
    "pad_token_id": None,
}
MIXED = ["linear_attention", "full_attention"]
ARCHITECTURES = {
    "llama": {},
    "qwen3": {"head_dim": 16},
    "mistral": {"sliding_window": 4},
    "qwen3_5_text": {"layer_types": MIXED, "head_dim": 16, "linear_key_head_dim": 8, "linear_value_head_dim": 8},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "granitemoehybrid": {"layer_types": MIXED, "mamba_n_heads": 4, "mamba_d_state": 8, "mamba_chunk_size": 8},
    "jamba": {"attn_layer_period": 2, "attn_layer_offset": 1, "num_experts": 1, "use_mamba_kernels": False},
}
PROMPTS = [[4, 5, 6, 7, 8, *range(9, 9 + length)] for length in (1, 7, 3, 12, 5, 9)]
BAGS = [{"name": "Orlo", "type": kind} for kind in ("bag", "hat")]


def chat_model(folder, architecture="llama", template=TURNS, **settings):
    vocabulary = {word: at for at, word in enumerate([*WORDS, *(f"w{at}" for at in range(64 - len(WORDS)))])}
    pieces = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, unk_token="<unk>"))
    pieces.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    pieces.add_special_tokens(WORDS[:4])
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=pieces, eos_token="<end>", chat_template=template)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(architecture, **SIZES | ARCHITECTURES[architecture] | settings)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return str(folder)


def say(monkeypatch, words):
    """Make every local model reply with these words, as far as it is given room."""
    ids = [WORDS.index(word) for word in words.split()]
    monkeypatch.setattr(
        LocalChat, "_greedy", lambda _, prompts, room, prefix: [(ids[:room], len(ids) < room)] * len(prompts)
    )


def reply(folder, words="Orlo"):
    return LocalChat(folder, torch.device("cpu")).reply([[{"role": "user", "content": words}]])[0]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_batch_gets_the_replies_that_transformers_gives_each_prompt_alone(tmp_path, monkeypatch, architecture):
    monkeypatch.setattr(local_chat, "is_fast_here", lambda _: False)
    chat = LocalChat(chat_model(tmp_path, architecture), torch.device("cpu"))
    chat._model.generation_config.eos_token_id = ends = [0, *range(56, 64)]  # so that rows end at different steps
    alone = [
        chat._model.generate(torch.tensor([ids]), max_new_tokens=12, do_sample=False)[0, len(ids) :].tolist()
        for ids in PROMPTS
    ]
    assert len(set(map(len, alone))) > 1
    assert chat._generate(PROMPTS, 12) == [(ids[:-1], True) if ids[-1] in ends else (ids, False) for ids in alone]


def test_conversations_that_share_examples_get_the_replies_that_each_gets_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(local_chat, "is_fast_here", lambda _: False)
    monkeypatch.setattr(local_chat, "_WORTH_CACHING", 10)
    chat = LocalChat(chat_model(tmp_path), torch.device("cpu"))
    chat._model.generation_config.eos_token_id = [0, *range(60, 64)]
    shared = [{"role": "user", "content": "{ Elm }"}, {"role": "assistant", "content": "Elm is a hat"}] * 2
    conversations = [[*shared, {"role": "user", "content": f"{{ {'bag ' * count}}}"}] for count in range(1, 6)]
    together = list(chat._answers(conversations))
    assert any(isinstance(reply, str) and reply for reply in together)
    assert together == [next(iter(chat._answers([each]))) for each in conversations]
    assert chat._prefix_cache.cache_info().currsize == 1


@pytest.mark.parametrize("in_integers", [False, True])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture_runs_as_it_is_loaded_by_default(tmp_path, monkeypatch, architecture, in_integers):
    monkeypatch.setattr(local_chat, "_HAS_BFLOAT16", local_chat._HAS_BFLOAT16 and not in_integers)
    chat = LocalChat(chat_model(tmp_path, architecture), torch.device("cpu"))
    assert any(ids for ids, _ in chat._generate(PROMPTS, 4))


@pytest.mark.parametrize("switch", ["enable_thinking", "thinking"])
def test_a_model_is_told_not_to_think(tmp_path, switch):
    template = TURNS + "{% if " + switch + " is defined and not " + switch + " %}<think> </think>{% endif %}"
    chat = LocalChat(chat_model(tmp_path, template=template), torch.device("cpu"))
    assert chat._encode([{"role": "user", "content": "Orlo"}])[-1] == WORDS.index("</think>")


@pytest.mark.parametrize(("in_template", "in_reply"), [("<think>\n", ""), ("", "<think>")])
def test_a_model_that_thinks_anyway_has_room_to_and_its_thoughts_are_dropped(
    tmp_path, monkeypatch, in_template, in_reply
):
    say(monkeypatch, f"{in_reply} {'a hat ' * 200} </think> Orlo is a bag")
    assert reply(chat_model(tmp_path, template=TURNS + in_template)) == "Orlo is a bag"


def test_a_model_that_never_ends_a_reply_is_an_error(tmp_path, monkeypatch):
    say(monkeypatch, "Orlo " * 500)
    with pytest.raises(sayback.SaybackError, match="does not end its reply"):
        sayback.generate(BAGS, writer=chat_model(tmp_path))


def test_a_model_that_no_record_fits_is_an_error(tmp_path, monkeypatch):
    say(monkeypatch, "Elm Stool")
    with pytest.raises(sayback.SaybackError, match="too long for its 128 tokens"):
        sayback.generate(BAGS, writer=chat_model(tmp_path, max_position_embeddings=128))


def test_one_record_that_is_too_long_gets_a_warning(tmp_path, monkeypatch, caplog):
    say(monkeypatch, "Orlo is a bag")
    chat = LocalChat(chat_model(tmp_path, max_position_embeddings=128), torch.device("cpu"))
    assert chat.reply([[{"role": "user", "content": "Orlo " * count}] for count in (200, 1)]) == ["", "Orlo is a bag"]
    assert "too long" in caplog.text


def test_a_model_that_cannot_be_run_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(transformers.LlamaForCausalLM, "forward", lambda *_, **__: None)
    with pytest.raises(sayback.SaybackError, match=r"cannot be run: .AttributeError"):
        sayback.generate(BAGS, writer=chat_model(tmp_path))


def test_a_model_with_no_chat_template_is_refused(tmp_path):
    with pytest.raises(sayback.SaybackError, match="no instruction model"):
        reply(chat_model(tmp_path, template=None))
