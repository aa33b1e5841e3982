import pytest

from benchmarks import tables

PAGE = "Before.\n\n<!-- boats -->\n| Boat | Knots |\n|---|---|\n| Wren | 4 |\n| Skua | 5 |\n\nAfter.\n"


@pytest.fixture
def page(write, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "PAGES", tmp_path)
    return write("page.md", PAGE)


def test_a_row_replaces_its_own_and_a_new_one_comes_last(page):
    tables.publish("boats", [{"Boat": "Tern", "Knots": "6"}, {"Boat": "Wren", "Knots": "3"}])
    assert page.read_text() == PAGE.replace("4", "3").replace("5 |\n", "5 |\n| Tern | 6 |\n")


def test_rows_with_other_columns_do_not_stay(page):
    tables.publish("boats", [{"Boat": "Tern", "Crew": "2"}])
    assert page.read_text() == "Before.\n\n<!-- boats -->\n| Boat | Crew |\n|---|---|\n| Tern | 2 |\n\nAfter.\n"


def test_a_table_that_no_page_has_is_named(page):
    with pytest.raises(SystemExit, match="ships"):
        tables.publish("ships", [{"Ship": "Tern"}])
