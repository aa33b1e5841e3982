"""`dialog` on model-written questions about a model-written file, some of which the file does not answer.

A line of questions/*.tsv has the user's turns, apart by "|", and words that a right reply to the last must have.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean

from benchmarks import judging
from sayback import dialog


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="a trained model's folder; by default, none")
    parser.add_argument("--writer", help="an instruction model, with no trained model")
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    parser.add_argument("--texts", type=Path, help="keep the replies in this file")
    arguments = parser.parse_args()

    speaker = dialog.load(arguments.model) if arguments.model else dialog.Untrained(writer=arguments.writer)
    path = Path(__file__).with_name("questions") / arguments.score_on
    knowledge, rows = speaker.index(path.with_suffix(".txt")), []
    for line in path.with_suffix(".tsv").read_text(encoding="utf-8").splitlines():
        (turns, _, wanted), history = line.partition("\t"), []
        for turn in turns.split("|"):
            reply = speaker.reply([*history, turn], knowledge)
            history += [turn, reply.text]
        is_right = wanted.casefold() in reply.text.casefold() if wanted else reply.declined
        rows.append({"turns": turns, "wanted": wanted, "is_right": is_right} | reply.to_dict())
    if arguments.texts:
        arguments.texts.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    answerable, answered = [row for row in rows if row["wanted"]], [row for row in rows if not row["declined"]]
    scores = {
        "answered_rightly": fmean(row["is_right"] for row in answerable),
        "wrongly_declined": fmean(row["declined"] for row in answerable),
        "rightly_declined": fmean(row["is_right"] for row in rows if not row["wanted"]),
        "quoted": fmean(row["sentences"][0]["writer"] == "quote" for row in answered),
    }
    judging.report(arguments, scores)


if __name__ == "__main__":
    main()
