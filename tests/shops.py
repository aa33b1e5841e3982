"""Model-written statements for a pub, a walk and a bag, as training might have learned them."""

from sayback.checking.checker import STRICT, TRAINED, Witnesses
from sayback.checking.usable import split_usable
from sayback.records.objects import parse_json
from sayback.records.schema import Field
from sayback.records.statements import Learned, Statements
from sayback.records.templates import Style
from sayback.text.markup import strip_markup

SCHEMA = {
    "name": Field(),
    "sort": Field("closed", values=("pub", "inn", "men's jackets")),
    "food": Field("closed", values=("Italian", "Thai")),
    "area": Field("closed", values=("city centre", "riverside")),
    "range": Field("closed", values=("cheap", "less than £20", "£20-25")),
    "rating": Field("closed", values=("3 out of 5", "5 out of 5")),
    "families": Field("flag", values=("yes", "no")),
    "near": Field(),
    "length": Field("number", units=("km",)),
    "price": Field("number", units=("$",)),
    "weight": Field("number", units=("g", "kg")),
    "load": Field("number", units=("kg",)),
    "power": Field("number", units=("watt",)),
    "pockets": Field("number"),
    "released": Field(),
    "brand": Field(),
    "colour": Field(is_list=True),
}
PATTERNS = {
    "sort": "{name} is a {value}.",
    "food": "{name} serves {value} food.",
    "area": "{name} is in the {value}.",
    "range": "{name} has a price range of {value}.",
    "rating": "{name} has a rating of {value}.",
    "near": "{name} is near {value}.",
    "length": "{name} is {value} long.",
    "price": "{name} costs {value}.",
    "weight": "{name} weighs {value}.",
    "pockets": "{name} has {value} pockets.",
    "released": "{name} came out on {value}.",
}
FAMILIES = {"yes": ["{name} is family friendly."], "no": ["{name} is not family friendly."]}
LEARNED = Learned(subject="name", by_field={k: [v] for k, v in PATTERNS.items()}, by_value={"families": FAMILIES})
STATEMENTS = Statements(SCHEMA, LEARNED, Style(english=True))


def verdict(judge, facts, text, reader=None, *, strict=False):
    """Of a text about "The Mill"."""
    record, unusable = split_usable(parse_json({"name": "The Mill", **facts}), SCHEMA)
    witnesses = Witnesses(lambda _: judge, STATEMENTS, reader, STRICT if strict else TRAINED)
    (found,) = witnesses.check([record], [strip_markup(text).text])
    return found.after(unusable)


def kinds(found):
    return {(problem.kind, problem.field) for problem in found.problems}
