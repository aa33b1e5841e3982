"""A stand-in for the passage ranker, which a test module gets by importing `word_ranker`."""

import pytest

from sayback.text.passages import stems


def shared_words(query, passages):
    counts = (len(set(stems(query)) & set(stems(passage))) for passage in passages)
    return [4 + count if count else -10 for count in counts]


@pytest.fixture(autouse=True)
def word_ranker(request, monkeypatch):
    """A test that is marked slow keeps the real ranker."""
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr("sayback.longform.quoting.open_ranker", lambda *_: shared_words)
