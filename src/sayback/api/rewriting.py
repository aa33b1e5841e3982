"""`generate` with `rewrite`: a product that has a description gets it written anew."""

from sayback import limits
from sayback.api.checking import too_long
from sayback.api.tasks import Work, result_of
from sayback.checking.problems import Problem
from sayback.checking.usable import is_filler
from sayback.checking.verdict import Verdict
from sayback.errors import SaybackError
from sayback.files.exports.import_file import REWRITE
from sayback.files.item import Item
from sayback.option_names import layout_option
from sayback.records import Record
from sayback.results import Result
from sayback.system import Written
from sayback.text.words import split_words
from sayback.writing.description import Description
from sayback.writing.loop import go_on, write
from sayback.writing.rewriting import Described, Rewriter
from sayback.writing.shortening import Cutter, Unwrapping

_NO_TEXT = Problem(kind="empty", message="The writer gave no text.")


def rewrite(rewriter: Rewriter, from_fields: Work, variants: int, items: list[Item]) -> list[Result]:
    """`from_fields` writes for the items with no description, and for those that get no short text from theirs."""
    results, products, most = dict[int, Result](), dict[int, Described](), rewriter.settings.max_chars
    for at, item in enumerate(items):
        if item.text is None:
            remedy = f"Name the column of the old descriptions with {layout_option('text_column')}."
            raise SaybackError("there is no text to rewrite", remedy, *item.place)
        refusals = too_long(item.record, item.text)
        old = Description.of("" if refusals else item.text, item.notices)
        if not most and (length := len(split_words(old.prose))) > limits.WORDS:  # no writer is paid for it
            refusals = [Problem(kind="too-long", length=length, limit=limits.WORDS)]
        if refusals:
            results[at] = result_of(item, "", Verdict(refusals), rewriter.signature, writer=REWRITE)
        elif not old.is_empty:
            products[at] = Described.of(_known(item.record or Record()), old)
    drafts = write(list(products.values()), [Unwrapping(rewriter) if most else rewriter], rewriter, variants)
    if most:
        go_on(drafts, [Cutter(most)], rewriter, 1)
    for (at, product), draft in zip(products.items(), drafts, strict=True):
        if draft.passed or not most:
            best = Written.of(draft, []) if draft.attempts else Written("", Verdict([_NO_TEXT]), REWRITE)
            text, *others = (
                "".join(rewriter.published(product, prose)) if prose else "" for prose in (best.text, *best.variants)
            )
            signature = best.verdict.signature or rewriter.signature
            results[at] = result_of(
                items[at], text, best.verdict, signature, writer=REWRITE, variants=others if variants > 1 else None
            )
    rest = [at for at in range(len(items)) if at not in results]
    results |= zip(rest, from_fields([items[at] for at in rest]), strict=True)
    return [results[at] for at in range(len(items))]


def _known(record: Record) -> Record:
    """The record without its values such as "N/A"."""
    return record if record.nested is not None else Record(tuple(f for f in record if not is_filler(f.value)))
