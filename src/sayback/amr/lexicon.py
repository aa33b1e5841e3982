"""Finding a language's word for an English concept that its pairs lack (bilingual lexicon induction)."""

from collections.abc import Collection, Mapping, Sequence

import torch

from sayback.amr.embeddings import CrossLingual
from sayback.amr.extra import library
from sayback.amr.graphs import concept_words

_WHOLE, _IN_PIECES = 8, 4  # the sizes of the shortlists: of single-subword candidates, and of the others
_LEAST_SIMILARITY = 0.75  # of a word and its concept; chosen on MASSIVE-AMR's development set, with the default encoder
_MOST_FOREIGN = 5  # a word counts as foreign if another language uses it over this many times as often


def frequencies(language: str) -> Mapping[str, float]:
    """The frequency of each lower-case word that occurs at least once in a million.

    It is empty for a language that wordfreq lacks.
    """
    wordfreq, code = library("wordfreq"), language.partition("-")[0]
    return wordfreq.get_frequency_dict(code, "small") if code in wordfreq.available_languages("small") else {}


def translate(
    concepts: Sequence[str], language: str, own_words: Collection[str], embeddings: CrossLingual
) -> dict[str, str]:
    """Map each concept to its nearest word in a language. A concept with no word near enough is left out.

    Static vectors make a shortlist, which the encoder then ranks.

    Args:
        concepts: The English concepts to translate.
        language: The code of the target language.
        own_words: The words of the language's training texts, as spelled there. They are candidates, as are wordfreq's.
        embeddings: The multilingual encoder.
    """
    if not (concepts and (spellings := _candidates(language, own_words))):
        return {}
    words, is_whole = _best_cased(list(spellings), embeddings)
    english = list(map(concept_words, concepts))
    similarities = embeddings.static(english) @ embeddings.static(words).T  # [concepts, words]
    shortlists = torch.cat(
        [
            similarities.masked_fill(~among, -1).topk(min(size, int(among.sum()))).indices
            for among, size in ((is_whole, _WHOLE), (~is_whole, _IN_PIECES))
        ],
        dim=1,
    )
    listed, places = shortlists.unique(return_inverse=True)
    vectors = embeddings.encoded([words[at] for at in listed])[places]  # [concepts, shortlist, D]
    best, nearest = (vectors @ embeddings.encoded(english)[..., None])[..., 0].max(dim=1)
    spelled = list(spellings.values())
    return {
        concept: spelled[shortlist[at]]
        for concept, shortlist, at, similarity in zip(concepts, shortlists, nearest, best, strict=True)
        if similarity >= _LEAST_SIMILARITY
    }


def _candidates(language: str, own_words: Collection[str]) -> dict[str, str]:
    """The language's words, each from its lower-case form to its spelling. Foreign words are left out."""
    usual = frequencies(language)
    spellings = {word.lower(): word for word in (*filter(str.isalpha, usual), *own_words)}
    others = library("wordfreq").available_languages("small") if usual else []  # else there is nothing to compare with
    for other in map(frequencies, others):
        for key in spellings.keys() & other.keys():
            if other[key] > _MOST_FOREIGN * usual.get(key, 0):
                del spellings[key]
    return spellings


def _best_cased(words: list[str], embeddings: CrossLingual) -> tuple[list[str], torch.Tensor]:
    """Capitalise each word that then has fewer subwords, as a German noun does.

    Also return a mask of the words that are then a single subword.
    """
    capitalised = [word.capitalize() for word in words]
    counts = torch.tensor([list(map(len, embeddings.pieces(forms))) for forms in (words, capitalised)])
    is_capital = (counts[1] < counts[0]).tolist()
    forms = [capital if wanted else word for word, capital, wanted in zip(words, capitalised, is_capital, strict=True)]
    return forms, counts.amin(dim=0) == 1
