"""`dialog` on model-written questions about a model-written file, some of which the file does not answer.

A line of questions/*.tsv has the user's turns, apart by "|", and words that a right reply to the last must have.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from benchmarks import tables
from sayback import dialog

QUESTIONS = Path(__file__).with_name("questions")


def read_questions(part: str) -> list[tuple[str, str]]:
    """Each question's turns, and the words that its answer must have. Those are empty if the file has no answer."""
    lines = (QUESTIONS / f"{part}.tsv").read_text(encoding="utf-8").splitlines()
    return [line.partition("\t")[::2] for line in lines]


def publish(report: tables.Report) -> None:
    arguments = report["arguments"]
    questions = read_questions(arguments["score_on"])
    answerable = sum(bool(wanted) for _, wanted in questions)

    def out_of(total: int) -> Callable[[float], str]:
        return lambda share: f"{round(share * total)} of {total}"

    columns: tables.Columns = {
        "Answered rightly": ("answered_rightly", out_of(answerable)),
        "Wrongly declined": ("wrongly_declined", out_of(answerable)),
        "Rightly declined": ("rightly_declined", out_of(len(questions) - answerable)),
        "Answers that are quotes": ("quoted", tables.percent),
    }
    speaker = f"The model `{Path(arguments['model']).name}`" if arguments["model"] else "No model"
    label = tables.label(speaker, arguments, writer=None)
    tables.publish("answers", [{"Speaker": label} | tables.cells(columns, report["scores"])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="a trained model's folder; by default, none")
    parser.add_argument("--writer", help="an instruction model, with no trained model")
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    parser.add_argument("--texts", type=Path, help="keep the replies in this file")
    tables.add_option(parser)
    arguments = parser.parse_args()

    agent = dialog.load(arguments.model) if arguments.model else dialog.Untrained(writer=arguments.writer)
    knowledge, rows = agent.index(QUESTIONS / f"{arguments.score_on}.txt"), []
    for turns, wanted in read_questions(arguments.score_on):
        history = []
        for turn in turns.split("|"):
            reply = agent.reply([*history, turn], knowledge)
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
    tables.report(arguments, scores, publish)


if __name__ == "__main__":
    main()
