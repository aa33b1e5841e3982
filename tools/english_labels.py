"""Write `text/labels.toml`'s lists: English words, and those of them that are words of another language too.

The English words are those of the writer's model-written examples. wordfreq tells which other languages have them.
"""

import json
import math
import re
import textwrap
from pathlib import Path

from wordfreq import zipf_frequency

from sayback.records.fields import field_words
from sayback.text.english import plural, singular
from sayback.text.language import LANGUAGES

PACKAGE = Path(__file__).parent.parent / "src" / "sayback"
MARK = "# The rest is written by tools/english_labels.py.\n"
_ENGLISH = 2.5  # the least Zipf frequency of a word that is kept
_SHARED = 0.4  # a word that is at most this much rarer in another language is that language's too
_LOANED = 0.75  # and up to this much, it may be a loan


def listed(name: str, words: set[str]) -> str:
    return f'{name} = """\n{textwrap.fill(" ".join(sorted(words)), 120)}"""\n'


def main() -> None:
    rows = [json.loads(line) for line in (PACKAGE / "writing" / "examples.jsonl").read_bytes().splitlines()]
    text = " ".join(f"{' '.join(map(field_words, row['record']))} {row['text']}" for row in rows)
    found = set(re.findall(r"\b[a-z]{3,}\b", " ".join([text.casefold(), *LANGUAGES["en"].nearness])))
    found |= {form for word in found for form in (singular(word), plural(singular(word)))}
    english = {word for word in found if zipf_frequency(word, "en") >= _ENGLISH}
    parts = [MARK, "[words]\n", listed("en", english)]
    for table, least, most in (("shared", -math.inf, _SHARED), ("loans", _SHARED, _LOANED)):
        parts.append(f"[{table}]\n")
        for code in sorted(LANGUAGES.keys() - {"en"}):
            gaps = {word: zipf_frequency(word, "en") - zipf_frequency(word, code) for word in english}
            parts.append(listed(code, {word for word, gap in gaps.items() if least < gap <= most}))
    path = PACKAGE / "text" / "labels.toml"
    path.write_text(path.read_text(encoding="utf-8").partition(MARK)[0] + "".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main()
