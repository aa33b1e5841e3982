"""`dialog` on model-written questions about real documents, some of which the documents do not answer.

questions/README.md gives the format, and where each document comes from.
"""

import argparse
import json
import re
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from benchmarks import tables
from sayback import dialog

QUESTIONS = Path(__file__).with_name("questions")
KINDS = "prose", "table", "two sentences", "one step"


def is_right(reply: dialog.Reply, answers: list[str]) -> bool:
    """Whether the reply has one of the answers as whole words, or declines if there is none."""
    if reply.declined or not answers:
        return reply.declined and not answers
    return any(re.search(rf"(?i)(?<!\w){re.escape(answer)}(?!\w)", reply.text) for answer in answers)


def scores_of(rows: list[dict[str, Any]]) -> dict[str, dict[str, int]]:
    def count(key: str, among: list[dict[str, Any]]) -> dict[str, int]:
        return {"count": sum(row[key] for row in among), "of": len(among)}

    answerable = [row for row in rows if row["answers"]]
    return {
        "answered rightly": count("is_right", answerable),
        **{kind: count("is_right", [row for row in rows if row["kind"] == kind]) for kind in KINDS},
        "wrongly declined": count("declined", answerable),
        "rightly declined": count("declined", [row for row in rows if not row["answers"]]),
        "quotes": count("is_quote", [row for row in rows if not row["declined"]]),
    }


def publish(report: tables.Report) -> None:
    arguments = report["arguments"]
    speaker = arguments.get("model") or arguments.get("writer")
    label = tables.label(f"`{Path(speaker).name}`" if speaker else "No writer", arguments, only=None)
    cells = {name.capitalize(): "{count} of {of}".format(**score) for name, score in report["scores"].items()}
    tables.publish("answers", [{"Speaker": label} | cells])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path, help="the folder of the documents")
    parser.add_argument("--model", type=Path, help="a trained model's folder; by default, none")
    parser.add_argument("--writer", help="an instruction model, with no trained model")
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    parser.add_argument("--only", help="ask only these kinds of question, with commas between them")
    parser.add_argument("--texts", type=Path, help="keep the replies in this file")
    tables.add_option(parser)
    arguments = parser.parse_args()

    agent = dialog.load(arguments.model) if arguments.model else dialog.Untrained(writer=arguments.writer)
    lines, rows = (QUESTIONS / f"{arguments.score_on}.jsonl").read_text("utf-8").splitlines(), []
    questions = (
        row for row in map(json.loads, lines) if not arguments.only or row["kind"] in arguments.only.split(",")
    )
    for document, group in groupby(questions, itemgetter("document")):
        asked = list(group)
        replies = agent.replies([[row["question"]] for row in asked], agent.index(arguments.documents / document))
        for row, reply in zip(asked, replies, strict=True):
            marks = {"is_right": is_right(reply, row["answers"]), "is_quote": reply.sentences[0].writer == "quote"}
            rows.append(row | marks | reply.to_dict())
    if arguments.texts:
        arguments.texts.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    tables.report(arguments, scores_of(rows), publish)


if __name__ == "__main__":
    main()
