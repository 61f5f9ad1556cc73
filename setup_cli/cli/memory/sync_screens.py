"""What `memstore sync` shows: the projects that will go, and the status."""

from collections import Counter

from setup_cli.addons.sync import membership, preview, status, syncing
from setup_cli.addons.sync.ledger import Ledger
from setup_cli.addons.sync.membership import Membership
from setup_cli.addons.sync.project_names import ProjectNames
from setup_cli.base import clock
from setup_cli.base.paths import Folders
from setup_cli.base.text import counted
from setup_cli.cli.terminal import say, say_wrapped, short_path, show, show_json, warn
from setup_cli.memory import stores
from setup_cli.memory.model import GENERAL


def show_what_goes(folders: Folders, joined: Membership) -> bool:
    """Returns whether anything does."""
    names = ProjectNames(folders, {}, joined.kept_out)
    with stores.local(folders, create=False) as local:
        counts = preview.memories_by_project(local, names)
    going = Counter({name: count for name, count in counts.items() if name not in names.withheld})
    if going:
        say((f"These go to {_place(joined)}, encrypted, with their sessions:", "bold"))
    for name, count in going.most_common():
        say(f"  {counted(count, 'memory', 'memories'):>16}  ", "General" if name == GENERAL else short_path(name))
    if staying := sorted(names.withheld & {*counts, *joined.kept_out}):
        say(("These stay here:", "bold"))
    for name in staying:
        say(f"  {short_path(name)}", ("  with its team's server" if name in names.of_teams else "", "dim"))
    say(f"{'So does' if going and not staying else 'Sync sends'} each new project, unless it uses a team.")
    say_wrapped("To keep one out, add --exclude PROJECT, or run `memstore sync exclude` in it later.")
    return bool(going)


def show_status(folders: Folders, *, as_json: bool) -> None:
    if not (joined := membership.load(folders)):
        if as_json:
            show_json({"on": False, "location": None, "machines": []})
        else:
            show("Sync is off. `memstore sync init LOCATION` begins it.")
        return
    found, kept_out = syncing.look(folders, joined), ProjectNames(folders, {}, joined.kept_out).shown_as_kept_out()
    with stores.local(folders, create=False) as local:
        unsent = ledger.count_unsent() if (ledger := Ledger(local.database)).exists() else 0
    if as_json:
        facts = {"synced_at": found["synced_at"], "unsent": unsent, "problem": found["problem"], "kept_out": kept_out}
        show_json({"on": True, "location": joined.shown, **facts, "machines": found["machines"]})
        return
    show(("Location   ", "bold"), _place(joined))
    show(
        ("Key        ", "bold"),
        "in the keyring" if joined.keyring_entry else f"in {short_path(folders.other_machines)}",
    )
    last = clock.age(found["synced_at"]) if found["synced_at"] else "never"
    show(("Last sync  ", "bold"), last, f"; {counted(unsent, 'change')} to send" if unsent else "")
    for number, name in enumerate(kept_out):
        show(("           " if number else "Kept out   ", "bold"), short_path(name))
    for number, machine in enumerate(found["machines"]):
        lead = ("           " if number else "Machines   ", "bold")
        show(lead, machine["name"], (f" ({machine['id']}) ", "dim"), status.standing(machine))
    warn(*filter(None, [found["problem"]]), *status.refusals(found))


def _place(joined: Membership) -> str:
    return joined.shown if joined.is_git else short_path(joined.location)
