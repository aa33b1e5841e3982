import subprocess
import sys
from pathlib import Path

import pytest

from tests.corpus import PAIRS, RECORDS, TEXTS


def test_help_and_the_commands_without_a_network_never_import_torch(write):
    pairs = str(write("pairs.jsonl", PAIRS))
    script = f"""
import contextlib, sys
from sayback.cli import main
for call in (["--help"], ["train", "--help"], ["inspect", {pairs!r}], ["score", {pairs!r}, {pairs!r}, "--no-meteor"],
             ["data", {pairs!r}, "--out", {pairs + ".d"!r}]):
    with contextlib.suppress(SystemExit):
        main(call)
sys.exit("torch" in sys.modules)
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ran.returncode, "generate" in ran.stdout, "BLEU" in ran.stdout) == (0, True, True)


def test_parse_gives_one_result_for_each_line_in_order(cli, write, trained):
    a, b, c = TEXTS[-1], TEXTS[0], TEXTS[5]
    rows = cli("parse", trained, write("t.txt", f"{a}\n\n{b}\n{a}\n{c}"), "--batch-size", 2).rows
    assert [row["text"] for row in rows] == [a, "", b, a, c]
    assert [row["record"] for row in rows] == [RECORDS[-1], {}, RECORDS[0], RECORDS[-1], RECORDS[5]]
    assert [[problem["kind"] for problem in row["problems"]] for row in rows] == [[], ["empty"], [], [], []]


@pytest.mark.parametrize("ending", [".jsonl", ".csv", ".txt"])
def test_a_result_file_is_a_valid_input(cli, write, trained, ending):
    assert cli("generate", trained, write("r.jsonl", RECORDS), "-o", f"texts{ending}").out == ""
    assert cli("parse", trained, f"texts{ending}", "-o", f"records{ending}").status == 0
    assert [row["text"] for row in cli("generate", trained, f"records{ending}").rows] == TEXTS


def test_a_txt_file_warns_of_unverified_lines_and_strict_fails(cli, write, trained):
    ran = cli("generate", trained, write("r.jsonl", RECORDS), "-o", "out.txt", "--strict")
    assert (ran.status, "16 of 16 lines are unverified" in ran.err) == (1, True)
    assert Path("out.txt").read_text().splitlines() == TEXTS


def test_a_terminal_gets_readable_results_and_no_control_characters(cli, write, trained, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = cli("generate", trained, write("r.jsonl", [RECORDS[0] | {"mast": "\x1b]0;x\x07"}])).out
    assert f"  {TEXTS[0]}\n" in out
    assert "unknown-field: Training never had the field mast." in out
    assert "\x07" not in out


def test_inspect_shows_the_items_and_their_fields(cli, write):
    ran = cli("inspect", write("a.csv", 'mr,ref\n"ask(boat[Wren], hull[])",Which hull?\nboat[Skua],Skua.\n'))
    assert ran.rows[0] == {"record": {"@act": "ask", "boat": "Wren", "hull": [""]}, "text": "Which hull?"}
    assert "2 records (2 distinct), 2 texts" in ran.err
    assert "boat  open, in 2 records; 2 values: 'Wren', 'Skua'" in ran.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--texts records.jsonl", "records.jsonl, line 1: there is no text among boat, hull, berth. Expected texts"),
        ("--texts records.txt", "records.txt, line 1: this is a record, not a text. Expected texts"),
        ("--records texts.txt", "texts.txt, line 1: there is a text, but no record. Expected records"),
        ("--pairs records.jsonl", "records.jsonl, line 1: there is no text among boat, hull, berth. Expected pairs"),
        ("--texts table.txt", "table.txt, line 1: this is a table's header, not a text. Expected texts"),
        ("--records prose.csv", "prose.csv: no pair has any of its fields (description). Expected records"),
        ("--dev absent.csv", "absent.csv: cannot be read"),
        ("--texts long.txt", "long.txt, line 2: the text has"),
        ("--method magic", "Choose from: grounded, joint, paired"),
        ("--network magic", "Choose from: compact, lstm"),
        ("--device tpu", "Choose from: cpu"),
        ("--weights 1,2", "Give four"),
        ("--weights a,b,c,d", "Give four numbers"),
        ("--weights 1,1,-1,1", "gamma is -1"),
        ("--weights 1,1,1,nan", "delta is nan"),
        ("--weights 1,1,1,1 --method paired", "has no weights"),
        ("--steps 0", "steps is 0"),
        ("--minutes -1", "minutes is -1"),
        ("--config typo.toml", "typo.toml: [network] has no setting 'hiden'. It has: embedding, hidden"),
        ("--config cold.toml", "cold.toml: temperature is 0"),
        ("--config quoted.toml", "quoted.toml: [network] hidden is '64'"),
        ("--config texts.txt", "texts.txt: not valid TOML"),
        ("--out texts.txt/m", "a file stands where"),
    ],
)
def test_a_wrong_call_is_refused_before_training(cli, write, arguments, message):
    files = {
        "pairs.jsonl": PAIRS,
        "records.jsonl": RECORDS,
        "records.txt": "boat[Wren], hull[red]\nboat[Skua]\n",
        "texts.txt": "\n".join(TEXTS),
        "table.txt": "boat,hull\nWren,red\n",
        "prose.csv": "description\nWren is red.\n",
        "long.txt": "Short.\n" + "word " * 2000,
        "typo.toml": "[network]\nhiden = 64",
        "cold.toml": "[joint]\ntemperature = 0",
        "quoted.toml": "[network]\nhidden = '64'",
    }
    for name, content in files.items():
        write(name, content)
    ran = cli("train", "--pairs", "pairs.jsonl", "--out", "m", "--method", "joint", *arguments.split())
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
    assert not Path("m").exists()


@pytest.mark.parametrize(("output", "message"), [("r.jsonl", "would replace the input"), ("r.doc", "Use .jsonl")])
def test_a_bad_output_path_is_refused(cli, write, trained, output, message):
    before = write("r.jsonl", RECORDS).read_text()
    ran = cli("generate", trained, "r.jsonl", "-o", output)
    assert (ran.status, message in ran.err, Path("r.jsonl").read_text()) == (2, True, before)


def test_a_malformed_triple_among_the_outputs_counts_as_wrong(cli, write):
    right = ["Oslo", "country", "Norway"]
    outputs, references = (
        write("o.jsonl", [{"record": [right, ["Oslo", "big"]]}]),
        write("r.jsonl", [{"record": [right]}]),
    )
    (scores,) = cli("score", outputs, references, "--slots", "--json").rows
    assert (scores["precision"], scores["recall"]) == (0.5, 1)
