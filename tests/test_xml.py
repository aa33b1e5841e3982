"""XML is read as a table, with a row for each element that it repeats."""

import gzip
import io
import os
import tracemalloc
from collections import deque

import pytest

from sayback import Input, SaybackError
from sayback.files.reading import read_items
from sayback.records.objects import format_json

GOOGLE = 'xmlns:g="http://base.google.com/ns/1.0"'
LIGHT = """<g:id>LT-204</g:id><title>Café Light</title>
<g:description><![CDATA[<p>Black & bright.</p>]]></g:description><g:price>60.00 EUR</g:price>"""
BELL = "<g:id>007</g:id><g:title>Bell &amp; Clip</g:title><g:color>Red</g:color><g:color>Blue</g:color>"
ROWS = [
    {"id": "LT-204", "title": "Café Light", "description": "<p>Black & bright.</p>", "price": "60.00 EUR"},
    {"id": "007", "title": "Bell & Clip", "color": ["Red", "Blue"]},
]


def rss(*items):
    entries = "".join(f"\n<item>{item}</item>" for item in items)
    return f'<rss version="2.0" {GOOGLE}><channel><title>Norrby</title>{entries}</channel></rss>'


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{rss(LIGHT, BELL)}'


def records(source):
    return [format_json(item.record) for item in read_items(source, "records")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", rss(LIGHT, BELL)),
        ("a.rss", "\n " + declared("UTF-8").replace("\n", "\r\n")),
        ("piped", "\ufeff" + declared("UTF-8")),
        ("a.xml.gz", gzip.compress(declared("UTF-8").encode(), mtime=0)),
        ("a.xml", declared("windows-1252").encode("cp1252")),
        ("a.xml", declared("UTF-16").encode("utf-16")),
        ("a.xml", declared("UTF-16")),
        ("a.xml", '<!DOCTYPE rss SYSTEM "absent.dtd">' + rss(LIGHT, BELL)),
        (
            "a.atom",
            f'<feed xmlns="http://www.w3.org/2005/Atom" {GOOGLE}><link href="a"/><link href="b"/>'
            f"<entry>{LIGHT}</entry><!-- <entry/> --><entry>{BELL}</entry></feed>",
        ),
        ("a.xml", f"<rss><channel><item>{LIGHT}</item></channel><item>{BELL}</item></rss>"),
        ("a.xml", f"<export><product>{LIGHT}</product><product>{BELL}</product></export>"),
        ("a.xml", f"<all><lights><a1>{LIGHT}</a1></lights><a1s><a1>{BELL}</a1></a1s></all>"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_feed_gives_a_record_for_each_item_however_it_was_saved(write, caplog, name, content):
    assert records(write(name, content)) == ROWS
    assert "not read" not in caplog.text


def test_a_pipe_is_read_like_a_file():
    source, sink = os.pipe()
    os.write(sink, declared("UTF-8").encode())
    os.close(sink)
    with os.fdopen(source, "rb") as pipe:
        assert records(pipe) == ROWS


@pytest.mark.parametrize(
    ("inside", "record"),
    [
        ('<weight unit="g">90</weight>', {"weight": "90 g"}),
        ("<price><amount>4</amount><tax>1</tax></price>", {"price amount": "4", "price tax": "1"}),
        ("<price><value>4</value><currency>EUR</currency></price>", {"price": "4 EUR"}),
        ('<brand id="3">Orlo</brand>', {"brand": "Orlo", "brand id": "3"}),
        ("<tags><tag>a</tag><tag>b</tag></tags>", {"tags": ["a", "b"]}),
        ("<categories><category>a</category></categories>", {"categories": "a"}),
        ('<param name="Mount">Bar</param><param name="Mass" unit="g">9</param>', {"Mount": "Bar", "Mass": "9 g"}),
        (
            "<g:product_detail><g:section_name>Lamp</g:section_name><g:attribute_name>Power</g:attribute_name>"
            "<g:attribute_value>3 W</g:attribute_value></g:product_detail>",
            {"Lamp Power": "3 W"},
        ),
        (
            "<g:shipping><g:country>DE</g:country><g:price>4 EUR</g:price></g:shipping>"
            "<g:shipping><g:country>AT</g:country><g:price>6 EUR</g:price></g:shipping>",
            {"shipping": ["country: DE, price: 4 EUR", "country: AT, price: 6 EUR"]},
        ),
        ("<title>A</title><g:title>A</g:title>", {"title": "A"}),
        ("<price>4</price><c:price>2</c:price>", {"price": "4", "c:price": "2"}),
        ('<title type="text" xml:lang="en">A</title><link href="x"/><empty/>', {"title": "A", "link": "x"}),
        ("<note>No <b>dogs</b> &amp; cats.</note>", {"note": "No <b>dogs</b> &amp; cats."}),
        ("<note>By <maker>Orlo</maker> only.</note>", {"note": "By <maker>Orlo</maker> only."}),
        ("<note><p>One.</p><p>Two.</p></note>", {"note": "<p>One.</p><p>Two.</p>"}),
    ],
)
def test_what_an_item_holds_becomes_its_fields(write, inside, record):
    assert records(write("a.xml", rss(inside))) == [record]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('<data><row a="1"/><row a="2" c="3"/></data>', [{"a": "1"}, {"a": "2", "c": "3"}]),
        ("<data><row><a>1</a><b>2</b></row><row><a>3</a></row></data>", [{"a": "1", "b": "2"}, {"a": "3"}]),
        ('<data><row id="1"><id>x</id></row><row id="2"/></data>', [{"@id": "1", "id": "x"}, {"@id": "2"}]),
        ("<data><boat><name>A</name><tag>x</tag><tag>y</tag></boat></data>", [{"name": "A", "tag": ["x", "y"]}]),
        ("<names><name>A</name><name>B</name></names>", [{"name": "A"}, {"name": "B"}]),
        ("<list><entry><name>A</name></entry><entry><name>B</name></entry></list>", [{"name": "A"}, {"name": "B"}]),
    ],
)
def test_the_record_is_the_outermost_element_that_repeats(write, content, expected):
    assert records(write("a.xml", content)) == expected


def test_another_list_is_named_and_can_be_chosen(write, caplog):
    kinds = '<kinds><kind code="1">Lamps</kind><kind code="2">Bells</kind></kinds>'
    path = write("a.xml", f"<shop>{kinds}<offer>{LIGHT}</offer><offer>{BELL}</offer></shop>")
    assert records(path) == ROWS
    assert "the values of 'kind' are not read" in caplog.text
    assert records(Input(path, sheet="kind")) == [{"kind": "Lamps", "code": "1"}, {"kind": "Bells", "code": "2"}]


def test_records_that_hold_a_list_of_others_say_how_to_read_those(write, caplog):
    group = f'<group name="A"><offer>{LIGHT}</offer><offer>{BELL}</offer></group>'
    path = write("a.xml", f"<shop>{group}{group}</shop>")
    assert len(records(path)) == 2
    assert "with all of its <offer> elements" in caplog.text
    assert records(Input(path, sheet="offer")) == ROWS * 2


@pytest.mark.parametrize("text_column", ["description", "g:description"])
def test_options_name_the_columns_as_in_a_table_though_an_item_lacks_some(write, text_column):
    source = Input(write("a.xml", rss(BELL, LIGHT)), text_column=text_column, keep="price", columns="title")
    items = list(read_items(source, "pairs"))
    assert [format_json(item.record) for item in items] == [{"title": "Bell & Clip"}, {"title": "Café Light"}]
    assert [item.text for item in items] == ["", "<p>Black & bright.</p>"]
    assert [item.kept for item in items] == [{"price": ""}, {"price": "60.00 EUR"}]


def test_an_option_may_name_a_group_or_a_part_of_one(write):
    sizes = "".join(f"<size><label>{label}</label><cost>{cost}</cost></size>" for label, cost in ("S1", "M2"))
    path = write("a.xml", rss(f"{sizes}<maker><town>Ayr</town><phone>5</phone></maker>"))
    (item,) = read_items(Input(path, keep=["size cost", "maker"]))
    assert format_json(item.record) == {"size": ["label: S", "label: M"]}
    assert item.kept == {"size cost": '["1", "2"]', "maker": "town: Ayr, phone: 5"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE rss [<!ENTITY a "b">]>' + rss("<t>&a;</t>"), "line 1: the entity 'a' is declared"),
        ('<!DOCTYPE rss [<!ENTITY a SYSTEM "other.txt">]>' + rss("<t>&a;</t>"), "the entity 'a' is declared"),
        ('<!DOCTYPE rss SYSTEM "other.txt">' + rss('<t a="1&half;"/>'), "line 2: not valid XML (undefined entity)"),
        (declared("UTF-8").replace("&amp;", "&"), "line 5: not valid XML"),
        (declared("UTF-8")[:-9], "not valid XML"),
        (declared("UTF-8").encode("cp1252"), "not UTF-8"),
        (declared("runic"), "the declared encoding 'runic' is unknown"),
        (rss(), "there are no entries"),
        ("<feed><title>Norrby</title><id>1</id></feed>", "there are no entries"),
        ("<a>" * 40, "nested more than 32 deep"),
        (rss(BELL, "<t>x</t>" * 1_000_001), "line 3: this <item> has more than 2,000,000 characters"),
        ("<a><!--" + "x\n" * 1_200_000, "a comment has more than 2,000,000 characters"),
        ("<a>" + "".join(f"<b{n}/>" for n in range(5_001)), "more than 5,000 kinds of element"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_xml_is_refused_before_any_record_is_given(write, content, message):
    write("other.txt", '<!ENTITY half "x">')
    with pytest.raises(SaybackError) as raised:
        next(read_items(write("a.xml", content)))
    assert message in str(raised.value)
    assert raised.value.file.endswith("a.xml")
    assert raised.value.remedy


def test_memory_does_not_grow_with_the_feed():
    def peak(count):
        stream = io.BytesIO(rss(*[f"<title>{'x' * 1000}</title>"] * count).encode())
        tracemalloc.start()
        deque(read_items(stream), maxlen=0)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(4_000) < 1.5 * peak(1_000)
