"""`generate` with `rewrite` and with `max_chars`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sayback
from sayback.files.exports.lines import lines_of
from sayback.files.item import Item, Place
from sayback.records.objects import parse_json
from sayback.writing.description import Description, under_leads
from sayback.writing.local_chat import LocalChat
from tests.judges import OK, FixedChat, FixedJudge, WordJudge

BAG = {"name": "Orlo", "vendor": "Venka"}
OLD = "<p>Orlo is a canvas bag. It has a brass zip.</p>"
GOOD = "Orlo, from Venka, is a bag of canvas with a brass zip."


class ScriptedChat:
    """Gives its replies in turn, and then the last one again."""

    def __init__(self, *replies):
        self.replies, self.heard = list(replies), []

    def reply(self, conversations):
        self.heard += conversations
        return [self.replies.pop(0) if self.replies[1:] else self.replies[0] for _ in conversations]


def rewritten(old, *replies, judge=None, notices=(), **options):
    chat, item = ScriptedChat(*replies), Item(parse_json(BAG), old, Place("products"), notices=notices)
    (result,) = sayback.generate([item], writer=chat, rewrite=True, judge=judge or WordJudge(), **options)
    return result, chat.heard


def test_a_rewrite_that_keeps_every_fact_is_verified():
    result, heard = rewritten(OLD, GOOD)
    assert result.verified
    assert (result.text, result.writer) == (f"<p>{GOOD}</p>", "rewrite")
    assert json.loads(heard[0][-1]["content"]) == BAG | {"old description": "Orlo is a canvas bag. It has a brass zip."}


def test_a_lost_fact_is_named_and_goes_back_to_the_writer():
    result, heard = rewritten(OLD, "Orlo is a canvas bag.", GOOD)
    assert result.verified
    assert "'brass zip', which the text has lost" in heard[1][-1]["content"]


def test_a_rewrite_that_keeps_losing_a_fact_is_not_verified():
    result, _ = rewritten(OLD, "Orlo is a canvas bag.")
    assert not result.verified
    assert [(problem.kind, problem.value) for problem in result.problems] == [("missing", "brass zip")]


def test_an_invention_is_marked_in_the_text_as_published():
    result, _ = rewritten(f'<img src="a.jpg">{OLD}', f"{GOOD} It is waterproof.")
    (problem,) = result.problems
    assert problem.kind == "unsupported"
    assert result.text[problem.start : problem.end] == "waterproof"


def test_a_field_that_the_old_description_lacks_need_not_be_stated():
    assert rewritten(OLD, "Orlo is a bag of canvas with a brass zip.")[0].verified


def test_a_notice_is_no_fact_to_keep_and_stays_as_it_was():
    notice = '<p>Orders ship from our <a href="/depot">depot</a> daily.</p>'
    result, heard = rewritten(notice + OLD, GOOD, notices=("Orders ship from our depot daily.",))
    assert result.verified
    assert result.text == f"{notice}<p>{GOOD}</p>"
    assert "depot" not in json.dumps(heard)


@pytest.mark.parametrize(
    "part",
    [
        '<img src="{{media url="wysiwyg/a b.jpg"}}" alt="">',
        '<a href="/big.jpg"><img src="small.jpg"></a>',
        "<TABLE class=sizes>\n<tr><td>S<td><table><tr><td>40 cm</table></TABLE>",
        '<iframe src="https://video.example/1"></iframe>',
        '<div style="display: none"><div>Internal</div></div>',
        '[gallery ids="1,2"]',
        '{{widget type="Sizes"}}',
        '{{widget type="Sizes" title="S &amp; M"}}',
        '[caption id="a"]<img src="a.jpg" /> The front[/caption]',
        "[row][column]Made <b>here</b>.[/column][column][/column][/row]",
        '<a href="/sizes">[icon] Sizes</a>',
        '<div class="reviews" data-sku="1"></div>',
        '<p>Call {{config path="phone"}} for help.</p>',
        "<h3>Size chart</h3><table><tr><td>40 cm</td></tr></table>",
        '<h3>Downloads</h3><p><a href="/a">Manual</a> | <a href="/b">Sheet</a></p>',
    ],
)
@pytest.mark.parametrize("is_first", [True, False])
def test_what_is_no_prose_survives_unchanged_and_in_its_place(part, is_first):
    result, _ = rewritten(part + OLD if is_first else OLD + part, GOOD)
    assert result.verified
    assert result.text == (f"{part}<p>{GOOD}</p>" if is_first else f"<p>{GOOD}</p>{part}")


def test_a_link_goes_on_its_words_or_else_at_the_end():
    old = '<p>Orlo is a <a href="/c">canvas</a> bag. It has a brass zip.</p><p><a href="/all">See all bags</a></p>'
    result, _ = rewritten(old, GOOD)
    assert result.verified
    linked = GOOD.replace("canvas", '<a href="/c">canvas</a>')
    assert result.text == f'<p>{linked}</p><p><a href="/all">See all bags</a></p>'


def test_a_link_whose_words_occur_twice_goes_beside_the_same_neighbours():
    old = '<p>The manual is <a href="/m">here</a>. The safety sheet is <a href="/s">here</a>.</p>'
    result, _ = rewritten(old, "The safety sheet is here. The manual is here.")
    assert result.text == '<p>The safety sheet is <a href="/s">here</a>. The manual is <a href="/m">here</a>.</p>'


def test_the_words_of_a_link_are_facts_to_keep():
    result, _ = rewritten('<p>Orlo is a bag with a <a href="/s">strap</a>.</p>', "Orlo is a bag.")
    assert [problem.value for problem in result.problems] == ["strap"]


@pytest.mark.parametrize(
    ("old", "prose"),
    [
        ("<p>9 m<sup>2</sup>, 10<sup>-3</sup>, CO<sub>2</sub>, 1<sup>st</sup></p>", "9 m², 10⁻³, CO₂, 1st"),
        ("<dl><dt>Fat</dt>\n<dd>14%</dd><dt>Ash:<dd><p>2%</p></dl>", "- Fat: 14%\n- Ash: 2%"),
        ("<ul><li>Use<ol><li>Iron<li>Scrape</ol><li>Store</ul>", "- Use\n    1. Iron\n    2. Scrape\n- Store"),
        ("<p>It is marked &#91;new] inside.</p>", "It is marked [new] inside."),
    ],
)
def test_the_writer_reads_what_a_shopper_would(old, prose):
    assert Description.of(old).prose == prose


def test_a_list_within_a_list_stays_there():
    old = "<ul><li>Inside<ul><li>Strap</li></ul></li><li>Extra<ol><li>Lid</li></ol></li></ul>"
    assert rewritten(old, "- Inside\n  - Strap\n- Extra\n  1. Lid")[0].text == old


def test_an_item_is_checked_with_what_leads_up_to_it():
    old = Description.of("<h3>Included</h3><ul><li>Strap<ul><li>Long</ul></ul><p>Not included:</p><ul><li>Lid</ul>Fin.")
    assert [line.words for line in under_leads(old.lines)] == ["Included: Strap: Long", "Not included: Lid", "Fin."]


def test_an_old_list_follows_the_prose_with_what_leads_up_to_it():
    old = "<h3>Included</h3><ul><li>Strap</li></ul><p>Not included:</p><ul><li>Lid</li></ul>"
    result, _ = rewritten(old, "A strap is included, and a lid is not.")
    assert result.text == f"<p>A strap is included, and a lid is not.</p>{old}"


def test_no_untranslated_list_follows_a_translation():
    german = "Die Tasche ist aus Canvas, und sie hat einen Deckel."
    result, _ = rewritten("<ul><li>Canvas bag</li><li>Lid</li></ul>", german, judge=FixedJudge(OK), language="de")
    assert result.text == f"<p>{german}</p>"


def test_a_description_too_short_to_show_its_language_may_be_rewritten_in_it():
    german = "Der Hammer hat einen Stahlkopf und einen Eschenstiel."
    assert rewritten("Stahlkopf, Eschenstiel", german, judge=FixedJudge(OK))[0].verified
    assert not rewritten("Steel head, ash handle", german, judge=FixedJudge(OK))[0].verified


def test_a_description_too_long_to_check_is_sent_to_no_writer():
    result, heard = rewritten("It is a bag. " * 1001, GOOD)
    assert [problem.kind for problem in result.problems] == ["too-long"]
    assert not heard


@pytest.mark.parametrize(
    "old",
    [
        "<p>Orlo is a bag.</p><ul><li>Canvas</li><li><p>Brass zip</p></li></ul>",
        "<p>Orlo is a bag.</p><p>&bull; Canvas<br />&bull; Brass zip</p>",
    ],
)
@pytest.mark.parametrize(
    "reply",
    [
        "Orlo is a **bag**.\n\n- Canvas\n- Brass zip",
        "```html\n<p>Orlo is a bag.</p>\n<ul>\n<li>Canvas</li>\n<li>Brass zip</li></ul>\n```",
    ],
)
def test_a_list_stays_a_list(old, reply):
    result, heard = rewritten(old, reply)
    assert "- Canvas\\n- Brass zip" in heard[0][-1]["content"]
    assert result.text == "<p>Orlo is a bag.</p><ul><li>Canvas</li><li>Brass zip</li></ul>"


def test_a_list_that_the_writer_turns_into_prose_follows_it():
    result, _ = rewritten("<ol><li>Canvas bag</li><li>Brass zip</li></ol>", GOOD)
    assert result.text == f"<p>{GOOD}</p><ol><li>Canvas bag</li><li>Brass zip</li></ol>"


@pytest.mark.parametrize("old", [OLD, "Orlo is a canvas bag."])
@pytest.mark.parametrize(
    "markup",
    [
        "<script>steal()</script>",
        '<p onclick="steal()"><img src=x onerror=steal()></p>',
        "&lt;script&gt;steal()&lt;/script&gt;",
        "<p>&amp;lt;script&amp;gt;steal()</p>",
        "[see](javascript:steal)",
        "{{steal}}",
    ],
)
def test_no_markup_of_the_writer_reaches_the_shop(old, markup):
    result, _ = rewritten(old, f"{GOOD} {markup}", judge=FixedJudge(OK))
    assert not any(sign in result.text for sign in ("<script", "<img", "onclick", "javascript:", "{{"))


def test_a_plain_description_stays_plain_and_keeps_its_links():
    result, _ = rewritten("Orlo is a [canvas](https://shop.example/c) bag.\n- Brass zip", "A canvas bag.\n- Brass zip")
    assert result.text == "A canvas bag.\n\n- Brass zip\n\n[canvas](https://shop.example/c)"


def test_a_product_with_no_description_gets_a_text_from_its_fields():
    result, _ = rewritten("<p><br></p>", "Orlo is from Venka.")
    assert (result.verified, result.writer) == (True, "instruction")


def test_a_refusal_is_no_rewrite():
    assert not rewritten(OLD, "I cannot.", allow=["missing", "unsupported"])[0].verified


def test_a_text_in_another_language_than_the_old_one_is_not_verified_unless_it_was_asked_for():
    german = "Orlo ist eine Tasche aus Canvas, und sie hat einen Reißverschluss aus Messing."
    assert [p.kind for p in rewritten(OLD, german, judge=FixedJudge(OK))[0].problems] == ["unknown-language"]
    result, heard = rewritten(OLD, german, judge=FixedJudge(OK), language="de")
    assert result.verified
    assert "Write in German." in heard[0][0]["content"]


def test_only_an_instruction_model_rewrites():
    with pytest.raises(sayback.SaybackError, match="only an instruction model can rewrite"):
        sayback.generate([(BAG, OLD)], rewrite=True)


def test_rewriting_needs_the_old_texts():
    with pytest.raises(sayback.SaybackError, match="there is no text"):
        sayback.generate([BAG], writer=FixedChat(GOOD), rewrite=True)


@given(
    st.lists(st.sampled_from([*"<>/&\n-•", "<p>", "</p>", "<li>", "<ul>", "</ul>", "<a href=x>", "</a>", "ab ", "C"]))
)
def test_a_description_is_read_back_from_its_prose(pieces):
    description = Description.of("".join(pieces))
    assert len(lines_of(description.prose)) == len(description.lines)
    assert len(description.around(description.lines)) == 3


def test_a_short_text_may_leave_out_the_old_facts_but_add_none():
    assert rewritten(OLD, "Orlo is a canvas bag.", max_chars=30)[0].text == "Orlo is a canvas bag."
    assert rewritten(OLD, "Orlo is waterproof.", max_chars=30)[0].writer == "plain"


@pytest.mark.parametrize("old", [OLD, ""])
@pytest.mark.parametrize("reply", ['"Orlo from Venka"', "Title: Orlo from Venka", "**SEO title:** “Orlo from Venka”"])
def test_a_short_text_loses_the_label_and_quotation_marks_around_it(old, reply):
    assert rewritten(old, reply, max_chars=30)[0].text == "Orlo from Venka"


def test_a_title_is_not_cut_down_to_words_that_do_not_name_the_product():
    result, _ = rewritten(OLD, "It has a brass zip. Orlo is a canvas bag.", max_chars=30)
    assert result.text == "Orlo | Venka"


@pytest.mark.parametrize(("most", "title"), [(60, "Orlo | Bag | Venka"), (12, "Orlo | Bag")])
def test_a_title_with_no_writer_has_only_the_values_that_need_no_label(most, title):
    record = BAG | {"type": "Bag", "free from": "nickel"}
    (result,) = sayback.generate([record], max_chars=most, judge=WordJudge())
    assert (result.text, result.verified) == (title, True)


def test_a_text_that_is_too_long_is_written_again():
    chat = ScriptedChat("Orlo is a bag from the vendor Venka.", "Orlo is a bag.")
    (result,) = sayback.generate([BAG | {"type": "bag"}], writer=chat, max_chars=20, judge=WordJudge())
    assert (result.text, result.verified) == ("Orlo is a bag.", True)
    assert "36 characters, and may have 20" in chat.heard[1][-1]["content"]
    assert [problem.field for problem in result.allowed] == ["vendor"]


def test_a_writer_that_never_fits_is_cut_at_a_sentence():
    chat = FixedChat("Orlo is a bag. Its vendor is Venka.")
    (result,) = sayback.generate([BAG | {"type": "bag"}], writer=chat, max_chars=20, judge=WordJudge())
    assert (result.text, result.verified) == ("Orlo is a bag.", True)


@pytest.mark.parametrize("most", [40, 60, 200])
def test_plain_statements_leave_out_the_last_facts_until_they_fit(most):
    record = BAG | {"color": "teal", "material": "waxed canvas", "weight": "1.2 kg"}
    (result,) = sayback.generate([record], max_chars=most)
    assert result.verified
    assert len(result.text) <= most
    assert {problem.value for problem in result.allowed} == {v for v in record.values() if v not in result.text}


def test_a_trained_model_leaves_out_facts_until_its_text_fits(grounded):
    model = sayback.load(grounded, max_chars=45)
    record = {name: next(iter(field["values"]), "Ash Hall") for name, field in model.schema.items() if field["values"]}
    (result,) = model.generate([{"name": "Ash Hall"} | record])
    assert result.verified
    assert len(result.text) <= 45


def test_a_name_that_cannot_fit_is_too_long():
    (result,) = sayback.generate([BAG], max_chars=3)
    assert [problem.kind for problem in result.problems] == ["too-long"]


def test_a_local_model_starts_anew_with_the_lost_facts_and_not_with_its_last_text():
    class Local(ScriptedChat, LocalChat):
        def require_descriptions(self, records, replies):
            pass

    chat = Local("Orlo is a canvas bag.", GOOD)
    (result,) = sayback.generate([(BAG, OLD)], writer=chat, rewrite=True, judge=WordJudge())
    assert result.verified
    assert json.loads(chat.heard[1][-1]["content"])["keep"] == ["brass zip"]
    assert "Orlo is a canvas bag." not in [message["content"] for message in chat.heard[1]]


def test_a_notice_may_name_the_vendor_of_most_products(tmp_path):
    rows = (f"{n},Orlo,Venka,<p>Buy more of these from Venka.</p><p>Orlo is bag {n}.</p>" for n in range(6))
    (export := tmp_path / "export.csv").write_text("\n".join(["Handle,Title,Vendor,Body (HTML)", *rows]))
    source = sayback.Input(export, layout="shopify")
    first, *_ = sayback.generate(source, writer=FixedChat("Bag 0 is Orlo."), rewrite=True, judge=WordJudge())
    assert first.verified
    assert first.text == "<p>Buy more of these from Venka.</p><p>Bag 0 is Orlo.</p>"
