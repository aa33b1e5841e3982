"""Rewritten texts, short texts and translations each go to their own place in a shop, and lose nothing there."""

import json
from contextlib import ExitStack

import pytest

import sayback
from sayback import Input, SaybackError
from sayback.files import reading
from sayback.files.exports.import_file import TextImport
from sayback.files.input import Wanted
from sayback.files.reading import ItemReader, for_use
from sayback.writing.settings import WriterSettings
from tests import importers
from tests.importers import read_csv
from tests.judges import WordJudge, use_by_default

OLD = "<p>It is a bag with a lid, and it is made of wool.</p>"
GERMAN = "Die Tasche ist aus Wolle, und sie hat einen Deckel."
SHOPIFY = f"""\
Handle,Title,Body (HTML),Vendor,Status,Option1 Name,Option1 Value,SEO Title,SEO Description
orlo,Orlo,"{OLD}",Venka,active,Size,S,,Buy it.
orlo,,,,,,M,,
mug,Mug,,Venka,draft,Title,Default Title,Mug by Venka,
"""
MAGENTO = f"""\
sku,store_view_code,name,description,short_description,url_key,meta_title,meta_description
A,,Orlo,"{OLD}",Short.,a,,Buy it.
A,de,,"{GERMAN}",,tasche,,
B,,Mug,<p>A mug.</p>,,b,Mug by Venka,
"""
WOOCOMMERCE = f"""\
ID,Type,SKU,Name,Description,Meta: rank_math_title,Meta: rank_math_description,Meta: text_de
1,simple,a,Orlo,"{OLD}",,Buy it.,
2,simple,b,Mug,,Mug by Venka,,
"""
AKENEO = f"""\
sku;enabled;name-en_US;name-de_DE;description-de_DE-web;description-en_US-web;meta_title-en_US;meta_description-en_US
A;1;Orlo;Orla;{GERMAN};{OLD};;Buy it.
B;1;Mug;;;A mug.;Mug by Venka;
"""
EXPORTS = {"shopify": SHOPIFY, "magento": MAGENTO, "woocommerce": WOOCOMMERCE, "akeneo": AKENEO}
TRANSLATIONS = f"""\
Type,Identification,Field,Locale,Market,Status,Default content,Translated content
COLLECTION,'7,handle,de,,,orlo,
COLLECTION,'7,body_html,de,,,Bags,
PRODUCT,'81,title,de,,,Orlo,
PRODUCT,'81,body_html,de,,,"{OLD}",
PRODUCT,'81,body_html,de,austria,,"{OLD}",Servus.
PRODUCT,'81,body_html,fr,,,"{OLD}",Un sac.
PRODUCT,'81,meta_description,de,,,Buy it.,Kaufen.
PRODUCT,'81,handle,de,,,orlo,
PRODUCT,'82,handle,de,,,mug,
"""
REWRITTEN = {"writer": "rewrite", "text": '<p>New.</p><img src="a.png">'}


class Run:
    """An import of one result for every product of an export."""

    def __init__(self, folder, shop, wanted, content=None, result=(), text_column=None, **options):
        self.export, self.path = folder / "export.csv", folder / "import.csv"
        self.export.write_text(content or EXPORTS[shop], encoding="utf-8")
        source = for_use(Input(self.export, layout=shop, text_column=text_column), "published", wanted=wanted)
        self.shop, self.caveats = shop, []
        with ExitStack() as stack:
            texts = TextImport(source, self.path, stack, fallbacks=["plain"], **options)
            self.items = list(ItemReader(source))
            results = [{"text": "New.", "verified": True, "kept": item.kept} | dict(result) for item in self.items]
            self.imported = texts.write(results, self.caveats.append)
        self.reasons, self.sheet = "\n".join(self.imported.left_alone), read_csv(self.imported.sheet)

    @property
    def changed(self):
        """Each cell that differs after the import, as (the row's number, the column, the new cell)."""
        before = read_csv(self.export, ";" if self.shop == "akeneo" else ",")
        after = getattr(importers, f"import_into_{self.shop}")(before, self.path)
        before += [dict.fromkeys(before[0], "")] * (len(after) - len(before))
        pairs = enumerate(zip(before, after, strict=True))
        return [(at, name, cell) for at, (old, new) in pairs for name, cell in new.items() if old.get(name) != cell]


@pytest.fixture
def run(tmp_path):
    return lambda *arguments, **options: Run(tmp_path, *arguments, **options)


@pytest.mark.parametrize("shop", EXPORTS)
def test_a_rewrite_that_loses_nothing_replaces_the_description_as_it_is(run, shop):
    made = run(shop, Wanted("en", rewrite=True), result=REWRITTEN)
    assert made.changed[0][2] == REWRITTEN["text"]
    assert len({column for _, column, _ in made.changed}) == 1
    assert (made.sheet[0]["change"], made.sheet[0]["before"]) == ("replaced", OLD)


@pytest.mark.parametrize(
    ("result", "reason"),
    [
        (REWRITTEN | {"verified": False}, "not verified"),
        (REWRITTEN | {"allowed": [{"kind": "missing"}]}, "leaves facts out"),
        ({"writer": "instruction"}, "may lack its facts"),
    ],
)
def test_any_other_text_leaves_the_description(run, result, reason):
    made = run("magento", Wanted("en", rewrite=True), result=result)
    assert made.changed == []
    assert reason in made.reasons


def test_an_allowed_opinion_loses_nothing(run):
    made = run("magento", Wanted("en", rewrite=True), result=REWRITTEN | {"allowed": [{"kind": "opinion"}]})
    assert made.imported.replaced == 2


def test_a_plain_rewrite_becomes_html_in_which_only_the_old_shortcodes_run(run):
    result = {"writer": "rewrite", "text": "A <b>mug</b> [new].\n\n- Oak\n- Ash\n\n[sizes id=3]"}
    content = "ID,Name,Description\n1,Mug,A mug. [sizes id=3]\n"
    ((*_, cell),) = run("woocommerce", Wanted("en", rewrite=True), content, result).changed
    assert cell == "<p>A &lt;b&gt;mug&lt;/b&gt; &#91;new].</p><ul><li>Oak</li><li>Ash</li></ul><p>[sizes id=3]</p>"


def test_a_plain_rewrite_stays_plain_where_the_shop_takes_no_html(run):
    result = {"writer": "rewrite", "text": "A mug.\n\n- Oak"}
    made = run("akeneo", Wanted("en", rewrite=True), "sku;enabled;name;description\nA;1;Mug;Old.\n", result)
    assert made.changed == [(0, "description", result["text"])]


def test_a_default_store_view_s_description_is_replaced_only_if_it_was_the_one_rewritten(run):
    content = "sku,store_view_code,name,description\nA,,Orlo,One.\nA,default,,Two.\nB,,Mug,\nB,default,,Three.\n"
    made = run("magento", Wanted("en", rewrite=True), content, {"writer": "rewrite"})
    assert [item.text for item in made.items] == ["One.", "Three."]
    assert [at for at, *_ in made.changed] == [2, 3]
    assert "different texts" in made.reasons


@pytest.mark.parametrize(
    ("shop", "wanted", "column", "old"),
    [
        *((shop, Wanted("en", 160), None, OLD) for shop in EXPORTS),
        ("shopify", Wanted("en"), "SEO Description", OLD),
        ("magento", Wanted("en", 160), "short_description", OLD),
        ("magento", Wanted("en"), "short_description", "Short."),
        ("magento", Wanted("en"), "misspelt", None),
        ("woocommerce", Wanted("de"), "Meta: text_de", OLD),
        ("akeneo", Wanted("de"), None, OLD),
        ("akeneo", Wanted("de"), "description-de_DE-web", OLD),
    ],
)
def test_the_old_text_is_the_main_description_whenever_the_texts_go_elsewhere(write, shop, wanted, column, old):
    source = Input(write("a.csv", EXPORTS[shop]), layout=shop, text_column=column, columns="all")
    item, _ = ItemReader(for_use(source, "published", wanted=wanted._replace(rewrite=True)))
    assert item.text == old
    assert OLD not in item.record.strings()


def test_a_rewrite_is_told_the_shop_s_notices_under_a_remembered_layout_too(write):
    rows = "".join(f"{n},Top,Mug {n},No. {n}. We ship within two days.\n" for n in range(6))
    source = Input(write("a.csv", f"sku,attribute_set_code,name,description\n{rows}"))
    source = source.with_stored_layout({"layout": "magento"})
    item, *_ = ItemReader(for_use(source, "published", wanted=Wanted(rewrite=True)))
    assert item.notices == ("We ship within two days.",)


@pytest.mark.parametrize("shop", EXPORTS)
@pytest.mark.parametrize(("limit", "kind", "row"), [(70, "title", 0), (71, "description", -1)])
def test_a_short_text_fills_only_an_empty_seo_column_as_plain_text(run, shop, limit, kind, row):
    result = {"writer": "plain", "text": "Tea & milk.\nHot."}
    made = run(shop, Wanted("en", limit, rewrite=True), result=result)
    ((at, column, cell),) = made.changed
    assert kind in column.lower()
    assert (at == 0) == (row == 0)
    assert cell == "Tea & milk. Hot."
    assert "already" in made.reasons


def test_a_short_rewrite_replaces_nothing_unasked(run):
    options = {"result": {"writer": "rewrite"}, "text_column": "description"}
    assert run("magento", Wanted("en", 160, rewrite=True), **options).changed == []
    assert run("magento", Wanted("en", 160, rewrite=True), replace=True, **options).imported.replaced == 2


@pytest.mark.parametrize(
    ("shop", "content", "message"),
    [
        ("shopify", SHOPIFY.replace("SEO Title", "Note"), "no column 'SEO Title'"),
        ("woocommerce", "ID,Name,Description\n1,Mug,\n", "no column is for SEO texts.*_yoast_wpseo_title"),
        ("woocommerce", WOOCOMMERCE.replace("text_de", "_yoast_wpseo_title"), "several columns"),
        ("akeneo", "sku;enabled;name;description\nA;1;Mug;\n", "no column is for SEO texts.*text_column"),
    ],
)
def test_a_short_text_never_goes_into_the_description_by_default(run, shop, content, message):
    with pytest.raises(SaybackError, match=message):
        run(shop, Wanted("en", 60), content)


def test_nor_does_it_go_into_the_column_that_a_model_remembers(write, tmp_path):
    source = Input(write("a.csv", SHOPIFY)).with_stored_layout({"layout": "shopify", "text_column": "Body (HTML)"})
    source = for_use(source, "published", wanted=Wanted("en", 60))
    with ExitStack() as stack:
        results = [{"text": "New.", "verified": True, "kept": item.kept} for item in ItemReader(source)]
        assert TextImport(source, tmp_path / "b.csv", stack).write(results).target == "'SEO Title'"


def test_a_text_that_magento_would_refuse_as_too_long_is_left_out(run):
    assert "255 characters" in run("magento", Wanted("en", 400), result={"text": "Long. " * 50}).reasons


@pytest.mark.parametrize("replace", [False, True])
def test_shopify_s_translations_file_is_filled(run, write, replace):
    path = write("translations.csv", TRANSLATIONS)
    made = run("shopify", Wanted("de", rewrite=True), result=REWRITTEN, translations=path, replace=replace)
    before = read_csv(path)
    after = importers.import_translations_into_shopify(before, made.path)
    assert [at for at, row in enumerate(after) if row != before[at]] == [3]
    assert after[3]["Translated content"] == REWRITTEN["text"]
    assert "has no row for it" in made.reasons
    assert [row["Handle"] for row in made.sheet] == ["orlo", "mug"]


@pytest.mark.parametrize(
    ("wanted", "old"), [(Wanted("fr-FR", rewrite=True), "Un sac."), (Wanted("de", 160), "Kaufen.")]
)
def test_a_translation_in_shopify_is_replaced_only_if_asked(run, write, wanted, old):
    options = {"result": {"writer": "rewrite"}, "translations": write("translations.csv", TRANSLATIONS)}
    assert "translation already" in run("shopify", wanted, **options).reasons
    row, _ = run("shopify", wanted, replace=True, **options).sheet
    assert (row["change"], row["before"]) == ("replaced", old)


@pytest.mark.parametrize(("description", "written"), [(OLD, 1), ("Another bag.", 0)])
def test_without_handles_a_product_is_found_by_its_title_and_its_description(run, write, description, written):
    lines = [line.replace(OLD, description) for line in TRANSLATIONS.splitlines(keepends=True) if "handle" not in line]
    assert run("shopify", Wanted("de"), translations=write("t.csv", "".join(lines))).imported.written == written


@pytest.mark.parametrize(
    ("name", "content", "language", "message"),
    [
        ("t.csv", SHOPIFY, "de", "lacks the column"),
        ("t.csv", "", "de", "no translations file"),
        ("t.csv", TRANSLATIONS, "it", "no translations of products into 'it'.*de, fr"),
        ("t.csv", TRANSLATIONS.replace(",fr,", ",de-CH,").replace(",de,", ",de-AT,"), "de", "several"),
        ("import.csv", TRANSLATIONS, "de", "would replace the input"),
    ],
)
def test_a_wrong_translations_file_is_refused(run, write, name, content, language, message):
    with pytest.raises(SaybackError, match=message):
        run("shopify", Wanted(language), translations=write(name, content))


@pytest.mark.parametrize("options", [{}, {"store_view": "DE"}, {"text_column": "description"}])
def test_a_translation_for_magento_is_a_store_view_s_row(run, options):
    made = run("magento", Wanted("de", rewrite=True), result={"writer": "rewrite"}, **options)
    assert made.changed == [(3, "sku", "B"), (3, "store_view_code", "de"), (3, "description", "<p>New.</p>")]
    assert "translation already" in made.reasons


def test_replacing_a_store_view_s_translation_keeps_its_address_and_the_global_row(run):
    assert [change for change in run("magento", Wanted("de"), replace=True).changed if change[0] < 3] == [
        (1, "description", "<p>New.</p>")
    ]


@pytest.mark.parametrize(
    ("views", "found"),
    [
        (f'A,shop2,,"{GERMAN}"\nA,fr,,\n', "shop2"),
        ("A,de_de,,\n", "de_de"),
        ("A,de_en,,\n", None),
        ("A,de,,\nA,ch_de,,\n", None),
        (f'A,de,,"{OLD}"\n', None),
        ("", None),
    ],
)
def test_a_store_view_is_inferred_only_where_it_is_certain(run, views, found):
    content = f"sku,store_view_code,name,description\nA,,Orlo,A bag.\n{views}"
    if found:
        assert repr(found) in run("magento", Wanted("de"), content).imported.target
    else:
        with pytest.raises(SaybackError, match="store_view"):
            run("magento", Wanted("de"), content)


def test_a_store_view_that_the_export_lacks_gets_a_caveat(run):
    assert "no row of the export has" in run("magento", Wanted("fr"), store_view="fr").caveats[0]


@pytest.mark.parametrize(
    ("shop", "language", "options", "message"),
    [
        ("magento", "de", {"store_view": "admin"}, "no store view's code"),
        ("magento", "de", {"store_view": "de,fr"}, "no store view's code"),
        ("magento", "en", {"store_view": "de"}, "the store view 'de' has 'de'"),
        ("magento", None, {"store_view": "de"}, "have no language"),
        ("shopify", "de", {"store_view": "de"}, "no store views"),
        ("magento", "de", {"translations": "t.csv"}, "no translations file"),
        ("shopify", "de", {}, "translations="),
        ("shopify", "de", {"text_column": "Body (HTML)", "replace": True}, "main language"),
        ("shopify", "ja", {"text_column": "Body (HTML)", "replace": True}, "main language"),
        ("woocommerce", "de", {}, "itself has no translations.*text_column"),
        ("akeneo", "fr", {}, "text_column"),
    ],
)
def test_a_translation_with_no_place_of_its_own_is_refused(run, shop, language, options, message):
    with pytest.raises(SaybackError, match=message):
        run(shop, Wanted(language, rewrite=True), **options)


def test_a_shop_in_another_language_is_rewritten_only_in_that_language(run):
    content = SHOPIFY.replace(OLD, GERMAN)
    assert run("shopify", Wanted("de", rewrite=True), content, {"writer": "rewrite"}).imported.replaced == 1
    assert run("shopify", Wanted(rewrite=True), content, {"writer": "rewrite"}).imported.replaced == 1
    with pytest.raises(SaybackError, match="in their own language"):
        run("shopify", Wanted("en", rewrite=True), content)


def test_a_translation_for_akeneo_goes_into_its_locale_and_has_the_facts_that_only_english_has(run):
    made = run("akeneo", Wanted("de", rewrite=True), result={"writer": "rewrite"})
    assert made.changed == [(1, "description-de_DE-web", "<p>New.</p>")]
    assert [item.record.strings() for item in made.items] == [["Orla"], ["Mug"]]


def test_the_command_fills_seo_titles_and_reads_the_export_three_times(cli, write, monkeypatch):
    opened, reads = reading.opened, []
    monkeypatch.setattr(reading, "opened", lambda file: reads.append(file) or opened(file))
    ran = cli("generate", write("a.csv", SHOPIFY), "--layout", "shopify", "--max-chars", 70, "--import-file", "b.csv")
    assert "1 new, 0 replaced, 1 left alone" in ran.err
    assert "go into 'SEO Title'" in ran.err
    assert len(reads) == 3  # to make the import, to refuse a bad row, and to write


def test_a_shop_in_another_language_gets_no_english_text_by_default(cli, write):
    export = write("a.csv", SHOPIFY.replace(OLD, GERMAN))
    ran = cli("generate", export, "--layout", "shopify", "--import-file", "b.csv")
    assert "updates 0 of 2" in ran.err
    assert "the text is in English, and the shop is not. Give --language de" in ran.err


def test_the_command_takes_a_store_view_only_with_an_import_file(cli, write):
    command = "generate", write("a.csv", MAGENTO), "--layout", "magento", "--language", "fr", "--store-view", "fr"
    assert cli(*command).status == 2
    assert "store view 'fr'" in cli(*command, "--import-file", "b.csv").err


class EchoChat:
    """Gives the old description back as its rewrite, after `interrupts` requests have been interrupted."""

    def __init__(self, interrupts=0):
        self.interrupts = interrupts

    def reply(self, conversations):
        if self.interrupts:
            self.interrupts -= 1
            raise KeyboardInterrupt
        return [json.loads(messages[-1]["content"])["old description"] for messages in conversations]


@pytest.fixture
def rewrite(cli, write, monkeypatch):
    def run(chat, description, *options):
        use_by_default(monkeypatch, WordJudge())
        monkeypatch.setattr(WriterSettings, "chat", lambda *_: chat)
        export = write("a.csv", f"sku,name,description,meta_description\nA,Orlo,{description},\n")
        return cli("generate", export, "--layout", "magento", "--writer", "any", "--rewrite", *options)

    return run


@pytest.mark.parametrize(
    ("options", "column", "cell"),
    [
        ([], "description", "<p>Orlo is a bag.</p><img src=a.png>"),
        (["--max-chars", 160], "meta_description", "Orlo is a bag."),
    ],
)
def test_the_command_rewrites_into_an_import_file(rewrite, tmp_path, options, column, cell):
    rewrite(EchoChat(), "<div>Orlo is a bag.</div><img src=a.png>", "--import-file", "b.csv", *options)
    assert read_csv(tmp_path / "b.csv") == [{"sku": "A", column: cell}]


def test_a_run_does_not_go_on_once_the_main_description_has_changed(rewrite):
    options = "--max-chars", 160, "-o", "out.jsonl", "--resume"
    assert "Interrupted" in rewrite(EchoChat(1), "Orlo is a bag.", *options).err
    assert "in its input" in rewrite(EchoChat(), "Orlo is a cap.", *options).err


def test_a_model_reads_an_export_for_the_texts_that_it_writes(write):
    source = Input(write("a.csv", AKENEO), layout="akeneo")
    assert [each.record["name"] for each in sayback.generate(source, language="de")] == ["Orla", "Mug"]
