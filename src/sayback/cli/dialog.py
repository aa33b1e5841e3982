"""`dialog train`, `dialog reply`, `dialog chat` and `dialog evaluate`."""

import sys
from typing import Annotated

import typer

from sayback.cli import options
from sayback.cli.options import AsJson, Beam, Device, Encoding, ModelFolder, Output
from sayback.cli.output import deliver_sourced, note, show_scores, show_sourced
from sayback.cli.train import report_ending
from sayback.errors import SaybackError
from sayback.files.input import Input
from sayback.files.writing import require_writable
from sayback.settings import FLAN, MINI_LM

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Converse, from knowledge in a text file.")

_KNOWLEDGE = typer.Option(metavar="FILE", help="Text to fetch sentences from.")


@app.command()
@options.with_training
def train(
    training: options.Training,
    out: options.Out,
    conversations: Annotated[str, typer.Option(metavar="FILE", help="Each a list of turns.")],
    knowledge: Annotated[str | None, _KNOWLEDGE] = None,
    dev: Annotated[str | None, typer.Option(metavar="FILE", help="Conversations to stop on.")] = None,
    network: options.T5 = FLAN,
    encoder: Annotated[str, typer.Option(help="The frozen sentence encoder's hub name or folder.")] = MINI_LM,
    encoding: Encoding = None,
) -> None:
    """Learn to fetch, and to reply from what is fetched."""
    from sayback import dialog

    model = dialog.train(
        Input(conversations, encoding=encoding),
        *(Input(file, encoding=encoding) if file else None for file in (knowledge, dev)),
        out=out,
        network=network,
        encoder=encoder,
        **vars(training),
    )
    report_ending(model.training, out)


@app.command()
def reply(
    model: ModelFolder,
    knowledge: Annotated[str, _KNOWLEDGE],
    history: Annotated[str, typer.Option(metavar="FILE", help="A turn a line, the user's last; - is standard input.")],
    output: Output = None,
    beam: Beam = None,
    device: Device = None,
    encoding: Encoding = None,
) -> None:
    """Write the next turn, with its sources and all that was fetched."""
    from sayback import dialog

    if output:
        require_writable(output, knowledge, history)
    given = Input(history, encoding=encoding), Input(knowledge, encoding=encoding)
    deliver_sourced(dialog.load(model, device=device).reply(*given, beam=beam).to_dict(), output)


@app.command()
def chat(
    model: ModelFolder,
    knowledge: Annotated[str, _KNOWLEDGE],
    beam: Beam = None,
    device: Device = None,
    encoding: Encoding = None,
) -> None:
    """Converse, and see what each reply fetched."""
    from sayback import dialog

    loaded = dialog.load(model, device=device)
    store, history = loaded.index(Input(knowledge, encoding=encoding)), list[str]()
    note(f"{len(store):,} sentences of knowledge. Type a turn; /new starts afresh, and /quit or Ctrl-D ends.")
    while True:
        typer.echo("> ", nl=False, err=True)
        if not (line := sys.stdin.readline()) or (turn := line.strip()) == "/quit":
            return
        if turn == "/new":
            history.clear()
        elif turn:
            try:
                made = loaded.reply([*history, turn], store, beam=beam)
            except SaybackError as error:
                note(f"{error.cause}. {error.remedy}")
            else:
                history += [turn, made.text or "…"]
                show_sourced(made.to_dict())


@app.command()
def evaluate(
    model: ModelFolder,
    conversations: Annotated[str, typer.Argument(metavar="CONVERSATIONS", help="With the replies wanted.")],
    knowledge: Annotated[str | None, _KNOWLEDGE] = None,
    as_json: AsJson = False,
    beam: Beam = None,
    device: Device = None,
    encoding: Encoding = None,
) -> None:
    """Score a model by unigram F1, and by how often it fetches the right sentence."""
    from sayback import dialog

    given = Input(conversations, encoding=encoding), Input(knowledge, encoding=encoding) if knowledge else None
    show_scores(dialog.evaluate(dialog.load(model, device=device), *given, beam=beam), as_json)
