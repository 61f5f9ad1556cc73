import json

from setup_cli.backends.writers import Writers
from setup_cli.base import clock, paths
from setup_cli.base.contexts import Contexts
from setup_cli.memory.episodes import stable_id


def checks(run):
    """By id. With no agent set up, doctor always fails."""
    return {check["id"]: check for check in json.loads(run("doctor", "--json", expect=1))["checks"]}


def complete_turn(asked, answer="Done.", *, session="one", at=None, project="github.com/acme/web"):
    """As the worker stores one, without the cost of its hooks. Returns its id."""
    note = {
        "id": stable_id(session, asked),
        "text": f"Asked: {asked}\nAnswered: {answer}",
        "kind": "conversation",
        "source": "claude",
        "session": session,
        "author": "",
        "audience": "me",
        "project": project,
        "created_at": at or clock.now(),
    }
    folders = paths.locate()
    with Writers(folders) as writers:
        writer = writers.of(Contexts(folders).reme.context)
        writer.capture([note])
        writer.add_turn(note, note["id"], asked, answer)
    return note["id"]
