"""`check` as a gate in CI: its exit status by a share, and its JUnit XML."""

import io

import pytest
from lxml import etree

from sayback.files.spool import Spool
from tests.judges import WordJudge, use_by_default
from tests.test_histories import AUDITED

TRUE, FALSE = ({"name": "Orlo", "colour": "red", "text": f"Orlo is red{more}."} for more in ("", " in Peru"))


@pytest.fixture(autouse=True)
def _judged(monkeypatch):
    use_by_default(monkeypatch, WordJudge())


@pytest.fixture
def report(tmp_path):
    return lambda: etree.parse(tmp_path / "report.xml").getroot()


@pytest.mark.parametrize(
    ("share", "status"), [("95%", 0), ("0.95", 0), ("0,95", 0), ("0", 0), ("95.01%", 1), ("1", 1), ("100%", 1)]
)
def test_the_status_follows_the_exact_share(cli, write, share, status):
    assert cli("check", write("p.jsonl", [TRUE] * 19 + [FALSE]), "--fail-under", share).status == status


@pytest.mark.parametrize("share", ["95", "101%", "-1", "most", ""])
def test_what_is_no_share_is_refused_before_any_work(cli, write, share):
    ran = cli("check", write("p.jsonl", [TRUE]), "--fail-under", share)
    assert ran.status == 2
    assert not ran.out


@pytest.mark.parametrize("share", ["95%", "100%"])
def test_an_empty_file_does_not_meet_a_share(cli, write, share):
    assert cli("check", write("p.jsonl", []), "--fail-under", share).status == 2


def test_the_report_has_a_test_for_each_text_and_counts_them(cli, write, report):
    rows = [TRUE | {"id": "a"}, FALSE | {"id": "b"}, TRUE | {"id": "a"}]
    cli("check", write("p.jsonl", rows), "--keep", "id", "--junit", "report.xml")
    (suite,) = report()
    assert dict(suite.attrib) == {"name": "p.jsonl", "tests": "3", "failures": "1", "errors": "0", "time": "0"}
    assert suite.xpath("testcase/@name") == ["item 1 id=a", "item 2 id=b", "item 3 id=a"]
    assert suite.xpath("testcase[failure]/@name") == ["item 2 id=b"]
    assert "Peru]" in suite.findtext("testcase/failure")


def test_an_allowed_problem_is_no_failure(cli, write, report):
    cli("check", write("p.jsonl", [FALSE]), "--allow", "unsupported", "--junit", "report.xml")
    assert report().get("failures") == "0"


def test_any_characters_give_well_formed_xml(cli, write, report):
    hostile = "\x01\x1b[2J\x0c\ufffe ]]> <a b='\"> &amp; 😀"
    pairs = write('<p&"\x01.jsonl', [FALSE | {"id": hostile, "text": f"Peru {hostile}"}])
    cli("check", pairs, "--keep", "id", "--junit", "report.xml")
    assert "😀" in report().findtext(".//failure")
    assert "]]> <a" in report().find(".//testcase").get("name")


def test_standard_input_is_named_as_such(cli, write, report, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(write("p", AUDITED).read_bytes()))))
    cli("check", "-", "--junit", "report.xml")
    assert report().xpath("//testcase/@classname") == ["standard input"] * 2


@pytest.mark.parametrize("name", ["p.xml", "report.jsonl"])
def test_the_report_is_xml_and_replaces_no_input(cli, write, name):
    pairs = write("p.xml", "<item><name>Orlo</name><text>Orlo.</text></item>")
    assert cli("check", pairs, "--junit", name).status == 2


def test_a_resumed_audit_counts_and_reports_every_reply(cli, write, report, monkeypatch, tmp_path):
    command = "check", write("logs.jsonl", AUDITED[::-1]), "-o", "out.jsonl", "--junit", "report.xml"
    extend = Spool.extend

    def stop_after_one(spool, rows):
        extend(spool, [next(iter(rows))])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Spool, "extend", stop_after_one)
        cli(*command)
    assert not (tmp_path / "report.xml").exists()
    ran = cli(*command, "--resume", "--fail-under", "60%")
    assert "Going on after 1 of 2" in ran.err
    assert ran.status == 1
    assert report().xpath("//testcase[failure]/@name") == ["item 1"]
    assert report().get("tests") == "2"
