"""`dialog train`, `dialog reply`, `dialog chat` and `dialog evaluate`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sayback.cli import options
from sayback.cli.options import AsJson, Beam, Device, Encoding, Judge, ModelFolder, Output
from sayback.cli.output import deliver_sourced, note, show_scores, show_sourced
from sayback.cli.train import report_ending
from sayback.errors import SaybackError
from sayback.files.input import Input
from sayback.files.writing import require_writable
from sayback.settings import FLAN, MINI_LM

if TYPE_CHECKING:
    from sayback.dialog.agent import DialogAgent

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Converse, from knowledge in a document.")

_KNOWLEDGE = typer.Option(metavar="FILE", help="Text to fetch sentences from.")
AnyModel = Annotated[Path | None, typer.Argument(metavar="[DIR]", help="A model folder. With none, it quotes.")]
Encoder = Annotated[str | None, typer.Option(metavar="NAME", help="With no model, the sentence encoder to fetch by.")]
Qa = Annotated[str | None, typer.Option(metavar="EXTRACTOR,RANKER[,VERIFIER]", help="The models that find an answer.")]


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
@options.with_writing
def reply(
    writing: options.Writing,
    knowledge: Annotated[str, _KNOWLEDGE],
    history: Annotated[str, typer.Option(metavar="FILE", help="A turn a line, the user's last; - is standard input.")],
    model: AnyModel = None,
    output: Output = None,
    beam: Beam = None,
    encoder: Encoder = None,
    qa: Qa = None,
    judge: Judge = None,
    device: Device = None,
    encoding: Encoding = None,
) -> None:
    """Write the next turn, with its sources and all that was fetched."""
    if output:
        require_writable(output, knowledge, history)
    given = Input(history, encoding=encoding), Input(knowledge, encoding=encoding)
    agent = _agent(model, writing, beam, encoder, qa=qa, judge=judge, device=device)
    deliver_sourced(agent.reply(*given, beam=beam).to_dict(), output)


@app.command()
@options.with_writing
def chat(
    writing: options.Writing,
    knowledge: Annotated[str, _KNOWLEDGE],
    model: AnyModel = None,
    beam: Beam = None,
    encoder: Encoder = None,
    qa: Qa = None,
    judge: Judge = None,
    device: Device = None,
    encoding: Encoding = None,
) -> None:
    """Converse, and see what each reply fetched."""
    loaded = _agent(model, writing, beam, encoder, qa=qa, judge=judge, device=device)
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
                history += [turn, made.text]
                show_sourced(made.to_dict())


@app.command()
def evaluate(
    model: ModelFolder,
    conversations: Annotated[str, typer.Argument(metavar="CONVERSATIONS", help="With the replies wanted.")],
    knowledge: Annotated[str | None, _KNOWLEDGE] = None,
    as_json: AsJson = False,
    beam: Beam = None,
    qa: Qa = None,
    judge: Judge = None,
    device: Device = None,
    encoding: Encoding = None,
) -> None:
    """Score a model by unigram F1, and by how often it fetches the right sentence."""
    from sayback import dialog

    given = Input(conversations, encoding=encoding), Input(knowledge, encoding=encoding) if knowledge else None
    loaded = dialog.load(model, device=device, judge=judge, qa=qa)
    show_scores(dialog.evaluate(loaded, *given, beam=beam), as_json)


def _agent(
    model: Path | None, writing: options.Writing, beam: int | None, encoder: str | None, **checking: Any
) -> "DialogAgent":
    """Load the model, or make an untrained agent if there is none. Refuse the options that do not apply."""
    from sayback import dialog

    if model:
        options.refuse_unused("a trained model fetches and writes for itself", encoder=encoder, **vars(writing))
        return dialog.load(model, **checking)
    options.refuse_unused("there is no trained model", beam=beam)
    return dialog.Untrained(encoder=encoder or MINI_LM, **checking, **writing.keywords())
