"""Whether a German text states an article of the shop, by the wordings that the shop's descriptions have."""

import re
from collections.abc import Mapping

from benchmarks.checkers.errors import SlotErrors, compare
from benchmarks.shop import catalogue

_N = r"(-?\d[\d.,]*)"
_AMOUNTS = {
    "Preis": rf"(?:kostet|Preis (?:beträgt|liegt bei)|Für) {_N} €",
    "Gewicht": rf"(?:wiegt|Gewicht)(?::| beträgt| liegt bei| nur| ca\.)* {_N} k?g\b",
    "Volumen": rf"(?:fasst|Volumen|Fassungsvermögen)(?::| beträgt)? {_N} l\b",
    "Breite": rf"{_N} cm breit|Breite (?:beträgt )?{_N} cm",
    "Höhe": rf"{_N} cm hoch|Höhe (?:beträgt )?{_N} cm",
    "Tiefe": rf"{_N} cm tief|Tiefe (?:beträgt )?{_N} cm",
    "Personen": rf"{_N} Personen",
    "Wassersäule": rf"Wassersäule(?::| beträgt| liegt bei| von) {_N} mm",
    "Komforttemperatur": rf"(?:Komforttemperatur liegt bei|hält bis) {_N} °C",
    "Leuchtkraft": rf"{_N} Lumen",
    "Akkulaufzeit": rf"{_N} Stunden",
    "Garantie": rf"{_N} Jahre Garantie|Garantie gilt {_N} Jahre",
    "Größe": r"Größe:? (XL|[SML])\b",
}
_CHOICES = {
    "Marke": catalogue.BRANDS,
    "Kategorie": list(catalogue.GENDERS),
    "Farbe": catalogue.COLOURS,
    "Material": catalogue.FABRICS + catalogue.METALS,
    "Herkunft": catalogue.COUNTRIES,
    "Zielgruppe": ["Damen", "Herren", "Kinder"],
    "Saison": ["Sommer", "Winter", "ganzjährig"],
    "Verschluss": catalogue.CLOSURES,
}
_FLAGS = {"wasserdicht": "wasserdicht", "spülmaschinenfest": "pülmaschine"}
_SAID_IF_TRUE = {"recycelt": "recycelt", "Laptopfach": "Laptopfach", "Kapuze": "Kapuze"}


def check(record: Mapping[str, list[str]], text: str) -> SlotErrors:
    wanted = {
        field: {value.split()[0] if field in _AMOUNTS else value for value in values}
        for field, values in record.items()
        if field not in _SAID_IF_TRUE or values == ["ja"]
    }
    found = {"Bezeichnung": {name for name in record["Bezeichnung"] if name in text}}
    text = text.replace("das ganze Jahr", "ganzjährig")
    for field, pattern in _AMOUNTS.items():
        found[field] = {group for match in re.finditer(pattern, text) for group in match.groups() if group}
    for field, values in _CHOICES.items():
        found[field] = {value for value in values if re.search(rf"(?i)\b{value}(?:e[mnrs]?)?\b", text)}
    for field, word in (_FLAGS | _SAID_IF_TRUE).items():
        sentences = [sentence for sentence in text.split(".") if word.lower() in sentence.lower()]
        found[field] = {"nein" if re.search(r"\b(?:nicht|kein|nein)", sentence) else "ja" for sentence in sentences}
    for field in _AMOUNTS:  # a plain statement is a label and its value
        found[field] |= set(re.findall(rf"{field}: (-?\d+(?:[.,]\d+)*)", text))
    return compare(wanted, found)
