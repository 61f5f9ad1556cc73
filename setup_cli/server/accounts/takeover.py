"""Whoever proves an address gets its account. A stranger may have held that account so far, and keeps nothing."""

from dataclasses import dataclass

from setup_cli.memory.database import Database
from setup_cli.server.accounts import merging
from setup_cli.server.identity import people
from setup_cli.server.orgs import keys, members


@dataclass(frozen=True)
class Inheritance:
    """What an address's unverified accounts bring with them."""

    orgs: list[str]
    ended_keys: list[str]


def preview(db: Database, email: str) -> Inheritance | None:
    unverified = [account for account in people.with_address(db, email) if not account.verified]
    if not unverified:
        return None
    return Inheritance(
        sorted({org for account in unverified for org in members.roles_of(db, account.id)}),
        sorted(key.name for account in unverified for key in keys.made_by(db, account.id)),
    )


def claim_address(db: Database, email: str) -> tuple[people.Person, Inheritance | None]:
    """Verify a just-proved address, and merge its accounts into one. Call it in a transaction."""
    people.lock_address(db, email)
    accounts = people.with_address(db, email)
    merging.lock_orgs(db, accounts)
    inheritance = preview(db, email)
    owner = people.owner_of(db, email)
    if owner is None and accounts:
        # It keeps its id, so nothing has to move, here or on its owner's machines.
        merging.end_sign_ins(db, accounts[0])
        merging.end_keys_and_invitations(db, accounts[0])
        owner = people.mark_verified(db, accounts[0])
    owner = owner or people.create_verified(db, email)
    for account in accounts:
        if account.id != owner.id:
            merging.merge(db, account, owner)
    return owner, inheritance
