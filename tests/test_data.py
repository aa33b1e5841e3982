import gzip
import hashlib
import random
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from sayback import SaybackError
from sayback.corpora import datasets
from sayback.corpora.archives import members
from sayback.corpora.downloads import CORPORA, Corpus, CorpusFile
from sayback.corpora.films import read_films
from sayback.corpora.splits import split
from sayback.files.cache import CACHE_VARIABLE
from sayback.files.reading import read_items, read_pairs, read_records

# Each record has four rows, two in each order of its facts.
ROWS = [
    {"record": dict([("id", str(number)), ("kind", "boat")][:: (-1) ** wording]), "text": f"Boat {number}, {wording}."}
    for number in range(60)
    for wording in range(4)
]


@pytest.mark.parametrize("seed", range(5))
def test_the_disjoint_split_shares_no_record(seed):
    rows = read_pairs(ROWS)
    parts = split(rows, 10, "disjoint", seed)
    described = {row.record.key() for row in rows if row.text in parts.texts}
    assert not described & {record.key() for record in parts.records}
    assert len(described) == 30
    assert len(parts.pairs) + len(parts.records) + len(parts.texts) == len(rows)


def test_the_paper_split_unpairs_every_other_row():
    rows = read_pairs(ROWS)
    parts = split(rows, 10, "paper", 0)
    assert (len(parts.pairs), len(parts.records)) == (10, 230)
    assert sorted(parts.texts + [pair.text for pair in parts.pairs]) == sorted(row.text for row in rows)
    assert parts == split(rows, 10, "paper", 0) != split(rows, 10, "paper", 1)


def test_the_most_similar_rows_can_be_the_pairs():
    rows = read_pairs([*ROWS, {"id": "7", "kind": "sloop", "text": "7 sloop"}])
    assert [pair.text for pair in split(rows, 1, "disjoint", 0, similar=True).pairs] == ["7 sloop"]


def test_films_lose_their_duplicates_debris_and_outliers(write):
    def film(title, extract):
        return {
            "title": title,
            "year": 1950,
            "genres": [],
            "cast": ["Bo Elm", "and", "(", "Bo Elm"],
            "extract": extract,
        }

    films = [film(f"F{number}", f"F{number} is a film that was made up.") for number in range(20)]
    films = [film("Other", films[0]["extract"]), *films, film("Short", "Too short."), film("Long", "word " * 106)]
    train, dev, test = read_films([write("films.jsonl", [*films, film("None", None)])])
    assert (len(train), len(dev), len(test)) == (16, 2, 2)
    kept = [pair.record.by_field() for pair in train + dev + test]
    assert sorted(kept, key=str) == sorted(
        ({"title": [f"F{number}"], "year": ["1950"], "cast": ["Bo Elm"]} for number in range(20)), key=str
    )


def test_a_users_file_is_split_with_records_held_out(cli, write):
    assert cli("data", write("mine.jsonl", ROWS), "--out", "d", "--pairs", 20).status == 0
    pairs, dev, test = ({pair.record.key() for pair in read_pairs(f"d/{n}.jsonl")} for n in ("pairs", "dev", "test"))
    seen = pairs | {record.key() for record in read_records("d/records.jsonl")}
    assert (len(dev), len(test), dev & test, seen & (dev | test)) == (6, 6, set(), set())
    assert sum(len(path.read_text().splitlines()) for path in Path("d").iterdir()) == len(ROWS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pairs.jsonl", "--out", "d", "--pairs", 999], "from 1 to 192"),
        (["pairs.jsonl", "--out", "d", "--split", "half"], "disjoint, paper"),
        (["pairs.jsonl", "--out", "."], "would replace the input"),
        (["e3e", "--out", "d"], "e2e, e2e-cleaned, viggo, films"),
        (["e2e", "--out", "d", "--from", "."], "no trainset.csv"),
    ],
)
def test_a_wrong_call_writes_nothing(cli, write, tmp_path, arguments, message):
    write("pairs.jsonl", ROWS)
    ran = cli("data", *arguments)
    assert (ran.status, message in ran.err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["pairs.jsonl"]


def test_only_an_earlier_split_is_replaced(cli, write):
    mine = write("mine.jsonl", ROWS)
    assert [cli("data", mine, "--out", "d", "--seed", seed).status for seed in (0, 1)] == [0, 0]
    write("test.jsonl", "my own")
    assert "test.jsonl: this file would be replaced" in cli("data", mine, "--out", ".").err


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """A corpus named `boats`, on a server on loopback. Gives its folder, and the paths that were asked for."""
    folder, asked, files = tmp_path / "upstream", [], []
    folder.mkdir()
    for name in ("train.csv", "dev.csv", "test.csv"):
        content = "mr,ref\n" + "".join(f"id[{name}{number}],Boat {number}.\n" for number in range(9))
        (folder / name).write_text(content)
        files.append(CorpusFile(name, hashlib.sha256(content.encode()).hexdigest()))

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setitem(CORPORA, "boats", Corpus("By us.", f"http://127.0.0.1:{server.server_port}/", tuple(files)))
        monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder, asked
        server.shutdown()


def test_a_corpus_is_downloaded_once(cli, upstream):
    _, asked = upstream
    for out in ("first", "second"):
        assert cli("data", "boats", "--out", out, "--pairs", 3).status == 0
        assert (len(read_pairs(f"{out}/pairs.jsonl")), len(read_pairs(f"{out}/test.jsonl"))) == (3, 9)
    assert asked == ["/train.csv", "/dev.csv", "/test.csv"]


@pytest.mark.parametrize(("spoil", "message"), [(lambda p: p.write_text("x"), "checksum"), (Path.unlink, "404")])
def test_a_bad_download_is_refused_and_not_cached(cli, upstream, spoil, message):
    spoil(upstream[0] / "dev.csv")
    ran = cli("data", "boats", "--out", "d")
    assert (ran.status, "dev.csv" in ran.err, message in ran.err) == (2, True, True)
    assert [path.name for path in Path("cache/boats").iterdir()] == ["train.csv"]
    assert not Path("d").exists()


def test_a_folder_stands_in_for_the_download_and_is_checked_too(cli, upstream):
    folder, asked = upstream
    (folder / "train.csv.gz").write_bytes(gzip.compress((folder / "train.csv").read_bytes()))
    (folder / "train.csv").unlink()
    assert cli("data", "boats", "--out", "d", "--from", folder).status == 0
    (folder / "test.csv").write_text("mr,ref\n")
    assert "checksum" in cli("data", "boats", "--out", "d", "--from", folder).err
    assert asked == []


@pytest.mark.parametrize(("name", "rows"), [("e2e", 42_061), ("e2e-cleaned", 33_525), ("viggo", 5_103)])
def test_the_public_corpora_are_read_whole(cli, corpora, name, rows):
    assert cli("data", name, "--from", corpora / name, "--out", "d", "--split", "paper").status == 0
    assert len(list(read_items("d/texts.jsonl", "texts"))) == rows - 100


@pytest.mark.parametrize(
    ("name", "folder", "counts"),
    [
        ("wikigenbench", "long-wikigenbench", {"train": 205, "dev": 34, "test": 56}),
        ("eli5-sample", "long-eli5-sample", {"test": 10}),
        ("wow", "dialog-wow", {"train": 882, "dev": 99, "test": 965, "knowledge": 4900}),
    ],
)
def test_the_lectures_corpora_have_their_fixed_splits(cli, corpora, tmp_path, name, folder, counts):
    assert cli("data", name, "--from", corpora / folder, "--out", "d").status == 0
    assert {file.stem: file.read_bytes().count(b"\n") for file in (tmp_path / "d").iterdir()} == counts


def test_a_corpus_of_one_file_replaces_nothing(cli, write, monkeypatch):
    monkeypatch.setitem(datasets._WHOLE, "eli5-sample", ("", lambda _: {"test": [{"text": "theirs"}]}))
    mine = write("test.jsonl", "my own")
    assert "this file would be replaced" in cli("data", "eli5-sample", "--out", ".").err
    assert Path(mine).read_text() == "my own"


def test_an_archive_that_is_cut_within_a_file_is_named(tmp_path):
    (tmp_path / "big").write_bytes(random.Random(0).randbytes(100_000))
    with tarfile.open(path := tmp_path / "all.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "big", "big")
    path.write_bytes(path.read_bytes()[:50_000])
    with pytest.raises(SaybackError, match="cut short"):
        [file.read() for _, file in members(path, "big")]


def test_an_error_in_one_file_does_not_take_another_files_line():
    assert SaybackError("gone", file="a.txt").at("topics.jsonl", 7).place == "a.txt"
    assert SaybackError("gone", file="a.txt").at("a.txt", 7).place == "a.txt, line 7"
