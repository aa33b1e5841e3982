"""Scoring an AMR model against references, language by language."""

from statistics import fmean
from typing import Any

from sayback.amr.data import read_parsed
from sayback.amr.model import AmrModel
from sayback.files.reading import Source
from sayback.scoring.texts import score_characters, score_texts


def evaluate(model: AmrModel, pairs: Source, *, beam: int | None = None) -> dict[str, Any]:
    """Generate a text for each graph, and score it against the references.

    The result has `bleu`, `chrf`, `items` and `failed` for each language under `languages`. At the top are the mean
    `bleu` and `chrf` over the languages, the number of `items`, and the metrics' signatures under `settings`.

    Args:
        model: A trained model, from `sayback.amr.train` or `sayback.amr.load`.
        pairs: A file or a list of items with a `graph`, a `language` and a `text`. Pairs with the same graph and
            language are one item with several references.
        beam: The beam width; 1 is greedy. By default, as in the model's config.
    """
    references: dict[tuple[str, str], list[str]] = {}
    for item, _ in read_parsed(pairs, "pairs", "graph", "language", "text"):
        references.setdefault((item.language, item.graph), []).append(item.text)
    results = model.generate([{"language": language, "graph": graph} for language, graph in references], beam=beam)
    languages, settings = {}, {}
    for language in sorted({result.language for result in results}):
        own = [result for result in results if result.language == language]
        texts, wanted = [result.text for result in own], [references[language, result.graph] for result in own]
        words, (chrf, signature) = score_texts(texts, wanted, with_meteor=False), score_characters(texts, wanted)
        languages[language] = {"bleu": words["bleu"], "chrf": chrf, "items": len(own), "failed": texts.count("")}
        settings = {"bleu": words["settings"]["bleu"], "chrf": signature}
    means = {name: fmean(scores[name] for scores in languages.values()) for name in ("bleu", "chrf")}
    return {**means, "items": len(results), "languages": languages, "settings": settings}
