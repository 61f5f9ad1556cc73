"""`memstore join`, `logout` and `whoami`."""

from typing import Annotated

import typer

from setup_cli.base import contexts, paths, projects
from setup_cli.base.errors import MemstoreError
from setup_cli.cli import terminal
from setup_cli.cli.options import AsJson
from setup_cli.cli.terminal import say, show, show_json
from setup_cli.net import addresses

Server = Annotated[
    str | None,
    typer.Argument(metavar="[SERVER]", help="Your team's server, such as memstore.example.com, or ReMe's."),
]
Org = Annotated[str | None, typer.Option("--org", metavar="ORG", help="The org to use, or to ask to join.")]
Device = Annotated[bool, typer.Option("--device", help="Sign in with a code, in a browser on any device.")]
Projects = Annotated[
    list[str] | None,
    typer.Option(
        "--projects",
        metavar="PATTERN",
        help="The projects that use the server: a folder, a remote's prefix such as github.com/acme, all or none. "
        "May be repeated.",
    ),
]
_REMOVED = "no longer a member; `memstore export` still gives you your own notes"


def join(
    server: Server = None,
    org: Org = None,
    device: Device = False,
    projects: Projects = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing: only this repository uses the team.")] = False,
) -> None:
    """Sign in to your team's server."""
    from setup_cli.cli.team.joining import Joining

    outcome = Joining(paths.locate(), server, org, projects, device=device, yes=yes).run()
    outcome.print()
    if outcome.is_pending:
        raise typer.Exit(1)


def logout(server: Server = None) -> None:
    """Sign out, and remove this machine's copy of the team's memory."""
    from setup_cli.auth import sign_ins
    from setup_cli.service import leave

    folders = paths.locate()
    signed_in = [sign_in.server for sign_in in sign_ins.everywhere(folders)]
    known = list(dict.fromkeys(signed_in or [team.server for team in contexts.Contexts(folders).teams]))
    if server:
        known = [addresses.of_server(server)]
    elif len(signed_in) > 1:
        raise MemstoreError(f"You are signed in to {' and '.join(signed_in)}. Name one: `memstore logout SERVER`.")
    joined_reme = contexts.Contexts(folders).reme
    if joined_reme and known in ([], [joined_reme.server]):  # It has no sign-in to end, so this stops using it.
        leave.leave(folders, joined_reme, terminal, keep_unsent=True)
        return
    if not known:
        say("You are not signed in to any server.")
    for address in known:
        leave.sign_out(folders, address, terminal)


def whoami(as_json: AsJson = False) -> None:
    """Show who you are on each server, and this project's context."""
    from setup_cli.auth import status

    folders = paths.locate()
    joined = contexts.Contexts(folders)
    context = joined.name_of(projects.here(folders))
    found = [status.of(folders, server) for server in status.known_servers(folders)]
    if as_json:
        reme = {"reme": joined.reme.server} if joined.reme else {}
        show_json({"context": context, "servers": [each.as_json() for each in found], **reme})
    else:
        for each in found:
            show((each.email or "Nobody", "bold"), f" on {addresses.shown(each.server)}")
            rows = [("Org", f"{org} ({role})") for org, role in each.roles.items()]
            rows += [("Org", f"{org} (waiting for an admin)") for org in each.pending]
            rows += [("Org", f"{org} ({_REMOVED})") for org in each.removed_from]
            rows += [] if rows or each.problem else [("Org", "none yet. `memstore join --org ORG` asks to join one.")]
            rows += [("Token", status.PLACES[each.kept_in])] if each.kept_in else []
            rows += [("Problem", str(each.problem))] if each.problem else []
            for label, value in rows:
                show((f"  {label:<9}", "dim"), value)
        if joined.reme:
            show(("ReMe", "bold"), f" on {addresses.shown(joined.reme.server)} needs no sign-in.")
        elif not found:
            say("You are not signed in. `memstore join SERVER` joins a team.")
        show(f"This project's context is {context}.")
    if not (any(each.kept_in for each in found) or (joined.reme and not found)):
        raise typer.Exit(1)
