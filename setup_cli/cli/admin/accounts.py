"""`memstore org merge` and `reset-link`, which change accounts in the server's database."""

from typing import Annotated

import typer

from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.base.text import counted
from setup_cli.cli.admin.connection import Json, existing_database, on_database
from setup_cli.cli.options import AsJson, PublicUrl, ServersDatabase, Yes
from setup_cli.cli.terminal import confirm_or_exit, say, show, show_json, succeed, warn


def merge(
    who: Annotated[
        str | None,
        typer.Argument(metavar="[EMAIL]", help="An address or an account's id. Leave it out to list split accounts."),
    ] = None,
    into: Annotated[
        str | None, typer.Option(metavar="EMAIL", help="The address or id to keep, if not the verified account.")
    ] = None,
    database: ServersDatabase = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the preview and merge nothing.")] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Make one person's accounts one, on the server's machine."""
    if into and not who:
        raise UsageError("Name the account to merge as well: `memstore org merge EMAIL --into EMAIL`.")
    with on_database(existing_database(database)) as state:
        from setup_cli.server.accounts import plans

        db = state.storage.database()
        if not who:
            _show_split(plans.split_accounts(db), as_json)
            return
        plan = plans.plan(db, who, into)
        preview = plan.described(db)
        _preview(preview)
        if not (dry_run or yes):
            confirm_or_exit("Merge them? It cannot be undone.", default=False)
        if not dry_run:
            plan.carry_out(db)
    if as_json:
        show_json({**preview, "merged": not dry_run})
    if dry_run:
        say("This was a dry run: nothing was merged.")
    else:
        succeed(f"Merged. {plan.heir.email} now runs `memstore login` on each machine, which sends what is waiting.")


def reset_link(
    who: Annotated[str, typer.Argument(metavar="EMAIL", help="An address, or an account's id.")],
    database: ServersDatabase = None,
    public_url: PublicUrl = None,
) -> None:
    """On the server's machine: print a link that resets a password."""
    with on_database(existing_database(database), public_url) as state:
        from setup_cli.server.identity import links, people
        from setup_cli.server.orgs import members

        db = state.storage.database()
        found = people.by_id_or_email(db, who)
        if len(found) > 1:
            choices = "".join(
                f"\n  {one.id}  {'verified' if one.verified else 'not verified'}, "
                f"in {', '.join(members.roles_of(db, one.id)) or 'no org'}"
                for one in found
            )
            raise MemstoreError(f"Several accounts have that address. Run it again with one of these ids:{choices}")
        url = links.create(db, state.config.public_url, links.Link(found[0].email, found[0].id, "/"))
    say(f"Give this link to {found[0].email} alone. It works once, within a day:")
    show(url)


def _preview(preview: Json) -> None:
    say(f"Keep   {_line(preview['keeps'])}")
    for account in preview["merges"]:
        say(f"Merge  {_line(account)}")
    say("The kept account gets every org, role and memory. The others' passwords and sign-ins end.")
    if names := ", ".join(f"{key['name']} ({key['org']})" for key in preview["ends_keys"]):
        warn(f"So do the keys that an unverified account made: {names}.")


def _show_split(accounts: list[Json], as_json: bool) -> None:
    if as_json:
        show_json({"accounts": accounts})
        return
    for account in accounts:
        show(_line(account))
    say("`memstore org merge EMAIL` merges an address's accounts." if accounts else "No address has several accounts.")


def _line(account: Json) -> str:
    orgs = ", ".join(f"{org['name']} ({org['role']})" for org in account["orgs"]) or "no org"
    verified = "verified" if account["verified"] else "not verified"
    memories = counted(account["memories"], "memory", "memories")
    return f"{account['email']}  {account['id']}  {verified}, in {orgs}, {memories}"
