"""Which accounts an operator means to merge, and what that would do."""

from dataclasses import asdict, dataclass
from typing import Any

from setup_cli.base.errors import MemstoreError
from setup_cli.memory import authorship
from setup_cli.memory.database import Database
from setup_cli.server.accounts import merging
from setup_cli.server.identity import people
from setup_cli.server.identity.people import Person
from setup_cli.server.orgs import keys, members


@dataclass(frozen=True)
class Plan:
    heir: Person
    formers: list[Person]

    def described(self, db: Database) -> dict[str, Any]:
        ended = [key for former in self.formers if not former.verified for key in keys.made_by(db, former.id)]
        return {
            "keeps": described(db, self.heir),
            "merges": [described(db, former) for former in self.formers],
            "ends_keys": [{"org": key.org, "name": key.name} for key in ended],
        }

    def carry_out(self, db: Database) -> None:
        accounts = [self.heir, *self.formers]
        with db.transaction():
            for email in sorted({account.email for account in accounts}):
                people.lock_address(db, email)
            if any(people.by_id(db, account.id) != account for account in accounts):
                raise MemstoreError("One of these accounts has just changed, so nothing was merged. Run it again.")
            for former in self.formers:
                merging.merge(db, former, self.heir)


def plan(db: Database, who: str, into: str | None) -> Plan:
    named = people.by_id_or_email(db, who)
    # By default, merge into the account of the same address.
    choices = people.by_id_or_email(db, into or named[0].email)
    heirs = choices if len(choices) == 1 else [account for account in choices if account.verified]
    if not heirs:
        # Its password will open all of them, and one may be a stranger's.
        ids = " or ".join(f"{one.id} (in {', '.join(members.roles_of(db, one.id)) or 'no org'})" for one in choices)
        raise MemstoreError(f"No account of {choices[0].email} is verified. Say which to keep with --into: {ids}.")
    formers = [account for account in named if account != heirs[0]]
    if not formers:
        raise MemstoreError(f"There is nothing to merge: {who} names only the account that would stay.")
    if not heirs[0].verified and any(former.verified for former in formers):
        raise MemstoreError("A verified account cannot go into one that is not. Merge them the other way round.")
    return Plan(heirs[0], formers)


def split_accounts(db: Database) -> list[dict[str, Any]]:
    rows = db.execute("SELECT email FROM people GROUP BY email HAVING count(*) > 1 ORDER BY email")
    return [described(db, account) for (email,) in rows for account in people.with_address(db, email)]


def described(db: Database, account: Person) -> dict[str, Any]:
    return {
        **asdict(account),
        "orgs": [{"name": org, "role": role} for org, role in members.roles_of(db, account.id).items()],
        "memories": authorship.count_episodes(db, account.id),
    }
