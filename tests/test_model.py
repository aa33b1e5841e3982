import json
import math
import shutil

import pytest

import sayback
from sayback import Problem, SaybackError
from tests.corpus import AWKWARD, RECORDS, TEXTS
from tests.judges import WordJudge


def kinds(result):
    return [problem.kind for problem in result.problems]


def test_both_directions_give_back_what_was_learned(model):
    assert AWKWARD in TEXTS[-1]
    assert [result.text for result in model.generate(RECORDS)] == TEXTS
    assert [result.record for result in model.parse(TEXTS)] == RECORDS


def test_a_generated_text_is_checked_like_anyones(trained):
    model = sayback.load(trained, judge=WordJudge())
    made = model.generate(RECORDS[:1])[0]
    pairs = [(RECORDS[0], made.text), (RECORDS[1], made.text)]
    right, wrong = sayback.check(pairs, judge=WordJudge())
    assert made.to_dict() == right.to_dict() | {"writer": "model"}
    assert model.check(pairs) == [right, wrong]
    assert len(wrong.problems) > len(right.problems)


def test_the_order_and_letter_case_of_fields_change_nothing(model):
    turned = [{field.upper(): value for field, value in reversed(record.items())} for record in RECORDS]
    assert [result.text for result in model.generate(turned)] == TEXTS


def test_an_item_that_cannot_be_handled_gets_a_result_with_a_problem(model):
    long = "word " * 2000
    unknown, empty, too_long, fine = model.generate([RECORDS[0] | {"mast": "tall"}, {}, {"boat": long}, RECORDS[1]])
    assert (unknown.text, unknown.problems[0]) == (TEXTS[0], Problem(kind="unknown-field", field="mast", value="tall"))
    assert (empty.text, kinds(empty), kinds(too_long), fine.text) == ("", ["empty"], ["too-long"], TEXTS[1])
    (problem,) = model.parse([long])[0].problems
    assert (problem.kind, problem.limit, problem.length >= 2000) == ("too-long", 1024, True)
    assert model.generate([]) == model.parse([]) == []


def test_a_text_that_reaches_the_limit_is_truncated(copy_of_trained):
    shortened = sayback.load(copy_of_trained)
    shortened._system.longest_text = 3
    shortened.save(copy_of_trained)
    (result,) = sayback.load(copy_of_trained, judge=WordJudge()).generate(RECORDS[:1], beam=1)
    assert kinds(result)[:2] == ["truncated", "missing"]


def test_a_sample_depends_on_its_seed_and_not_on_its_neighbours(model):
    def texts(records, **options):
        return [result.text for result in model.generate(records, temperature=2, **options)]

    assert texts(RECORDS, seed=1) == texts(RECORDS[::-1], seed=1, batch_size=3)[::-1] != texts(RECORDS, seed=2)


def test_a_folder_moved_or_saved_elsewhere_gives_the_same_outputs(model, copy_of_trained, tmp_path):
    shutil.rmtree(copy_of_trained / "training")
    sayback.load(copy_of_trained.rename(tmp_path / "moved here")).save(tmp_path / "a" / "b")
    for folder in (tmp_path / "moved here", tmp_path / "a" / "b"):
        again = sayback.load(folder)
        assert (again.generate(RECORDS), again.parse(TEXTS)) == (model.generate(RECORDS), model.parse(TEXTS))


@pytest.mark.parametrize("pattern", ["model.json", "tokenizer*", "generator*", "parser*"])
@pytest.mark.parametrize("keep", [None, 0, 0.5])
def test_a_file_missing_or_cut_short_is_named(copy_of_trained, pattern, keep):
    (path,) = copy_of_trained.glob(pattern)
    if keep is None:
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[: int(keep * path.stat().st_size)])
    with pytest.raises(SaybackError) as raised:
        sayback.load(copy_of_trained)
    assert raised.value.file == str(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "Upgrade"),
        ({"network": "os.system"}, "no network"),
        ({"fields": []}, "does not describe"),
        ({"longest_text": 3}, "'longest_text' has been changed"),
        ({"checksums": None}, "has been changed"),
    ],
)
def test_a_description_that_does_not_fit_is_refused(copy_of_trained, change, message):
    manifest = copy_of_trained / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(SaybackError, match=rf"model\.json.*{message}"):
        sayback.load(copy_of_trained)


def test_a_save_that_fails_leaves_the_old_model_and_the_users_files(copy_of_trained):
    mine = [copy_of_trained / name for name in ("notes.txt", "words-202406291200.json")]
    for path in mine:
        path.write_text("mine")
    changed = sayback.load(copy_of_trained)
    bias = changed._system.generator.output.bias.data
    bias[0] = math.nan
    with pytest.raises(SaybackError, match="not finite"):
        changed.save(copy_of_trained)
    bias[:] = 99
    (copy_of_trained / ".model.json.partial").mkdir()  # so the last write of all fails
    with pytest.raises(SaybackError, match="cannot be written"):
        changed.save(copy_of_trained)
    assert sayback.load(copy_of_trained)._system.generator.output.bias.max() < 99

    (copy_of_trained / ".model.json.partial").rmdir()
    changed.save(copy_of_trained)
    assert sayback.load(copy_of_trained)._system.generator.output.bias.max() == 99
    assert len(list(copy_of_trained.glob("generator*"))) == 1
    assert [path.read_text() for path in mine] == ["mine", "mine"]


def test_another_programs_model_json_is_not_replaced(model, write):
    theirs = write("model.json", '{"layers": 2}')
    with pytest.raises(SaybackError, match="not sayback's"):
        model.save(theirs.parent)
    assert list(theirs.parent.iterdir()) == [theirs]
