"""Tiny models in the forms of T5 and BART, with random weights, standing in for pretrained ones."""

import tokenizers
import torch
import transformers
from tokenizers import decoders, models, pre_tokenizers, trainers

from tests.corpus import TEXTS

WORDS = [*(text for text in TEXTS if "Echo" not in text), "boat hull berth; Zorba | Quito: Vaduz, Kyoto Lagos."]
SIZES = {"d_model": 32, "vocab_size": 300, "pad_token_id": 0, "eos_token_id": 1}
T5 = SIZES | {"d_kv": 8, "d_ff": 64, "num_layers": 2, "num_heads": 4, "decoder_start_token_id": 0}
BART = SIZES | {
    f"{side}_{name}": size
    for side in ("encoder", "decoder")
    for name, size in (("layers", 1), ("attention_heads", 4), ("ffn_dim", 64))
}
CONFIGS = {
    "t5": lambda: transformers.T5Config(**T5),
    "flan": lambda: transformers.T5Config(**T5, feed_forward_proj="gated-gelu", tie_word_embeddings=False),
    "bart": lambda: transformers.BartConfig(**BART, init_std=0.2, bos_token_id=2, decoder_start_token_id=1),
    "mbart": lambda: transformers.MBartConfig(**BART | {"pad_token_id": 2}, init_std=0.2, scale_embedding=True),
    "nllb": lambda: transformers.M2M100Config(**BART | {"pad_token_id": 2}, init_std=0.2, decoder_start_token_id=1),
}


def save_encoder(folder, texts):
    """Without positions, and with random layers that add little, its mean over a text is a bag of words."""
    pieces = tokenizers.Tokenizer(models.WordLevel(unk_token="[UNK]"))
    pieces.normalizer, pieces.pre_tokenizer = tokenizers.normalizers.Lowercase(), pre_tokenizers.Whitespace()
    pieces.train_from_iterator(texts, trainers.WordLevelTrainer(special_tokens=["[PAD]", "[UNK]"], show_progress=False))
    transformers.PreTrainedTokenizerFast(tokenizer_object=pieces, pad_token="[PAD]").save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 128, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    model = transformers.BertModel(transformers.BertConfig(vocab_size=pieces.get_vocab_size(), **sizes))
    for table in (model.embeddings.position_embeddings, model.embeddings.token_type_embeddings):
        torch.nn.init.zeros_(table.weight)
    model.save_pretrained(folder)
    return str(folder)


def save_model(kind, folder, more_texts=()):
    """T5's tokenizer has no piece for a character that it never saw. BART's has the bytes."""
    pieces = tokenizers.Tokenizer(models.BPE(unk_token="<unk>"))
    if kind == "bart":
        pieces.pre_tokenizer, pieces.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    else:
        pieces.pre_tokenizer, pieces.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    special = ["<pad>", "</s>", "<unk>"]
    trainer = trainers.BpeTrainer(vocab_size=300, special_tokens=special, show_progress=False)
    pieces.train_from_iterator([" " + text for text in (*WORDS, *more_texts)], trainer)
    transformers.PreTrainedTokenizerFast(tokenizer_object=pieces, pad_token="<pad>").save_pretrained(folder)
    torch.manual_seed(0)
    transformers.AutoModelForSeq2SeqLM.from_config(CONFIGS[kind]()).save_pretrained(folder)
    return folder
