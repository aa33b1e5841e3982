"""The shop's articles: 31 columns, of which an article fills about half."""

import random

GENDERS = {
    "Rucksack": "m",
    "Schlafsack": "m",
    "Kocher": "m",
    "Tasche": "f",
    "Jacke": "f",
    "Trinkflasche": "f",
    "Stirnlampe": "f",
    "Zelt": "n",
}
BRANDS = "Nordkamm|Alpwerk|Fjellson|Gratwind|Moos & Stein|Talheim|Kiefernhof|Isarlicht|Wolkenpfad|Bergfink".split("|")  # noqa: SIM905
COLOURS = ["schwarz", "blau", "rot", "grün", "grau", "gelb", "braun", "weiß", "dunkelblau", "olivgrün"]
COUNTRIES = ["Deutschland", "Portugal", "Vietnam", "Italien", "Polen", "Österreich"]
CLOSURES = ["Reißverschluss", "Rollverschluss", "Magnetverschluss", "Kordelzug"]
FABRICS, METALS = ["Nylon", "Polyester", "Baumwolle", "Leder", "Kunstleder"], ["Edelstahl", "Aluminium", "Titan"]
UNSTATED = ["Artikelnummer", "EAN", "Lagerbestand", "Geändert am"]
COLUMNS = [
    *UNSTATED,
    *"Bezeichnung Marke Kategorie Farbe Material Größe Preis Gewicht Volumen Breite Höhe Tiefe Personen".split(),  # noqa: SIM905
    *"Wassersäule Komforttemperatur Leuchtkraft Akkulaufzeit Garantie Herkunft Zielgruppe Saison Verschluss".split(),  # noqa: SIM905
    *["wasserdicht", "spülmaschinenfest", "recycelt", "Laptopfach", "Kapuze"],
]

_STARTS = "Al Bre Cor Dal El Fjor Gra Hal Is Jo Kar Lo Mer Nor Or Pi Ra Sil Tor Ul Ve Wen Zü".split()  # noqa: SIM905
_ENDS = "ma vik na dal ro ten lin sa mont berg ia dor ken ne wald".split()  # noqa: SIM905
_LINES = ["", "", "", " Pro", " Light", " Tour", " II", " Classic", " Ultra"]


def article(number: int, stream: random.Random) -> dict[str, str | list[str]]:
    pick, between = stream.choice, stream.randint
    kind = pick(list(GENDERS))
    row: dict[str, str | list[str]] = {
        "Artikelnummer": f"{number:06}",
        "EAN": f"20{between(0, 10**11 - 1):011}",
        "Lagerbestand": str(between(0, 400)),
        "Geändert am": f"{between(1, 28):02}.{between(1, 12):02}.2025",
        "Bezeichnung": pick(_STARTS) + pick(_ENDS) + pick(_LINES),
        "Kategorie": kind,
    }

    def maybe(column: str, value: str | list[str], kinds: str = "", chance: float = 0.75) -> None:
        if (not kinds or kind in kinds.split()) and stream.random() < chance:
            row[column] = value

    maybe("Marke", pick(BRANDS), chance=0.9)
    maybe("Farbe", pick(COLOURS))
    is_metal = kind in ("Kocher", "Trinkflasche", "Stirnlampe")
    maybe("Material", stream.sample(METALS if is_metal else FABRICS, pick([1, 1, 2])))
    maybe("Größe", pick(["S", "M", "L", "XL"]), "Jacke Schlafsack")
    maybe("Preis", f"{between(9, 1400 if kind == 'Zelt' else 300):,}".replace(",", ".") + f",{pick([90, 95, 99])} €")
    maybe("Gewicht", f"{between(8, 99) * 10} g" if kind != "Zelt" else f"{between(1, 5)},{between(1, 9)} kg")
    maybe("Volumen", f"{between(8, 70)} l", "Rucksack Tasche")
    maybe("Volumen", pick(["0,5 l", "0,75 l", "1 l", "1,5 l"]), "Trinkflasche")
    if kind in ("Rucksack", "Tasche", "Kocher") and stream.random() < 0.6:
        row |= {"Breite": str(between(15, 45)), "Höhe": str(between(15, 75)), "Tiefe": str(between(8, 30))}
    maybe("Personen", str(between(2, 6)), "Zelt", 0.95)
    maybe("Wassersäule", f"{pick([3, 5, 8, 10, 15, 20])}.000 mm", "Zelt Jacke")
    maybe("Komforttemperatur", f"{between(-15, 12)} °C", "Schlafsack", 0.9)
    maybe("Leuchtkraft", str(between(10, 90) * 10), "Stirnlampe", 0.9)
    maybe("Akkulaufzeit", str(between(4, 80)), "Stirnlampe")
    maybe("Garantie", pick(["2", "3", "5", "10"]), chance=0.35)
    maybe("Herkunft", pick(COUNTRIES), chance=0.35)
    maybe("Zielgruppe", pick(["Damen", "Herren", "Kinder"]), "Jacke Rucksack Schlafsack", 0.6)
    maybe("Saison", pick(["Sommer", "Winter", "ganzjährig"]), "Jacke Zelt Schlafsack", 0.6)
    maybe("Verschluss", pick(CLOSURES), "Rucksack Tasche", 0.6)
    maybe("wasserdicht", pick(["ja", "nein"]), "Rucksack Tasche Jacke Stirnlampe", 0.6)
    maybe("spülmaschinenfest", pick(["ja", "nein"]), "Trinkflasche Kocher")
    maybe("recycelt", pick(["ja", "nein", "nein"]), chance=0.5)
    maybe("Laptopfach", pick(["ja", "nein"]), "Rucksack Tasche")
    maybe("Kapuze", pick(["ja", "nein"]), "Jacke Schlafsack")
    return row
