"""Word the proposals about a table as a marked text."""

from random import Random

from recipes.judge.drills.tables.english import capitalised, fill, slot_names
from recipes.judge.drills.tables.layout import Layout
from recipes.judge.drills.tables.names import invent_name
from recipes.judge.drills.tables.proposing import draw_proposals
from recipes.judge.drills.tables.statements import Ledger, Proposal, Statement
from recipes.judge.drills.tables.table import Table
from recipes.judge.drills.tables.words import pick, section

# The weight of each count of rewordings and of wrong alternatives. They make about as many true wordings as false.
_ALTERNATIVE_COUNTS = {(0, 1): 45, (1, 2): 35, (0, 2): 10, (1, 1): 4, (2, 2): 3}
_LEDGER_ENTRIES = {"=": 1, "!": -1, "?": 0}
_TRIES = 4  # to find words that the mark does not have yet


def write_text(table: Table, layout: Layout, ledger: Ledger, rng: Random) -> str:
    """A marked text about the table. It is empty if nothing that was drawn suits the table."""
    proposals, words = draw_proposals(table, layout, ledger, rng), section("words")

    def next_clause(starts_sentence: bool) -> str:
        proposal = proposals.pop()
        wordings = _draw_wordings(proposal, ledger, rng)
        return _mark(wordings, layout.paths(proposal.cells), str(proposal.true[0].slots.get("a")), starts_sentence)

    sentences = []
    title = layout.record[layout.title_key]
    if 0 < len(proposals) < 5 and rng.random() < 0.12 and (wrong_title := invent_name("brand", rng)) != title:
        sentences.append(pick(words["openings"], rng).replace("#", f"[[{title}|{layout.title_key}|!{wrong_title}]]"))
    while proposals:
        lead = pick(words["leads"], rng) + " " if sentences and rng.random() < 0.15 else ""
        sentence = lead + next_clause(starts_sentence=not lead)
        if proposals and rng.random() < 0.25:
            sentence += rng.choice((", and ", ", and ", "; ", "; meanwhile, ")) + next_clause(starts_sentence=False)
        sentences.append(sentence + ".")
    if len(sentences) > 2 and rng.random() < 0.08:
        return "\n".join(f"- {sentence}" for sentence in sentences)
    return " ".join(sentences)


def _draw_phrasing(statement: Statement, rng: Random) -> str:
    phrasings: list[str] = section("phrasings")[statement.form]
    return rng.choice([phrasing for phrasing in phrasings if slot_names(phrasing) <= statement.slots.keys()])


def _draw_wordings(proposal: Proposal, ledger: Ledger, rng: Random) -> dict[str, str]:
    """The claim's words and then its alternatives, each with its sign in the corpus format."""

    def draw_statement(sign: str) -> Statement:
        if sign == "=":
            return rng.choice(proposal.true)
        if sign == "?" and proposal.unsupported:
            return proposal.unsupported
        return max(proposal.false, key=lambda statement: ledger[statement.sort] + 6 * rng.random())

    main = proposal.true[0]
    main_phrasing = _draw_phrasing(main, rng)
    wordings = {fill(main_phrasing, main.slots, rng): ""}
    ledger[main.sort] += 1
    rewordings, wrongs = rng.choices(list(_ALTERNATIVE_COUNTS), list(_ALTERNATIVE_COUNTS.values()))[0]
    for sign in "=" * rewordings + "!" * wrongs + "?" * bool(proposal.unsupported):
        for _ in range(_TRIES):
            statement = draw_statement(sign)
            can_share_phrasing = statement.form == main.form and slot_names(main_phrasing) <= statement.slots.keys()
            shares_phrasing = sign != "=" and can_share_phrasing and rng.random() < 0.65
            words = fill(main_phrasing if shares_phrasing else _draw_phrasing(statement, rng), statement.slots, rng)
            if words not in wordings:
                wordings[words] = sign
                ledger[statement.sort] += _LEDGER_ENTRIES[sign]
                break
    return wordings


def _mark(wordings: dict[str, str], paths: list[str], subject: str, starts_sentence: bool) -> str:
    """A marked clause. A subject that every wording starts with stands before the mark, since it is not at fault."""
    is_shared = all(words.startswith(f"{subject} ") and not words.startswith(f"{subject} and ") for words in wordings)
    lead = f"{subject} " if is_shared else ""
    first, *alternatives = (
        sign + (capitalised(words) if starts_sentence and not lead else words.removeprefix(lead))
        for words, sign in wordings.items()
    )
    mark = "|".join([first, ",".join(paths), *alternatives])
    return f"{capitalised(lead) if starts_sentence else lead}[[{mark}]]"
