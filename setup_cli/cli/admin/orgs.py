"""`memstore org`, `invite`, `requests` and `keys`."""

from collections.abc import Sequence
from typing import Annotated, Literal

import typer

from setup_cli.base.errors import UsageError
from setup_cli.cli.admin import accounts
from setup_cli.cli.admin.connection import Json, on_database, reach
from setup_cli.cli.options import AsJson, PublicUrl, ServersDatabase
from setup_cli.cli.terminal import say, show, show_json, warn
from setup_cli.memory.learning import schema
from setup_cli.server import config

org_app = typer.Typer()
requests_app = typer.Typer()
keys_app = typer.Typer()

Org = Annotated[str | None, typer.Option("--org", metavar="ORG", help="Needed if there are several.")]
Server = Annotated[str | None, typer.Option("--server", metavar="URL", help="Needed if you are signed in to several.")]
Database = Annotated[
    str | None,
    typer.Option("--database", metavar="URL", help="Work on the server's database, not through your sign-in."),
]
Who = Annotated[str, typer.Argument(metavar="EMAIL", help="An address, or an id from --json.")]
KeyName = Annotated[str, typer.Argument(metavar="NAME")]


@org_app.command("create")
def create_org(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    admin: Annotated[str, typer.Option(metavar="EMAIL", help="The first admin.")],
    database: ServersDatabase = None,
    public_url: PublicUrl = None,
    as_json: AsJson = False,
) -> None:
    """Create an org, on the server's machine. It prints the first admin's link."""
    with on_database(config.database_location(database), public_url) as state:
        from setup_cli.server.orgs.admin import OPERATOR, OrgAdmin

        _show_invitation(OrgAdmin(state, name.strip().lower(), OPERATOR).create_org(admin), as_json)


@org_app.command("members")
def list_members(org: Org = None, server: Server = None, database: Database = None, as_json: AsJson = False) -> None:
    """List the members, and who is invited."""
    with reach(org, server, database) as (org, ask):
        listed = ask("list_members")
    rows = [
        (one["email"], one["role"], f"since {one['joined_at'][:10]}{'' if one['verified'] else ', not verified'}")
        for one in listed["members"]
    ]
    rows += [(one["email"], one["role"], f"invited until {one['expires_at'][:10]}") for one in listed["invited"]]
    _show_list(listed, rows, f"{org} has no members.", as_json)


@org_app.command("remove")
def remove_member(who: Who, org: Org = None, server: Server = None, database: Database = None) -> None:
    """Remove a member at once, or withdraw an invitation."""
    with reach(org, server, database) as (org, ask):
        done = ask("remove_member", who=who)
    say(f"Removed {who} from {org}." if done["removed"] else f"Withdrew the invitation of {who} to {org}.")
    if done["their_keys"]:
        names = ", ".join(done["their_keys"])
        warn(f"The keys that they made have ended too: {names}. `memstore keys create` makes new ones.")


org_app.command("merge")(accounts.merge)


@org_app.command("set")
def set_policy(
    name: Annotated[Literal["learning", "review", "schema"], typer.Argument(metavar="learning|review|schema")],
    value: Annotated[str, typer.Argument(metavar="on|own|off|FILE")],
    org: Org = None,
    server: Server = None,
    database: Database = None,
) -> None:
    """Set the org's learning, review of rules, or schema.

    `learning on` shares learned advice, `own` keeps it to each person, and `off` learns none. With `review on`,
    a member's rule waits for an admin on the server's Team page. `schema FILE` names the subjects of briefs, and
    what a model extracts.
    """
    with reach(org, server, database) as (org, ask):
        ask("set_policy", name=name, value=schema.read(value) if name == "schema" else value.lower())
    say(f"Set {name} for {org} to {value}.")


def invite(
    email: Annotated[str, typer.Option("--email", metavar="EMAIL", help="Who to invite.")],
    admin: Annotated[bool, typer.Option("--admin", help="As an admin. It also promotes a member.")] = False,
    org: Org = None,
    server: Server = None,
    database: Database = None,
    as_json: AsJson = False,
) -> None:
    """Invite someone to an org, by mail or with a printed link."""
    with reach(org, server, database) as (_, ask):
        _show_invitation(ask("invite", email=email, role="admin" if admin else "member"), as_json)


@requests_app.callback(invoke_without_command=True)
def _list_by_default(
    context: typer.Context, org: Org = None, server: Server = None, database: Database = None, as_json: AsJson = False
) -> None:
    if not context.invoked_subcommand:
        list_requests(org, server, database, as_json)
    elif org or server or database or as_json:
        raise UsageError(f"Put the options after `{context.invoked_subcommand}`.")


@requests_app.command("list")
def list_requests(org: Org = None, server: Server = None, database: Database = None, as_json: AsJson = False) -> None:
    """List who is waiting."""
    with reach(org, server, database) as (org, ask):
        listed = ask("list_requests")
    rows = [(request["email"], f"asked on {request['created_at'][:10]}") for request in listed["requests"]]
    _show_list(listed, rows, f"Nobody is waiting to join {org}.", as_json)


@requests_app.command()
def approve(who: Who, org: Org = None, server: Server = None, database: Database = None) -> None:
    """Let someone in."""
    with reach(org, server, database) as (org, ask):
        say(f"{ask('decide_request', who=who, approve=True)['email']} is in {org}, from their next `memstore login`.")


@requests_app.command()
def deny(who: Who, org: Org = None, server: Server = None, database: Database = None) -> None:
    """Turn someone down."""
    with reach(org, server, database) as (org, ask):
        say(f"{ask('decide_request', who=who, approve=False)['email']} stays out of {org}.")


@keys_app.command("create")
def create_key(
    name: KeyName,
    read: Annotated[bool, typer.Option("--read", help="It may read the team's memory.")] = False,
    write: Annotated[bool, typer.Option("--write", help="It may write memories.")] = False,
    org: Org = None,
    server: Server = None,
    database: Database = None,
    as_json: AsJson = False,
) -> None:
    """Create a key for a program, such as CI. It is shown once."""
    if not (read or write):
        raise UsageError("Say what the key may do: --read, --write or both.")
    with reach(org, server, database) as (org, ask):
        key = ask("create_key", name=name, access="read-write" if read and write else "read" if read else "write")
    if as_json:
        show_json(key)
    else:
        say(f"The {key['access']} key {name} of {org}, to use as MEMSTORE_TOKEN. It is not shown again:")
        show(key["secret"])


@keys_app.command("list")
def list_keys(org: Org = None, server: Server = None, database: Database = None, as_json: AsJson = False) -> None:
    """List the keys, without their secrets."""
    with reach(org, server, database) as (org, ask):
        listed = ask("list_keys")
    rows = [(key["name"], key["access"], f"since {key['created_at'][:10]}") for key in listed["keys"]]
    _show_list(listed, rows, f"{org} has no keys.", as_json)


@keys_app.command("revoke")
def revoke_key(name: KeyName, org: Org = None, server: Server = None, database: Database = None) -> None:
    """End a key at once."""
    with reach(org, server, database) as (org, ask):
        ask("revoke_key", name=name)
    say(f"Revoked the key {name} of {org}.")


def _show_invitation(invitation: Json, as_json: bool) -> None:
    who = f"{invitation['email']} to {invitation['org']}" + (" as an admin" if invitation["role"] == "admin" else "")
    if as_json:
        show_json(invitation)
    elif invitation["link"]:
        say(f"Invited {who}.")
        say(f"Give this link to them alone. It works once, within {invitation['days']} days:")
        show(invitation["link"])
    else:
        say(f"Invited {who}, by mail.")


def _show_list(listed: Json, rows: Sequence[tuple[str, ...]], if_empty: str, as_json: bool) -> None:
    if as_json:
        show_json(listed)
        return
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        show("  ".join(map(str.ljust, row, widths)).rstrip())
    if not rows:
        say(if_empty)
