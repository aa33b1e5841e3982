"""Invent the names of rows, and choose how a record spells its keys."""

from collections.abc import Callable
from random import Random

from recipes.judge.drills.tables.words import pick, section

KeyStyle = Callable[[str], str]

_COMPOUND_POOLS = {"person": "first+surname", "title": "title_start+title_end"}


def invent_name(pool: str, rng: Random) -> str:
    """A name from a pool of [names], or from several pools joined by "+"."""
    names = section("names")
    pool = _COMPOUND_POOLS.get(pool, pool)
    if "+" in pool:
        return " ".join(invent_name(part, rng) for part in pool.split("+"))
    if pool in ("brand", "town", "surname"):
        return pick(names["start"], rng) + pick(names[pool], rng)
    if pool == "host":
        return f"{invent_name('brand', rng).lower()}-{rng.randint(1, 20):02}"
    if pool in ("flight", "ref"):
        letters = "".join(rng.sample("BCDKLMPRTVZ", 2))
        return f"{letters}{'-' if pool == 'ref' else ''}{rng.randint(100, 999)}"
    return pick(names[pool], rng)


def invent_names(pool: str, count: int, rng: Random) -> list[str]:
    """Distinct names. Except for titles, they differ in their first word."""
    names: dict[str, str] = {}
    while len(names) < count:
        name = invent_name(pool, rng)
        names.setdefault(name if pool == "title" else name.split()[0], name)
    return list(names.values())


def draw_key_style(rng: Random) -> KeyStyle:
    rare_styles: list[KeyStyle] = [upper_snake_case, _pascal_case, _kebab_case]
    styles: list[KeyStyle] = [snake_case, snake_case, str.title, _camel_case, _camel_case, rng.choice(rare_styles)]
    return rng.choice(styles)


def snake_case(words: str) -> str:
    return words.replace(" ", "_")


def upper_snake_case(words: str) -> str:
    return snake_case(words).upper()


def _pascal_case(words: str) -> str:
    return words.title().replace(" ", "")


def _camel_case(words: str) -> str:
    return words[0] + _pascal_case(words)[1:]


def _kebab_case(words: str) -> str:
    return words.replace(" ", "-")
