"""Every command, as the help lists it. A command's module is imported only when it is run."""

from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

# Under each heading: the name, its function or Typer in this package, and its line in the help.
# That line is also the help of a command that has none of its own.
_SECTIONS = {
    "Every day": [
        ("setup", "install.setup.setup", "Give your coding agents one shared memory."),
        ("doctor", "install.doctor.doctor", "Check that memory works, and say what to fix."),
        ("ui", "memory.ui.ui", "See and correct your memory in the browser."),
        ("why", "memory.why.why", "Show what the last conversation was told, and why."),
        ("remember", "memory.memories.remember", "Keep something for every agent to recall."),
        ("search", "memory.memories.search", "Search this project's memories and the general ones."),
        ("list", "memory.memories.list_memories", "Show the newest memories."),
        ("show", "memory.show.show_memory", "Show one memory whole, with its origin and history."),
        ("edit", "memory.edit.edit", "Correct, pin or move a memory."),
        ("forget", "memory.forget.forget", "Erase memories for good."),
        ("sessions", "memory.sessions.sessions", "List this project's sessions, or show one."),
        ("pause", "memory.pause.pause", "Stop taking notes of conversations."),
        ("resume", "memory.pause.resume", "Take notes again."),
    ],
    "More about memory": [
        ("brief", "memory.brief.brief", "Say where a subject stands, with sources."),
        ("outcome", "memory.sessions.outcome", "Say how a session went, so that memory learns from it."),
        ("task", "memory.task.app", "Gather what is learned under a task."),
        ("project", "memory.project.app", "List projects, and merge or rename them."),
        ("vault", "memory.vault.app", "Keep decisions and their expiry in the project's files."),
        ("import", "memory.import_group.app", "Bring in a file, past conversations or another tool's memory."),
        ("export", "memory.export_import.export", "Write all of your memories as JSON Lines."),
        ("flush", "memory.flush.flush", "Wait until everything queued is stored."),
    ],
    "This machine": [
        ("config", "config.app", "Read and change settings."),
        ("model", "memory.model.app", "Let a language model improve the memory."),
        ("sync", "memory.sync.app", "Share this memory with your other machines, with no server."),
        ("hooks", "install.hooks.app", "Connect or disconnect one agent, without questions."),
        ("upgrade", "install.upgrade.upgrade", "Upgrade memstore from where it came."),
        ("uninstall", "install.uninstall.uninstall", "Take memstore out of every agent."),
    ],
    "Your team": [
        ("join", "team.login.join", "Sign in to your team's server."),
        ("login", "team.login.join", "The same as join."),
        ("logout", "team.login.logout", "Sign out, and remove the local copy of the team's memory."),
        ("whoami", "team.login.whoami", "Show who you are on each server."),
        ("context", "team.context.app", "See or choose where this project's memory lives."),
    ],
    "For admins": [
        ("serve", "admin.serve.serve", "Run a team's server."),
        ("org", "admin.orgs.org_app", "Create an org, and manage its members."),
        ("invite", "admin.orgs.invite", "Invite someone to an org."),
        ("requests", "admin.orgs.requests_app", "List and answer requests to join an org."),
        ("keys", "admin.orgs.keys_app", "Manage an org's service keys."),
        ("reset-link", "admin.accounts.reset_link", "Print a link that resets a password."),
        ("plugin", "admin.plugin.app", "Package memstore as a plugin for each agent."),
        ("rollout", "admin.rollout.rollout", "Print each agent's managed settings."),
    ],
    "Run by agents": [
        ("hook", "commands.hook", "Answer one hook event from stdin."),
        ("mcp", "commands.mcp", "Serve the memory tools over stdio."),
    ],
}
_SOURCES = {name: (source, summary) for rows in _SECTIONS.values() for name, source, summary in rows}


class Commands(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # Typer takes the names from these, to complete them and to suggest one for a slip.
        self.commands = {name: TyperCommand(name) for name in _SOURCES}

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _SOURCES:
            return None
        path, summary = _SOURCES[cmd_name]
        module, attribute = path.rsplit(".", 1)
        source = getattr(import_module(f"{__package__}.{module}"), attribute)
        holder = typer.Typer(rich_markup_mode=None)
        if isinstance(source, typer.Typer):
            has_default = bool(source.registered_callback)
            holder.add_typer(source, name=cmd_name, help=source.info.help or summary, no_args_is_help=not has_default)
        else:
            holder.command(cmd_name, help=None if source.__doc__ else summary)(source)
        return typer.main.get_group(holder).commands[cmd_name]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, _SOURCES))
        for heading, rows in _SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), summary) for name, _, summary in rows])


# These two only give help: `setup_cli.main` runs them without typer.
def hook(harness: Annotated[str, typer.Option(metavar="NAME", help="The agent that runs it.")]) -> None:
    """Run by an agent: answer one hook event from stdin."""


def mcp() -> None:
    """Run by an agent: serve the memory tools over stdio."""
