"""reset-link."""

from typing import Annotated

import typer

from setup_cli.base.errors import MemstoreError
from setup_cli.cli.admin.connection import existing_database, on_database
from setup_cli.cli.options import PublicUrl, ServersDatabase
from setup_cli.cli.terminal import say, show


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
