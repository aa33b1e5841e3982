from hypothesis import given
from hypothesis import strategies as st

from sayback.networks.tokens.tokenizer import END, Tokenizer, TokenSettings
from sayback.records.objects import parse_json
from tests.corpus import AWKWARD, RECORDS, TEXTS
from tests.strategies import records, strings

POOL = [parse_json(record | {"name": "x"}) for record in RECORDS]
TOKENIZER = Tokenizer.learn(POOL, TEXTS, TokenSettings(min_count=2))


@given(strings)
def test_any_text_survives(text):
    assert TOKENIZER.decode_text(TOKENIZER.encode_text(text)) == text


@given(records)
def test_any_record_survives(record):
    assert TOKENIZER.decode_record(TOKENIZER.encode_record(record)) == record


@given(strings | st.just(AWKWARD))
def test_text_never_becomes_a_control_token(text):
    *pieces, last = TOKENIZER.encode_text(text)
    assert last == END
    assert not {END, *TOKENIZER.never_in_text} & set(pieces)


@given(st.lists(st.integers(0, 12) | st.integers(0, len(TOKENIZER) - 1)))
def test_whatever_a_network_emits_decodes_to_named_facts(ids):
    assert all(fact.field for fact in TOKENIZER.decode_record(ids))


def test_a_word_is_the_same_token_in_a_record_and_anywhere_in_a_text():
    word, _ = TOKENIZER.encode_text("Wren")
    assert word in TOKENIZER.encode_text("See Wren.")
    assert word in TOKENIZER.encode_record(POOL[0])


def test_the_vocabulary_is_capped():
    capped = Tokenizer.learn(POOL, TEXTS, TokenSettings(vocabulary=270, min_count=1))
    assert len(capped) - len(capped.never_in_text) - 1 == 270 < len(TOKENIZER) - len(TOKENIZER.never_in_text) - 1
