"""`memstore model`."""

from typing import Annotated

import typer

from setup_cli.base import paths, settings, user_text
from setup_cli.base.errors import MemstoreError
from setup_cli.base.text import counted
from setup_cli.cli.options import AsJson
from setup_cli.cli.terminal import say, show, show_json
from setup_cli.memory.llm import embedded, endpoint

app = typer.Typer(help="Let a language model improve the memory on this machine.")


@app.command("set")
def set_model(
    name: Annotated[str, typer.Argument(metavar="NAME", help="As the endpoint knows it.")],
    url: Annotated[
        str,
        typer.Option(
            "--url",
            metavar="URL",
            help="An OpenAI-compatible endpoint. Without it: OpenRouter, with OPENROUTER_API_KEY.",
        ),
    ] = "",
    key_stdin: Annotated[
        bool, typer.Option("--key-stdin", help="Read the key from stdin, not from MEMSTORE_MODEL_KEY.")
    ] = False,
    daily_tokens: Annotated[
        int, typer.Option(min=1, max=10**9, metavar="N", help="The most to use in a day.")
    ] = endpoint.DAILY_TOKENS,
) -> None:
    """Name the model. From then on, stored text is sent to it."""
    from setup_cli.base.settings import config_file

    named = endpoint.named(name, url, daily_tokens, _piped_key() if key_stdin else "")
    folders = paths.locate()
    chosen = settings.load(folders)
    paths.prepare(folders)
    if chosen.origins["extract_goal_blind"].startswith("MEMSTORE_"):  # The worker would not take it from there.
        config_file.write(folders.config_file, "extract_goal_blind", chosen.extract_goal_blind)
    endpoint.record(folders, named)
    embedded.end_waits(folders)
    say(f"Stored text now goes to {named.model} at {named.url}, up to {named.daily_tokens:,} tokens a day.")
    if not (chosen.extract_goal_blind or chosen.schema):
        say("To have facts extracted too: memstore config set extract_goal_blind on")


@app.command()
def off() -> None:
    """Stop using the model, and delete its key. What it made stays."""
    endpoint.record(paths.locate(), None)
    say("No model is used.")


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show the model, today's cost and the work that waits."""
    state = embedded.state(paths.locate())
    if as_json:
        show_json(state or {"model": None})
    elif not state:
        show("No model is set.")
    else:
        show(f"{state['model']} at {state['url']}, {'with' if state['has_key'] else 'without'} a key")
        show(f"Facts are extracted from: {state['extracts'] or 'nothing'}")
        show(f"{state['tokens_today']:,} of {state['daily_tokens']:,} tokens used today")
        show(f"{counted(state['queued'], 'job')} queued. {state['problem']}".strip())


@app.command()
def run() -> None:
    """Do the queued work now."""
    from setup_cli.service import queue

    folders = paths.locate()
    queue.catch_up(folders)
    outcome = embedded.work_now(folders)
    say(f"{counted(outcome.done, 'job')} done.")
    if outcome.problems:
        raise MemstoreError(" ".join([*dict.fromkeys(outcome.problems), "That work stays queued."]))


def _piped_key() -> str:
    """The first line that holds anything. `pass` prints notes below it, and cmd's `echo` keeps the quotes."""
    return user_text.from_stdin(4_000, one_line=True).strip().partition("\n")[0].strip(" \t\"'")
