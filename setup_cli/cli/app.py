"""The command tree, and the one way out for errors."""

import os
import sys
from typing import Annotated

import typer

from setup_cli import log, paths
from setup_cli.cli import (
    account,
    admin,
    brief,
    config,
    context,
    doctor,
    flush,
    forget,
    hooks,
    import_keeper,
    import_memento,
    import_sessions,
    memories,
    model,
    pause,
    plugin,
    reset_link,
    rollout,
    serve,
    sessions,
    setup,
    task,
    transfer,
    uninstall,
    upgrade,
    vault,
)
from setup_cli.cli.terminal import say
from setup_cli.errors import MemstoreError

app = typer.Typer(
    help="One shared memory for every coding agent on this machine. Start with: memstore setup",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def _options(version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False) -> None:
    pass


app.command()(setup.setup)
app.command()(doctor.doctor)
app.command()(memories.remember)
app.command()(memories.search)
app.command("list")(memories.list_memories)
app.command()(forget.forget)
app.command()(brief.brief)
app.command()(sessions.outcome)
app.command()(sessions.sessions)
app.add_typer(task.app, name="task")
app.add_typer(vault.app, name="vault")
app.command()(transfer.export)
transfer.import_app.command("sessions")(import_sessions.import_sessions)
transfer.import_app.command("keeper")(import_keeper.import_keeper)
transfer.import_app.command("memento")(import_memento.import_memento)
app.add_typer(transfer.import_app, name="import")
app.command()(pause.pause)
app.command()(pause.resume)
app.command()(flush.flush)
app.command()(account.join)
app.command("login", help="The same as join.")(account.join)
app.command()(account.logout)
app.command()(account.whoami)
app.add_typer(context.app, name="context")
app.add_typer(config.app, name="config")
app.add_typer(model.app, name="model")
app.add_typer(hooks.app, name="hooks")
app.add_typer(plugin.app, name="plugin")
app.command()(rollout.rollout)
app.command()(upgrade.upgrade)
app.command()(uninstall.uninstall)
app.command()(serve.serve)
app.add_typer(admin.org_app, name="org")
app.command()(admin.invite)
app.add_typer(admin.requests_app, name="requests")
app.add_typer(admin.keys_app, name="keys")
app.command()(reset_link.reset_link)


# `setup_cli.main` runs these two without coming here; they are declared for the help.
@app.command()
def hook(harness: Annotated[str, typer.Option(help="The agent that runs it.")]) -> None:
    """Run by an agent: answer one hook event from stdin."""


@app.command()
def mcp() -> None:
    """Run by an agent: serve the memory tools over stdio."""


def main() -> None:
    try:
        app(prog_name="memstore")
    except MemstoreError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _fail(
            f"{error.filename or 'The system reported'}: {error.strerror or error}. Put that right, then try again.", 1
        )
    except Exception as error:
        if os.environ.get("MEMSTORE_DEBUG"):
            raise
        log.write(paths.locate(), "cli", log.describe(error))
        _fail(f"This is a bug in memstore: {log.describe(error)}. MEMSTORE_DEBUG=1 shows the details.", 1)


def _fail(message: str, exit_code: int) -> None:
    say(("Error: ", "bold red"), message)
    sys.exit(exit_code)
