"""The shop's descriptions: HTML of up to 400 words, most of them sales talk. One fact in twelve goes unsaid."""

import random
import re

from benchmarks.shop.catalogue import GENDERS

_FORMS = {
    "m": {"Der": "Der", "der": "der", "den": "den", "dem": "dem", "ein": "ein", "er": "er", "Er": "Er", "e": "er"},
    "f": {"Der": "Die", "der": "die", "den": "die", "dem": "der", "ein": "eine", "er": "sie", "Er": "Sie", "e": "e"},
    "n": {"Der": "Das", "der": "das", "den": "das", "dem": "dem", "ein": "ein", "er": "es", "Er": "Es", "e": "es"},
}
_OPENINGS = [
    "<strong>{Bezeichnung}</strong> ist {ein} [{Farbe}{e} ]{Kategorie}[ von {Marke}][ für {Zielgruppe}].",
    "{Der} {Kategorie} <b>{Bezeichnung}</b>[ von {Marke}] ist (ab sofort|jetzt|bei uns) erhältlich.",
    "Entdecken Sie {den} {Kategorie} {Bezeichnung}[ der Marke {Marke}][ in der Farbe {Farbe_}].",
    "Mit {dem} {Kategorie} {Bezeichnung}[ aus dem Hause {Marke}] sind Sie (gut|bestens) ausgerüstet.",
    "{Der} [{Farbe}e ]{Kategorie} {Bezeichnung}[ von {Marke}] (besteht|ist) aus {Material}.",
]
_SENTENCES = {
    "Farbe": ["{Er} ist in {Farbe_} gehalten.", "Geliefert wird {er} in der Farbe {Farbe_}."],
    "Marke": ["Hersteller ist {Marke}."],
    "Zielgruppe": ["{Er} wurde für {Zielgruppe} entwickelt.", "Das Modell ist für {Zielgruppe} (gedacht|gemacht)."],
    "Material": [
        "{Er} besteht aus {Material}.",
        "Gefertigt ist {er} aus {Material}.",
        "Das Modell ist aus {Material}.",
    ],
    "Größe": ["{Er} kommt in Größe {Größe}.", "Sie erhalten das Modell in Größe {Größe}."],
    "Volumen": ["{Er} fasst {Volumen}[ und wiegt {Gewicht}].", "Das (Volumen|Fassungsvermögen) beträgt {Volumen}."],
    "Personen": ["{Er} bietet Platz für {Personen} Personen.", "Darin schlafen bis zu {Personen} Personen."],
    "Gewicht": ["{Er} wiegt (nur |ca. |){Gewicht}.", "Das Gewicht (beträgt|liegt bei) {Gewicht}."],
    "Breite": [
        "{Er} ist {Breite} cm breit, {Höhe} cm hoch und {Tiefe} cm tief.",
        "Die Höhe beträgt {Höhe} cm, die Breite {Breite} cm und die Tiefe {Tiefe} cm.",
    ],
    "Wassersäule": [
        "Die Wassersäule (beträgt|liegt bei) {Wassersäule}.",
        "{Er} hat eine Wassersäule von {Wassersäule}.",
    ],
    "Komforttemperatur": [
        "Die Komforttemperatur liegt bei {Komforttemperatur}.",
        "{Er} hält bis {Komforttemperatur} warm.",
    ],
    "Leuchtkraft": ["{Er} leuchtet mit {Leuchtkraft} Lumen.", "Die Leuchtkraft beträgt {Leuchtkraft} Lumen."],
    "Akkulaufzeit": [
        "Der Akku hält (bis zu |){Akkulaufzeit} Stunden.",
        "Eine Ladung reicht für {Akkulaufzeit} Stunden.",
    ],
    "Verschluss": ["Geschlossen wird {er} mit einem {Verschluss}.", "Ein {Verschluss} sichert den Inhalt."],
    "Saison Sommer": ["{Er} ist für den Sommer gedacht.", "Das Modell eignet sich für den Sommer."],
    "Saison Winter": ["{Er} ist für den Winter gedacht.", "Das Modell eignet sich für den Winter."],
    "Saison ganzjährig": ["{Er} ist ganzjährig einsetzbar.", "Das Modell eignet sich für das ganze Jahr."],
    "wasserdicht ja": ["{Er} ist (absolut |)wasserdicht.", "Außerdem ist {er} wasserdicht."],
    "wasserdicht nein": ["{Er} ist nicht wasserdicht.", "Bitte beachten Sie, dass {er} nicht wasserdicht ist."],
    "spülmaschinenfest ja": ["{Er} ist spülmaschinenfest.", "{Er} darf in die Spülmaschine."],
    "spülmaschinenfest nein": ["{Er} ist nicht spülmaschinenfest.", "{Er} darf nicht in die Spülmaschine."],
    "recycelt ja": ["Die Rohstoffe sind recycelt.", "Zum Einsatz kommen recycelte Rohstoffe."],
    "Laptopfach ja": ["Innen gibt es ein Laptopfach.", "{Er} hat ein (gepolstertes |)Laptopfach."],
    "Kapuze ja": ["{Er} hat eine Kapuze.", "Eine Kapuze schützt den Kopf."],
    "Herkunft": ["Hergestellt wird {er} in {Herkunft}.", "Produziert wird in {Herkunft}."],
    "Garantie": ["Sie erhalten {Garantie} Jahre Garantie.", "Die Garantie gilt {Garantie} Jahre."],
    "Preis": ["{Er} kostet {Preis}.", "Der Preis (beträgt|liegt bei) {Preis}.", "Für {Preis} gehört {er} Ihnen."],
}
_BULLETS = {
    "Material": "Material: {Material}",
    "Größe": "Größe: {Größe}",
    "Volumen": "Volumen: {Volumen}",
    "Gewicht": "Gewicht: {Gewicht}",
    "Wassersäule": "Wassersäule: {Wassersäule}",
    "Leuchtkraft": "Leuchtkraft: {Leuchtkraft} Lumen",
    "Herkunft": "Hergestellt in {Herkunft}",
    "Garantie": "{Garantie} Jahre Garantie",
}
_TALK = [
    "(Das nächste Abenteuer|Die nächste Tour|Der Berg|Die Wildnis) (wartet schon|ruft|beginnt vor der Haustür)!",
    "Ob (im Gebirge|am See|im Wald|an der Küste) oder (in der Stadt|auf Reisen|beim Festival|im Alltag): Auf diese "
    "Ausrüstung ist (immer|stets|jederzeit) Verlass.",
    "Unsere (Kunden|Tester|Bergführer|Mitarbeiter) (loben|schätzen|lieben) (vor allem|besonders) die (saubere "
    "Verarbeitung|einfache Handhabung|durchdachten Details|klare Form).",
    "(Wer viel unterwegs ist|Wer gern draußen schläft|Wer die Natur liebt), (weiß|kennt) (den Wert guter Ausrüstung|"
    "solche Begleiter) (zu schätzen|aus Erfahrung).",
    "{Er} (überzeugt|begeistert|punktet) (mit|durch) (Qualität|Komfort|Langlebigkeit|Stil) und (Funktion|Design|"
    "Zuverlässigkeit).",
    "Jedes (Stück|Exemplar|Teil) wird vor dem Versand (sorgfältig|gründlich|von Hand) (geprüft|kontrolliert|verpackt).",
    "Seit (1987|1994|2003) (beraten|begleiten) wir (Wanderer|Kletterer|Camper|Familien) bei der Wahl ihrer Ausrüstung.",
    "(Reinigen|Säubern) Sie das Produkt (nach jeder Tour|bei Bedarf|regelmäßig) mit (einem feuchten Tuch|milder Seife|"
    "klarem Wasser) und lassen Sie es (gut|im Schatten|an der Luft) trocknen.",
    "Der Versand erfolgt (in der Regel|meist) innerhalb von (2|3|5) Werktagen und ist ab (29|50|75) € kostenlos.",
    "Bei Nichtgefallen können Sie die Ware (14|30|100) Tage lang (kostenlos|ohne Angabe von Gründen) zurücksenden.",
    "Bei Fragen (hilft|antwortet) Ihnen unser (Kundendienst|Processes|Service) (gern|schnell) per (Telefon|E-Mail|Chat).",
    "Die Abbildung kann (leicht|geringfügig) vom Original abweichen, und (Zubehör|Dekoration) ist nicht enthalten.",
    "So (bleibt|wird) (jede Wanderung|jeder Ausflug|jedes Wochenende|jede Reise) (ein Vergnügen|ein Erlebnis|"
    "unvergesslich).",
    'Zubehör finden Sie (z. B. |)in unserem <a href="/shop?a=1&amp;b=2">(Onlineshop|Sortiment|Katalog)</a>.',
]
_ENTITIES = str.maketrans({"ä": "&auml;", "ö": "&ouml;", "ü": "&uuml;", "ß": "&szlig;", "€": "&euro;"})


def describe(article: dict[str, str | list[str]], stream: random.Random) -> str:
    unsaid = {
        column: (" und ".join(value) if isinstance(value, list) else value).replace("&", "&amp;")
        for column, value in article.items()
        if column in ("Bezeichnung", "Kategorie", "Höhe", "Tiefe") or stream.random() > 1 / 12
    }
    forms = _FORMS[GENDERS[unsaid["Kategorie"]]] | {"Farbe_": unsaid.get("Farbe", "").capitalize()}

    def needs(pattern: str) -> set[str]:
        return {name.rstrip("_") for name in re.findall(r"\{(\w+)\}", pattern)} - forms.keys()

    def say(pattern: str) -> str:
        """(a|b) is a choice, and [...] is said if its facts are there."""
        pattern = re.sub(r"\((.*?)\)", lambda choice: stream.choice(choice[1].split("|")), pattern)
        pattern = re.sub(r"\[(.*?)\]", lambda part: part[1] if needs(part[1]) <= unsaid.keys() else "", pattern)
        sentence = pattern.format_map(forms | unsaid)
        for column in needs(pattern):
            del unsaid[column]
        return sentence

    def talk(sentences: int) -> str:
        return " ".join(say(stream.choice(_TALK)) for _ in range(sentences))

    hook = [f"<h2>{say(_TALK[0])}</h2>"] if stream.random() < 0.3 else []
    prose, bullets = [say(stream.choice(_OPENINGS if "Material" in unsaid else _OPENINGS[:-1]))], []
    has_list = stream.random() < 0.35
    for key in sorted(_SENTENCES, key=lambda key: list(_SENTENCES).index(key) + stream.uniform(0, 5)):
        column, _, value = key.partition(" ")
        if column in unsaid and value in ("", unsaid[column]):
            if has_list and column in _BULLETS:
                bullets.append(f"<li>{say(_BULLETS[column])}</li>")
            else:
                prose += [say(stream.choice(_SENTENCES[key])), *([talk(1)] if stream.random() < 0.15 else [])]
    parts = [*hook, f"<p>{' '.join(prose)}</p>", *([f"<ul>{''.join(bullets)}</ul>"] if bullets else [])]
    parts += [f"<p>{talk(stream.randint(2, 5))}</p>" for _ in range(stream.choice([0, 1, 1, 2, 3, 5, 7]))]
    page = stream.choice(["\n", "", "<br />"]).join(parts)
    return page.translate(_ENTITIES).replace(" cm", "&nbsp;cm") if stream.random() < 0.3 else page
