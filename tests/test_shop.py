"""The whole way from a shop's export, in German and HTML, to checked texts."""

import pytest

import sayback
from benchmarks.checkers import shop
from benchmarks.shop.__main__ import described
from benchmarks.shop.export import write_export
from sayback.files.reading import read_records


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    files = write_export(tmp_path_factory.mktemp("export"), 400, 300, seed=0)
    config = {"grounded": {"reader_steps": 300}, "network": {"hidden": 96, "embedding": 48}}
    dev = [(item, "x") for item in read_records(described(files[0]))[:1]]  # saves training a second reader
    return sayback.train(described(*files), dev=dev, steps=400, config=config, quiet=True)


def test_new_articles_get_texts_that_a_checker_passes(model, tmp_path):
    articles = described(write_export(tmp_path, 16, 16, seed=1)[0])
    results = model.generate(articles)
    passed = [
        (record, result) for record, result in zip(read_records(articles), results, strict=True) if result.verified
    ]
    assert len(passed) >= 6  # the model is small, and much of what it writes is rightly refused
    assert [shop.check(record.by_field(), result.text).total for record, result in passed] == [0] * len(passed)
    assert all("Artikelnummer" in result.kept and "<" not in result.text for result in results)


def test_flags_that_the_texts_state_only_when_true_are_learned_so(model):
    assert {field["stated"] for field in model.schema.values() if field["kind"] == "flag"} >= {"when-true"}
    assert model.training["report"][0].startswith("The generator learned from")
