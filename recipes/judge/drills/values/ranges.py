"""Clauses about two numbers that belong together: a minimum and a maximum, or a rating and its scale."""

from decimal import Decimal

from recipes.judge.drills.values.marks import SUBJECT, Marker, Statement, Style, truth
from recipes.judge.drills.values.quantities import Quantity, QuantityStore, draw_near_numbers, draw_number, plain
from recipes.judge.drills.values.words import vocabulary

_KEYS = (("min {}", "max {}"), ("{} min", "{} max"), ("minimum {}", "maximum {}"))


def range_clause(store: QuantityStore, marker: Marker) -> str:
    """Store a range, and tell its minimum, its maximum or both."""
    rng = marker.rng
    noun, units, *limits, predicate = rng.choice(store.record.domain["ranges"])
    least, most, step = map(Decimal, limits)
    unit, middle = store.draw_unit(units, rng), (least + most) / 2
    low, high = draw_number(least, middle - step, step, rng), draw_number(middle + step, most, step, rng)
    low_key, high_key = rng.choice(_KEYS[-1:] if unit == "min" else _KEYS)  # "min" would also mean minutes
    low_paths = store.store(low_key.format(noun), Quantity(low, unit))
    high_paths = store.store(high_key.format(noun), Quantity(high, unit))

    def says(bound: str, told_low: Decimal = low, told_high: Decimal = high) -> Statement:
        def slots(style: Style) -> dict[str, str]:
            digits = style.never("words")
            return {
                "low": Quantity(told_low, unit).in_words(digits),
                "high": Quantity(told_high, unit).in_words(digits),
            }

        phrasings = [f"{SUBJECT} {predicate.format(form)}" for form in vocabulary()["amounts"]["bounds"][bound]]
        return Statement(truth((told_low, told_high) == (low, high)), (("bound", bound),), phrasings, slots)

    bound = rng.choice(("min", "max", "both"))
    statements = [says(bound)]
    if bound != "max":
        statements += [says(bound, told_low=near) for near in draw_near_numbers(low, step, rng) if near < high]
    if bound != "min":
        statements += [says(bound, told_high=near) for near in draw_near_numbers(high, step, rng) if near > low]
    paths, mistakes = {
        "min": (low_paths, [*[says("min", told_low=high)] * 2, says("max", told_high=low)]),
        "max": (high_paths, [*[says("max", told_high=low)] * 2, says("min", told_low=high)]),
        "both": (low_paths + high_paths, [says("both", told_high=high * 2)]),
    }[bound]
    return marker.clause(list(dict.fromkeys(paths)), statements + mistakes, needs_subject=True)


def rating_clause(store: QuantityStore, marker: Marker) -> str:
    """Store a rating, and tell it with its scale."""
    rng = marker.rng
    scale = rng.choice((5, 5, 10, 10, 20))
    step = Decimal("0.1" if scale < 20 else "0.5")
    score = draw_number(scale * Decimal("0.35"), scale - Decimal("0.1"), step, rng)
    manner = rng.choice(("sibling", "value", "key"))
    if manner == "sibling":
        paths = [store.put("rating", value=plain(score))]
        paths.append(store.put(rng.choice(("rating scale", "max rating")), value=scale))
    elif manner == "value":
        paths = [store.put("rating", value=f"{plain(score)}/{scale}")]
    else:
        paths = [store.put(f"rating out of {scale}", value=plain(score))]

    def says(told_score: Decimal, told_scale: int) -> Statement:
        label = truth((told_score, told_scale) == (score, scale))
        slots = {"score": plain(told_score), "scale": told_scale}
        return Statement(label, (("scale", told_scale),), vocabulary()["amounts"]["rating"], lambda _: slots)

    ratings = [(score, other_scale) for other_scale in (5, 10, 20)]
    ratings += [(near, scale) for near in (*draw_near_numbers(score, step, rng), score // 2)]
    return marker.clause(paths, [says(told, out_of) for told, out_of in ratings if 0 < told <= out_of])
