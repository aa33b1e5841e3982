"""What a text says in the terms of the ViGGO corpus.

The dialogue act is not a slot. An opinion may be worded in many ways, so a rating counts as stated by a paraphrased
wording, but as added or wrong only by a plain one.
"""

import re
from collections.abc import Collection, Mapping, Sequence

from benchmarks.checkers.errors import SlotErrors, compare

SPELLED = ("name", "developer", "exp_release_date", "release_year", "specifier")
# In order: what a rule has matched is hidden from the rules after it.
VALUES = {
    "esrb": {
        "e 10+ (for everyone 10 and older)": r"e ?10(?: for everyone 10 and older)?|10 and (?:older|up)",
        "e (for everyone)": r"e for everyone|(?:rated|rating of|rating is) e|e (?:rated|rating)|for everyone|all ages",
        "t (for teen)": r"t for teens?|(?:rated|rating of|rating is) t|t (?:rated|rating)|teens?|teenagers",
        "m (for mature)": r"m for mature|(?:rated|rating of|rating is) m|m (?:rated|rating)|mature|adults?",
    },
    "player_perspective": {
        "first person": r"first(?= person| (?:and|or) third)|1st|fps",
        "third person": r"third(?= person| (?:and|or) first)|3rd",
        "bird view": r"bird(?:_?s)?|top down|overhead",
        "side view": r"side (?:view|perspective|scroll\w*|on)|from the side",
    },
    "platforms": {
        "nintendo switch": r"(?:nintendo )?switch",
        "nintendo": r"nintendo",
        "playstation": r"playstations?|ps\d?",
        "xbox": r"xbox",
        "pc": r"pcs?|computers?",
    },
    "genres": {
        "action-adventure": r"action adventures?",
        "text adventure": r"text (?:based )?adventures?",
        "real-time strategy": r"real time(?: strateg\w+)?|rts",
        "turn-based strategy": r"turn based(?: strateg\w+)?",
        "vehicular combat": r"(?:vehicular|vehicle|car) combat",
        "hack-and-slash": r"hack (?:and|n) slash\w*",
        "trivia/board game": r"trivia|board games?",
        "driving/racing": r"driving|racing|racers?",
        "mmorpg": r"mmorpgs?|mmos?",
        "role-playing": r"role ?play\w*|rpgs?",
        "point-and-click": r"point (?:and|n) click",
        "platformer": r"platformers?|platforming",
        "simulation": r"simulat\w+|sims?",
        "shooter": r"shoot\w*",
        "strategy": r"strateg\w+",
        "tactical": r"tactic\w*",
        "fighting": r"fight\w*",
        "puzzle": r"puzzl\w+",
        "adventure": r"adventur\w+",
        "indie": r"indies?|independent",
        **{genre: rf"{genre}s?" for genre in ("action", "arcade", "music", "pinball", "sport")},
    },
}
FLAGS = {
    "available_on_steam": "steam",
    "has_linux_release": "linux",
    "has_mac_release": "macs?",
    "has_multiplayer": "multi ?player",
}
TOPICS = {
    "developer": r"develop\w+|studios?|makers?",
    "esrb": r"esrb|(?:content|age|maturity) ratings?",
    "genres": r"genres?|(?:kind|type)s? of",
    "platforms": r"platforms?|consoles?|systems?",
    "player_perspective": r"perspectives?|views?",
    "rating": r"rat(?:ed|ings?)|reviews?",
    "release_year": r"years?|era",
    **FLAGS,
}
_NOT = r"(?:not|no|nor|neither|never|without|cannot|lacks?|lacking|un(?:available|supported)|\w+n_t)"
_VERY = r"(?:(?:you|very|that|too|really|so|a|all|particularly|exactly|much|think|it_s|is|of) )*"
_GOOD = r"(?:good|great|well|liked?|enjoy\w*|fun|fan|love|best|impress\w+)"
_VERDICT = r"(?:rated|ratings?|reviews?|reviewed|received|reception)"
# For each level: its plain wordings, and its paraphrased ones.
RATINGS = {
    "average": (
        r"average|mediocre|so so|middling|okay|ok|meh|middle of the road|mixed|lukewarm",
        rf"alright|all right|decent|fine|indifferent|nothing special|neither|ambivalent|{_NOT} {_VERY}{_GOOD}",
    ),
    "poor": (
        rf"poor|poorly|terrible|awful|horrible|hated?|dislik\w+|worst|(?:bad|badly|low|negative) {_VERDICT}",
        rf"bad|disappoint\w+|boring|worse|suck\w*|fail\w*|lousy|{_NOT} {_VERY}(?:{_GOOD}|stand|care)",
    ),
    "excellent": (
        r"excellent|amazing|fantastic|outstanding|phenomenal|superb|incredible|loved",
        rf"love|best|favou?rites?|awesome|great|ador\w+|highly|perfect\w*|top|really {_GOOD}|(?:big|huge) fan",
    ),
    "good": (
        rf"liked|enjoyed|well {_VERDICT}|(?:good|positive) {_VERDICT}|(?:a|pretty) good",
        r"good|great|like|liking|enjoy\w*|fun|solid|decent|fan|positive\w*|well|cool|nice|love",
    ),
}


def check(record: Mapping[str, Sequence[str]], text: str, names: Mapping[str, Collection[str]]) -> SlotErrors:
    """`names` gives the corpus's values of `name` and `developer`, by which an invented one is known."""
    wanted = {
        field: {item.lower() for value in values for item in ([value] if field in SPELLED else value.split(", "))}
        for field, values in record.items()
        if field != "@act"
    }
    found: dict[str, set[str]] = {field: set() for field in (*SPELLED, *VALUES, *FLAGS, "rating")}
    rest = _plain(text)
    own = [(field, value) for field in SPELLED for value in wanted.get(field, ()) if value]
    for field, value in sorted(own, key=lambda fact: -len(fact[1])):
        rest, count = _take(re.escape(_plain(value).strip("| ")), rest)
        found[field] |= {value} if count else set()
    for field, values in names.items():
        for value in (value for value in values if " " in value and value in text):
            rest, count = _take(re.escape(_plain(value)), rest)
            found[field] |= {value.lower()} if count else set()
    found["release_year"] |= set(re.findall(r"\b(?:19|20)\d\d\b", rest))
    asked = [field for field, values in wanted.items() if values == {""}]
    for field in asked:
        rest, count = _take(TOPICS[field], rest)
        found[field] |= {""} if count else set()
    if _take("fps", rest)[1]:
        rest += " shooter"
    for field, patterns in VALUES.items():
        for value, pattern in patterns.items():
            rest, count = _take(pattern, rest)
            found[field] |= {value} if count and field not in asked else set()
    for field, pattern in FLAGS.items():
        found[field] |= _answers(pattern, rest)
    if "has_multiplayer" not in asked and not found["has_multiplayer"]:
        found["has_multiplayer"] = {"no"} if _take(r"single ?players?|solo|alone|by yourself", rest)[1] else set()
    if "rating" not in asked:
        found["rating"] = _ratings(wanted.get("rating", set()), rest)
    return compare(wanted, found)


def _answers(pattern: str, text: str) -> set[str]:
    """A negator denies what follows it in its clause, or in a list. "Linux is not supported" denies what precedes."""
    answers = set()
    for clause in re.split(r"\||\b(?:but|though|although|however|while|and (?:it|is|has|can|you))\b", text):
        for match in re.finditer(rf"\b(?:{pattern})\b", clause):
            before = re.sub(r"not only|.*, (?!(?:\w+ )?, |or |nor |$)", "", clause[: match.start()])
            after = re.match(
                r"(?: (?:or|and) \w+)?(?: releases?| support)?(?:(?: is| are) not| (?:is|are)n_t)",
                clause[match.end() :],
            )
            answers.add(
                "no" if _take(_NOT, before)[1] or (after and not re.match(" and (?:it|there) ", after[0])) else "yes"
            )
    return answers


def _ratings(wanted: set[str], text: str) -> set[str]:
    affirmed = _take(rf"{_NOT} {_VERY}\w+", text)[0]
    plain = {level for level, (pattern, _) in RATINGS.items() if _take(pattern, affirmed)[1]}
    paraphrased = {
        level for level in wanted if _take(RATINGS[level][1], text if level in ("poor", "average") else affirmed)[1]
    }
    if "excellent" in wanted & (plain | paraphrased):  # whoever loves a game also likes it
        plain.discard("good")
    return plain | paraphrased


def _take(pattern: str, text: str) -> tuple[str, int]:
    return re.subn(rf"(?<!\w)(?:{pattern})(?:_s)?(?!\w)", "#", text)


def _plain(text: str) -> str:
    """Lower-case words and commas, with a bar where a sentence ends."""
    text = re.sub(r"(?<=\w)['’](?=\w)", "_", text.lower())
    return " ".join(re.findall(r"\w+|[,|]", re.sub(r"[.;!?](?= |$)", " | ", text)))
