"""`longform graph`, `longform train`, `longform generate` and `longform evaluate`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from sayback.checking.marking import printable
from sayback.cli import options
from sayback.cli.options import AsJson, Beam, Device, Encoding, Judge, ModelFolder, Output
from sayback.cli.output import deliver_sourced, note, show_scores
from sayback.cli.train import report_ending
from sayback.errors import SaybackError
from sayback.files.atomic import replacing
from sayback.files.input import Input
from sayback.files.model_folder import MANIFEST
from sayback.files.writing import require_writable
from sayback.settings import FLAN

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Answer a query from many or long documents.")

Query = Annotated[str, typer.Option(help="A question, or a title.")]
Documents = Annotated[
    list[str], typer.Argument(metavar="DOCUMENT...", help="Text, PDF or Word files, or folders of them.")
]
Budget = Annotated[int | None, typer.Option(help="Tokens of the graph to read. By default, as in training.")]

_SHOWN = 30  # edges, on a terminal


@app.command()
def graph(
    query: Query,
    documents: Documents,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="A .json file to write.")] = None,
    picture: Annotated[Path | None, typer.Option(metavar="FILE", help="A .png, .svg or .pdf to draw.")] = None,
    encoding: Encoding = None,
) -> None:
    """Make the knowledge graph of a query. It needs no model."""
    from sayback.longform.picture import draw, require_drawable
    from sayback.longform.topics import graph as make_graph

    if output and output.suffix.lower() != ".json":
        raise SaybackError("a graph is written as JSON", "Give a name that ends in .json.", output)
    if output:
        require_writable(output, *documents)
    _require_apart(documents, output, picture)
    if picture:
        require_drawable(picture)
    made = make_graph(query, documents, encoding=encoding)
    if output:
        with replacing(output) as temporary:
            temporary.write_text(json.dumps(made.to_dict(), ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    elif sys.stdout.isatty():
        for edge in made.edges[:_SHOWN]:
            typer.echo(printable(f"{edge.weight:>4}  {edge.subject.name} | {edge.predicate} | {edge.object.name}"))
        if len(made.edges) > _SHOWN:
            note(f"These are the {_SHOWN} heaviest edges. -o writes them all.")
    else:
        typer.echo(json.dumps(made.to_dict(), ensure_ascii=False))
    if picture:
        draw(made, picture)
    note(f"Documents: {len(made.documents):,}. Nodes: {len(made.nodes):,}. Edges: {len(made.edges):,}.")
    if not made.nodes:
        note("No sentence of the documents has a word of the query.")


@app.command()
@options.with_training
def train(
    training: options.Training,
    out: options.Out,
    topics: Annotated[str, typer.Option(metavar="FILE", help="Items with a query, its documents and a text.")],
    dev: Annotated[str | None, typer.Option(metavar="FILE", help="Such items to stop on.")] = None,
    network: options.T5 = FLAN,
    encoding: Encoding = None,
) -> None:
    """Learn to write a text from a query's graph."""
    from sayback import longform

    model = longform.train(
        Input(topics, encoding=encoding),
        Input(dev, encoding=encoding) if dev else None,
        out=out,
        network=network,
        **vars(training),
    )
    report_ending(model.training, out)


@app.command()
@options.with_writing
def generate(
    writing: options.Writing,
    query: Query,
    paths: Annotated[
        list[str], typer.Argument(metavar="[DIR] DOCUMENT...", help="Any model folder, then files or folders of them.")
    ],
    output: Output = None,
    budget: Budget = None,
    beam: Beam = None,
    judge: Judge = None,
    device: Device = None,
    encoding: Encoding = None,
) -> None:
    """Answer a query, with the sources of each sentence. With no model and no writer, it quotes them."""
    from sayback import longform
    from sayback.longform.topics import topic_of

    model = paths[0] if (Path(paths[0]) / MANIFEST).exists() else None
    documents = paths[1:] if model else paths
    if output:
        require_writable(output, *documents)
    _require_apart(documents, output)
    if model:
        options.refuse_unused("a trained model writes for itself", **vars(writing) | {"max_words": None})
        topic = topic_of(query, documents, encoding)
        answer = longform.load(model, device=device, judge=judge).write(topic, budget, beam, writing.max_words)
    else:
        options.refuse_unused("there is no trained model", budget=budget, beam=beam)
        keywords = writing.keywords()
        answer = longform.generate(query, documents, judge=judge, device=device, encoding=encoding, **keywords)
    deliver_sourced(answer.to_dict(), output)


@app.command()
def evaluate(
    model: ModelFolder,
    topics: Annotated[str, typer.Argument(metavar="TOPICS", help="Items with a query, documents and a reference.")],
    as_json: AsJson = False,
    budget: Budget = None,
    beam: Beam = None,
    judge: Judge = None,
    device: Device = None,
    encoding: Encoding = None,
) -> None:
    """Score a model by ROUGE."""
    from sayback import longform

    loaded = longform.load(model, device=device, judge=judge)
    show_scores(longform.evaluate(loaded, Input(topics, encoding=encoding), budget=budget, beam=beam), as_json)


def _require_apart(documents: list[str], *outputs: Path | None) -> None:
    for output in filter(None, outputs):
        if any(output.resolve().is_relative_to(Path(given).resolve()) for given in documents):
            raise SaybackError("the output would be among the documents", "Write it outside their folder.", output)
