"""A home on a disk that is read-only, full or shared. They need mounts of their own."""

import json
import shlex
import sqlite3
import subprocess
from contextlib import closing

import pytest

from setup_cli.memory import sqlite
from setup_cli.memory.sqlite import UnlockedDatabase, disks
from tests.agent import Agent, context_of

FACT = "The ibis queue is drained nightly"
# Each leaves no folder to write in, not even for temporary files.
DISKS = {
    "read-only": 'mount --bind "$HOME" "$HOME" && mount -o remount,ro,bind "$HOME"',
    "full": 'cp -a "$HOME" "$HOME.kept" && mount -t tmpfs -o size=4m none "$HOME" && cp -a "$HOME.kept/." "$HOME" '
    '&& rm -r "$HOME.kept" && { cat /dev/zero >"$HOME/filler" 2>/dev/null; true; }',
}


def run_after(mounting, user, *commands, stdin=""):
    script = " && ".join([mounting, *(shlex.join([str(user.program), *command]) for command in commands)])
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    done = subprocess.run(command, input=stdin, env=user.env, cwd=user.repo, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def journal_mode(path):
    with closing(sqlite3.connect(path)) as store:
        return store.execute("PRAGMA journal_mode").fetchone()[0]


@pytest.mark.real
@pytest.mark.parametrize("disk", DISKS)
def test_reading_needs_no_write_access(user, disk):
    user.run("remember", FACT)
    user.run("remember", "Always sign release tags")
    user.run("task", "add", "Rewrite the importer")
    Agent(user, "claude").ask("A prompt that stays in the queue")

    for command in (["search", "ibis"], ["list"], ["export"], ["brief", "."]):
        assert FACT in run_after(DISKS[disk], user, command), command
    assert "Rewrite" in run_after(DISKS[disk], user, ["sessions"], ["task", "show", "importer"])

    def told(name, **fields):
        payload = json.dumps(Agent(user, "claude").payload(name, **fields))
        return context_of(json.loads(run_after(DISKS[disk], user, ["hook", "--harness", "claude"], stdin=payload)))

    assert FACT in told("UserPromptSubmit", prompt="When is the ibis queue drained?")
    assert "release tags" in told("SessionStart-startup")
    assert told("PostToolUse") == ""


@pytest.mark.real
@pytest.mark.parametrize("disk", DISKS)
@pytest.mark.parametrize("server", ["up", "down"])
def test_so_does_reading_a_team_s_memory(member, gateway, disk, server):
    member.run("remember", FACT, "--for", "team")
    member.run("flush")
    if server == "down":
        gateway.stop()
        member.run("remember", "A write that waits")
    assert FACT in run_after(DISKS[disk], member, ["search", "ibis"])


@pytest.mark.real
@pytest.mark.parametrize("disk", DISKS)
def test_what_is_only_in_the_log_is_read_too(user, disk):
    """As in a backup that was taken while a program had the store open."""
    user.run("remember", "Deploys go through staging")
    database = user.data / "memory.db"
    with closing(sqlite3.connect(database)) as store:
        store.execute("SELECT count(*) FROM episodes")
        user.run("remember", FACT)
        taken = {path: path.read_bytes() for path in (database, database.with_name("memory.db-wal"))}
    for path, content in taken.items():
        path.write_bytes(content)
    assert FACT.encode() not in database.read_bytes()

    assert FACT in run_after(DISKS[disk], user, ["search", "ibis"])


def test_a_reader_without_locks_follows_a_writer(user):
    user.run("remember", "Deploys go through staging")
    with closing(UnlockedDatabase(str(user.data / "memory.db"), 0)) as reader:
        assert reader.execute("SELECT count(*) FROM episodes") == [(1,)]
        user.run("remember", FACT)
        assert reader.execute("SELECT count(*) FROM episodes") == [(2,)]


@pytest.mark.real
@pytest.mark.parametrize("is_new", [True, False])
def test_a_store_on_a_shared_disk_has_no_write_ahead_log(user, is_new):
    """A real file system in user space, as sshfs is."""
    if not is_new:
        user.run("remember", "Deploys go through staging")
        assert journal_mode(user.data / "memory.db") == "wal"

    shared = 'bindfs --no-allow-other "$HOME" "$HOME" && trap \'umount --lazy "$HOME"\' EXIT'
    assert FACT in run_after(shared, user, ["remember", FACT], ["search", "ibis"])

    assert journal_mode(user.data / "memory.db") == "delete"
    user.run("forget", user.json("search", "ibis")["results"][0]["id"], "--yes")  # On the machine that serves it.
    assert journal_mode(user.data / "memory.db") == "delete"
    assert FACT.encode() not in (user.data / "memory.db").read_bytes()


@pytest.mark.parametrize(("kind", "mode"), [("nfs4", "delete"), ("cifs", "delete"), ("smb3", "delete"), ("xfs", "wal")])
def test_the_nearest_mount_decides(tmp_path, monkeypatch, kind, mode):
    (tmp_path / "mounts").write_text(
        "20 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
        f"30 20 0:50 / {tmp_path}/Jo\\040Doe rw,relatime - autofs systemd-1 rw\n"
        f"31 30 0:51 / {tmp_path}/Jo\\040Doe rw,relatime shared:9 - {kind} files:/homes rw\n"
        f"32 20 0:52 / {tmp_path}/Jo rw - nfs files:/other rw\n"
    )
    monkeypatch.setattr(disks, "_MOUNTS", str(tmp_path / "mounts"))
    sqlite.open_for_writing(str(tmp_path / "Jo Doe/memory.db")).close()
    assert journal_mode(tmp_path / "Jo Doe/memory.db") == mode


@pytest.mark.real
def test_what_a_full_disk_kept_a_forget_from_wiping_goes_once_there_is_room(user, tmp_path):
    user.run("remember", "The vault is called zzqxkestrel")
    [memory] = user.json("list")["results"]
    with closing(sqlite3.connect(user.data / "memory.db")) as store:  # Only a wipe reaches this copy, and needs room.
        store.executescript(
            "PRAGMA secure_delete = OFF; CREATE TABLE ballast AS SELECT zeroblob(1500000);"
            "CREATE TABLE copy AS SELECT text FROM episodes; DELETE FROM copy"
        )
    script = """
        cp -a "$1/." "$2" && mount -t tmpfs -o size=3m none "$1" && cp -a "$2/." "$1" || exit 9
        "$0" forget --yes "$3" && exit 8
        "$0" list >/dev/null && grep -rq qxkestrel "$1" || exit 7
        mount -t tmpfs -o remount,size=20m none "$1" && "$0" list >/dev/null || exit 6
        ! grep -r qxkestrel "$1" && [ ! -e "$1/forgetting.json" ]
    """
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    arguments = [user.program, user.data, tmp_path / "copy", memory["id"]]
    done = subprocess.run([*command, *arguments], env=user.env, cwd=user.repo, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "It is forgotten, but" in done.stderr
