"""What a text says in the terms of the E2E corpus.

The corpus's writers treat "cheap" and "less than £20" as one price, and "low" and "1 out of 5" as one
rating, and so does this. They also call any venue a restaurant, so that word is never an added slot.
"""

import re
import unicodedata
from collections.abc import Collection, Mapping

from benchmarks.checkers.errors import SlotErrors, compare

LEVELS = {
    "cheap": "low", "less than £20": "low", "1 out of 5": "low",
    "moderate": "average", "£20-25": "average", "3 out of 5": "average",
    "more than £30": "high", "5 out of 5": "high",
}  # fmt: skip

_LOW, _MID, _HIGH = (
    r"(?:low|lower|lowly|poor|poorly|bad|badly|below average)",
    r"(?:(?<!than )(?<!above )(?<!below )average|averagely|moderate|moderately|mid|medium|middle|decent|decently)",
    r"(?:high|higher|highly|above average|higher than average)",
)
_LINK = r"(?: (?:is|are|of|as|in|at|it|the|a|an|on|being|very|quite|fairly|rather|pretty|by|customers))*"
_PRICE = r"(?:price|prices|priced|pricing|cost|costs|costing)(?: ranged?| point)?"
_RATING = r"(?:(?:customer|consumer|customers) )?(?:service |satisfaction )?(?:rating|ratings|rated|rate|reviews?)"
_KIDS = r"(?:family|families|kids?|child|children|childrens)"
_NOT = r"(?:not|non|no|nor|never|isnt|arent|doesnt|dont)"


def _level(words: str, noun: str, other: str) -> str:
    """A level before its noun, or after it, unless it there belongs to the other noun."""
    return rf"{words}(?: range| level)? {noun}|{noun}{_LINK} {words}(?! (?:{other}|{noun}|end))"


def _stars(digit: int, word: str) -> str:
    number = rf"(?:{digit}|{word})"
    return (
        rf"{number} (?:stars? )?(?:out of|of) (?:5|five)(?: stars?)?|{number} stars?|{_RATING}{_LINK} {number}(?! out)"
    )


_GOOD = rf"(?:{_HIGH}|excellent|great|top|well|good|perfect)"

# In order: what a rule has matched is hidden from the rules after it.
RULES = [
    ("customer rating", "low", _stars(1, "one")),
    ("customer rating", "average", _stars(3, "three")),
    ("customer rating", "high", _stars(5, "five")),
    ("priceRange", "average", r"(?:£ )?20(?: pounds)? (?:to |and )?(?:£ )?25"),
    (
        "priceRange",
        "low",
        r"(?:less than|under|below|lower than) (?:£ )?(?:20|twenty)|20(?: pounds)? or (?:less|under)",
    ),
    (
        "priceRange",
        "high",
        r"(?:more than|over|above|higher than) (?:£ )?(?:30|thirty)|30(?: pounds)? (?:or more|and up)",
    ),
    ("priceRange", "low", r"not (?:very |too )?expensive"),
    ("priceRange", "high", r"not (?:very )?cheap"),
    ("customer rating", "low", rf"not {_GOOD} {_RATING}|{_level(_LOW, _RATING, _PRICE)}"),
    ("customer rating", "average", _level(_MID, _RATING, _PRICE)),
    ("customer rating", "high", _level(_GOOD, _RATING, _PRICE)),
    ("priceRange", "low", rf"{_level(_LOW, _PRICE, _RATING)}|cheap|cheaply|cheaper|inexpensive"),
    ("priceRange", "average", rf"{_level(_MID, _PRICE, _RATING)}|reasonabl[ey] {_PRICE}|mid range|moderate"),
    ("priceRange", "high", rf"{_level(_HIGH, _PRICE, _RATING)}|expensive|pricey|high end|upscale"),
    (
        "familyFriendly",
        "no",
        rf"{_NOT}(?: (?:a|very|so|considered|known|to|be|as|good|suitable|recommended|friendly|open|for|place|allow"
        rf"|welcome|cater|your))* {_KIDS}(?: friendly)?|{_KIDS}(?: are| is)? {_NOT} (?:welcome|allowed|friendly)"
        rf"|{_KIDS} unfriendly|adults? (?:only|oriented)|for adults|adult",
    ),
    ("familyFriendly", "yes", rf"{_KIDS}"),
    ("area", "city centre", r"(?:city|town) cent(?:re|er)|cent(?:re|er) of (?:the )?(?:city|town)"),
    ("area", "riverside", r"riverside|river|riverfront|waterfront"),
    ("eatType", "coffee shop", r"coffee (?:shop|house)|coffeeshop|cafe"),
    ("eatType", "pub", r"pubs?"),
    ("eatType", "restaurant", r"restaurants?"),
    ("food", "fast food", r"fast food"),
    ("food", "english", r"english|british"),
    *(("food", food, food) for food in ("chinese", "french", "indian", "italian", "japanese")),
]
_COMPILED = [(field, value, re.compile(rf"(?<!\w)(?:{pattern})(?!\w)")) for field, value, pattern in RULES]


def check(record: Mapping[str, str], text: str, names: Mapping[str, Collection[str]]) -> SlotErrors:
    """`names` gives the corpus's values of `name` and `near`, by which an invented one is known."""
    wanted = {field: {_plain(LEVELS.get(value, value))} for field, value in record.items()}
    found: dict[str, set[str]] = {}
    rest = f" {_plain(text)} "
    known = {_plain(name): field for field in ("name", "near") for name in names[field]}
    known |= {_plain(record[field]): field for field in ("name", "near") if field in record}
    for name in sorted(known, key=len, reverse=True):
        pattern = rf" (?:the )?{re.escape(name.removeprefix('the '))}s?(?= )"
        rest, count = re.subn(pattern, " |", rest)
        if count:
            found.setdefault(known[name], set()).add(name)
    for field, value, pattern in _COMPILED:
        rest, count = pattern.subn("|", rest)
        if count and not (value == "restaurant" and record.get("eatType") != "restaurant"):
            found.setdefault(field, set()).add(value)
    return compare(wanted, found)


def _plain(text: str) -> str:
    """Lower-case words without accents, with a bar where a clause ends."""
    text = unicodedata.normalize("NFKD", text.lower().replace("'", "").replace("’", ""))
    text = re.sub(r"[.,;!?]", " | ", re.sub(r"[\u0300-\u036f]", "", text))
    return " ".join(re.findall(r"\w+|[£|]", text))
