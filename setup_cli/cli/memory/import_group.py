"""The sources of `memstore import`."""

import typer

from setup_cli.cli.memory import export_import, import_keeper, import_memento, import_sessions

app = typer.Typer(help="Bring memories in from a file, another tool, or the agents' past conversations.")
app.command("jsonl")(export_import.import_jsonl)
app.command("sessions")(import_sessions.import_sessions)
app.command("keeper")(import_keeper.import_keeper)
app.command("memento")(import_memento.import_memento)
