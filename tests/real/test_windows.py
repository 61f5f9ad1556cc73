"""Windows' own Python under Wine, with install.ps1 and the hook lines in PowerShell. An install takes a minute."""

import json
import time
import uuid
from pathlib import Path

import pytest

from setup_cli.state import deadline
from tests.agent import EVENT_SAMPLES, EVENTS, context_of, sample
from tests.cli.install.machine import HOOK_FILES, NAMES, read, tree
from tests.real.newcomer import copy_the_source
from tests.rig import wine

pytestmark = pytest.mark.real

HARNESSES = [f"--harness={name}" for name in NAMES]
KEEP_A_LONG_TOKEN = """
from setup_cli.auth import keychain
for token in ("ab" * 1900, "short"):
    keychain.write("entry", token)
    assert keychain.read("entry") == token
keychain.delete("entry")
assert keychain._pieces("entry") == []
"""
WRITE_WHILE_HELD = """
import os, sys, threading
from setup_cli.base import files
path = os.path.expanduser("~/held.json")
files.write_json(path, {"n": 1})
held = open(path)
try:
    os.remove(path)
    sys.exit("Wine does not hold files as Windows does")
except PermissionError:
    threading.Timer(0.5, held.close).start()
files.write_json(path, {"n": 2})
assert files.read_json(path) == {"n": 2}
files.remove(path)
"""
WIPE_WHILE_OPEN = """
import os
from setup_cli.memory import episodes, sqlite
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Selection, Viewer
from setup_cli.memory.sqlite import erasure
erasure.MOST_BYTES_TO_VACUUM = 0
path = os.path.expanduser("~/wiped/memory.db")
database, other = sqlite.open_for_writing(path), sqlite.open_for_writing(path)
engine = Engine(database, Viewer())
with engine.transaction():
    for key in ("kept", "gone"):
        engine.write(episodes.new(key, f"The {key}qx is an okapi", "note", "app", at="2026-01-01T00:00:00.000Z"))
database.execute("PRAGMA secure_delete = OFF")  # So that only the wipe can blank it.
schema = other.execute("PRAGMA schema_version")
assert engine.forget(Selection(id="gone")) == 1
assert other.execute("PRAGMA schema_version") == schema, "it took a vacuum"
assert other.execute("PRAGMA integrity_check") == [("ok",)]
left = open(path, "rb").read() + open(f"{path}-wal", "rb").read()
assert b"keptqx" in left and b"goneqx" not in left
"""
READ_WHILE_LOCKED = """
from setup_cli.base import files, locks, paths
from setup_cli.state import conversation
folders = paths.locate()
held = conversation.Conversation(folders, "claude", "locked")
held.open()
held.prompts = 3
held.close()
held.open()
assert files.read_json(conversation.file_stem(folders, "claude", "locked") + conversation.SUFFIX)["prompts"] == 3
with locks.held(folders.in_data("locks", "trial"), 0):
    try:
        with locks.held(folders.in_data("locks", "trial"), 0):
            raise SystemExit("two holders")
    except locks.LockBusy:
        pass
"""


@pytest.fixture
def windows(tmp_path):
    with wine.running(tmp_path) as windows:
        windows.cwd = windows.home / "my app"
        windows.cwd.mkdir()
        yield windows


def fire(windows, host, session, event, *, hooks=None, env=None, **fields):
    """Run the stored hook for an event as its host does on Windows, and return the reply."""
    name = EVENT_SAMPLES[host][EVENTS.index(event)]
    ours = dict.fromkeys(("session_id", "sessionId", "conversation_id"), session)
    ours |= {"cwd": f"C:\\users\\{wine.USER}\\my app", "workspace_roots": [f"/c:/users/{wine.USER}/my app"]}
    ours |= dict.fromkeys(("transcript_path", "transcriptPath"), "")
    payload = {key: ours.get(key, value) for key, value in sample(host, name).items()} | fields
    [handler] = read(hooks or windows.home / HOOK_FILES[host])["hooks"][payload.get("hook_event_name", name)]
    [handler] = handler.get("hooks", [handler])
    options = {"stdin": json.dumps(payload, ensure_ascii=False), "env": env}
    if "args" in handler:
        return json.loads(windows.exe(windows.on_linux(handler["command"]), *handler["args"], **options).stdout)
    line = handler.get("commandWindows") or handler.get("powershell") or handler["command"]
    return json.loads(windows.powershell(line, **options).stdout)


def begin(windows, host, prompt, **options):
    """Return a new session and the reply to its first prompt.

    It gets three tries: under Wine on a busy machine, a hook can reach its deadline and rightly say nothing.
    """
    more = {"transformedPrompt": prompt} if host == "copilot" else {}
    for _ in range(3):
        session, started = str(uuid.uuid4()), time.monotonic()
        reply = fire(windows, host, session, "prompt", prompt=prompt, **more, **options)
        if reply or time.monotonic() - started < deadline.SECONDS:
            break
    return session, reply


def told(windows, host, prompt, **options):
    _, reply = begin(windows, host, prompt, **options)
    return context_of(reply)


def say(windows, host, wait_until, prompt, answer, **options):
    session = str(uuid.uuid4())
    fire(windows, host, session, "prompt", prompt=prompt, **options)
    fire(windows, host, session, "stop", last_assistant_message=answer, **options)
    wait_until(lambda: answer in windows.memstore("export").stdout)


def sync_with_linux(windows, user, place):
    key = windows.memstore("sync", "init", place).stdout
    user.run("remember", "--general", "The wiki is called Zürich")
    user.run("sync", "join", place, "--key-stdin", stdin=key)
    assert "zq61873, in 東京" in user.run("export").stdout
    windows.memstore("sync")
    assert "Zürich" in windows.memstore("search", "wiki").stdout
    windows.memstore("sync", "off")
    user.run("sync")
    assert len(user.json("sync", "status")["machines"]) == 1


def test_from_a_checkout_to_the_main_job_an_upgrade_and_out_again(windows, wait_until, tmp_path, user):
    checkout = tmp_path / "check out"
    copy_the_source(checkout)
    (windows.home / ".claude").mkdir()
    (windows.home / ".claude/settings.json").write_bytes(b'{\r\n  "model": "opus"\r\n}\r\n')
    untouched = tree(windows.home / ".claude")

    screen = windows.powershell_file(checkout / "install.ps1", "--yes", *HARNESSES).stderr

    assert "✓ Claude Code  Ready" in screen
    assert "~\\.claude\\skills\\memstore\\ " in screen
    assert "SetEnvironmentVariable('Path'" in screen
    checks = json.loads(windows.memstore("doctor", "--json").stdout)["checks"]
    proven = {(check["id"], check["harness"]) for check in checks if check["status"] == "ok"}
    assert proven >= {(check, name) for check in ("loop", "mcp") for name in NAMES}

    say(windows, "codex", wait_until, "Which cluster does the ledger deploy through?", "It is zq61873, in 東京.")
    for host in NAMES:
        assert "zq61873, in 東京" in told(windows, host, "What cluster does the ledger deploy through?"), host
    assert "東京" in windows.memstore("search", "ledger", "cluster").stdout
    (windows.cwd / "json.py").write_text("raise SystemExit('a project shadowed the standard library')")
    windows.memstore("list", env={"PYTHONPATH": "."})
    for code in (KEEP_A_LONG_TOKEN, WRITE_WHILE_HELD, READ_WHILE_LOCKED, WIPE_WHILE_OPEN):
        windows.python(code)
    sync_with_linux(windows, user, tmp_path / "shared folder")

    hook_files = {name: (windows.home / name).read_bytes() for name in HOOK_FILES.values()}
    (checkout / "setup_cli/__init__.py").write_text('__version__ = "99.0"\n')
    with windows.started("mcp") as bridge:  # An open agent keeps memstore.exe running.
        assert "installed by install.ps1" in windows.memstore("upgrade").stderr
        call = {"name": "search_memory", "arguments": {"query": "ledger cluster"}}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        assert b"zq61873" in bridge.communicate(json.dumps(request).encode())[0]
    assert "99.0" in windows.memstore("--version").stdout
    assert {name: (windows.home / name).read_bytes() for name in hook_files} == hook_files

    windows.memstore("setup", "--plugin", "--yes", *HARNESSES)
    plugin = windows.home / ".claude/skills/memstore"
    assert "hooks" not in read(windows.home / ".claude/settings.json")
    assert "zq61873" in told(windows, "claude", "Which ledger cluster?", hooks=plugin / "hooks/hooks.json")

    windows.memstore("uninstall", "--purge", "--yes")
    assert tree(windows.home / ".claude") == untouched
    assert not list(windows.home.glob("AppData/Local/memstore"))


def test_a_marketplace_s_plugin_installs_from_a_team_s_server(windows, wait_until, live_server, user, tmp_path):
    user.run("plugin", "build", tmp_path / "market", "--server", live_server.url)
    plugin = tmp_path / "market/plugins/codex"
    through_plugin = {"hooks": plugin / "hooks/hooks.json", "env": {"PLUGIN_ROOT": str(plugin)}}

    assert "being installed" in context_of(fire(windows, "codex", "first", "start", **through_plugin))

    state = windows.home / ".cache/memstore-plugin"
    wait_until(lambda: not (state / "lock").exists())
    assert windows.program.exists(), (state / "install.log").read_text()
    say(windows, "codex", wait_until, "Which queue is drained nightly?", "The ibis queue.", **through_plugin)
    assert "ibis" in told(windows, "codex", "Which queue is drained nightly?", **through_plugin)
    assert f"the one that {live_server.url} runs" in windows.memstore("upgrade").stderr


@pytest.mark.parametrize(
    ("env", "advice"),
    [
        ({}, "nothing to install from"),
        ({"MEMSTORE_SOURCE": "memstore-cli==1.0"}, "no checkout or wheel"),
        ({"MEMSTORE_SOURCE": "https://memstore.test/m.whl#sha256=abc"}, "needs its SHA-256"),
        ({"MEMSTORE_SOURCE": f"http://localhost:1@memstore.test/m.whl#sha256={'0' * 64}"}, "https://"),
        ({"MEMSTORE_SOURCE": "git://memstore.test/m.git"}, "https://"),
        ({"MEMSTORE_SOURCE": "https://memstore.test/m.git@main", "MEMSTORE_VERSION": "1"}, "Leave one"),
        ({"MEMSTORE_SOURCE": "https://memstore.test/m.git", "MEMSTORE_EXTRAS": "server] @ x"}, "takes names"),
    ],
)
def test_a_refusal_writes_nothing_and_leaves_the_user_s_session_open(tmp_path, env, advice):
    windows = wine.Windows(tmp_path)
    windows.lay_out()
    windows.home.mkdir(parents=True)
    script = Path(__file__).parents[2] / "install.ps1"
    line = f"try {{ Get-Content -Raw '{script}' | iex }} catch {{ Write-Output $_.Exception.Message }}; 'still here'"

    said = windows.powershell(line, env=env).stdout

    assert advice in said
    assert said.endswith("still here\n")
    assert not any(windows.home.iterdir())
    assert script.read_bytes().isascii()
