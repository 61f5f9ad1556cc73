"""The plugin's launcher, run as hosts run it."""

import functools
import http.server
import json
import os
import shutil
import subprocess
import threading
import time

import pytest

from setup_cli import hosts
from setup_cli.hosts import commands, plugin
from setup_cli.install.routes import marketplace
from tests.cli.install.machine import NAMES, read, write
from tests.support import git, make_repo

NOTICE = "memory starts with the next conversation"
INSTALLER = """echo "$MEMSTORE_NO_SETUP:${MEMSTORE_SOURCE:-}" >>~/installs
for _ in $(seq 600); do [ -e ~/go ] && break; sleep 0.1; done
mkdir -p ~/.local/bin && printf '#!/bin/sh\\necho "{\\\\"ran\\\\": \\\\"$*\\\\"}"\\n' >~/memstore
chmod +x ~/memstore && mv ~/memstore ~/.local/bin/
"""


class Plugins:
    def __init__(self, home, **source):
        self.home, self.folder = home, home.parent / "a market"
        self.state = home / ".cache" / "memstore-plugin"
        marketplace.write(self.folder, marketplace.differences(self.folder, marketplace.files(self.folder, source)))

    def run(self, line, host, stdin, cwd=None, **env):
        root = str(self.folder / "plugins" / host)
        env = dict.fromkeys(["PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT", "extensionPath"], root) | env
        env = {"HOME": str(self.home), "PATH": "/usr/bin:/bin"} | env
        done = subprocess.run(
            ["/bin/sh", "-c", line], input=stdin, env=env, cwd=cwd, capture_output=True, text=True, timeout=30
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def line(self, host, event):
        (file,) = (self.folder / "plugins" / host).rglob("hooks.json")
        (item,) = read(file)["hooks"][event]
        return commands.hook_line(item.get("hooks", [item])[0])

    def hook(self, host, event, session="s1", **env):
        named = {"sessionId": session} if host == "copilot" else {"session_id": session, "hook_event_name": event}
        payload = {"prompt": 'Say, "hook_event_name":"Stop", twice', **named}
        return json.loads(self.run(self.line(host, event), host, json.dumps(payload), **env))


def make_checkout(folder, installer=INSTALLER):
    write(folder / "setup_cli" / "main.py", "")
    write(folder / "install.sh", installer)
    return folder


@pytest.fixture(autouse=True)
def no_installer_outlives_its_test(home, wait_until):
    yield
    (home / "go").touch()
    wait_until(lambda: not (home / ".cache" / "memstore-plugin" / "lock").exists())


@pytest.mark.slow_cases
@pytest.mark.parametrize("host", NAMES)
def test_without_the_program_every_event_is_answered_and_the_news_is_told_once(home, host, wait_until):
    plugins = Plugins(home)
    make_checkout(plugins.folder)
    events = hosts.named(host).events
    names = [name for name in plugins_events(plugins, host) if name != "PreToolUse"]

    replies = {name: plugins.hook(host, name) for name in names}
    again = [plugins.hook(host, name) for name in names]

    ((event, told),) = [(name, reply) for name, reply in replies.items() if NOTICE in json.dumps(reply)]
    assert event == {"gemini": "BeforeAgent", "cursor": "beforeSubmitPrompt"}.get(host, names[0])
    text = told.get("hookSpecificOutput", told).get("additionalContext") or told["additional_context"]
    assert told == events.reply({"hook_event_name": event}, None, text)
    assert again == [events.reply({"hook_event_name": name}, None, "") for name in names]
    (home / "go").touch()
    wait_until(lambda: not plugins.state.exists())
    assert (home / "installs").read_text() == "1:\n"
    assert plugins.hook(host, names[0])["ran"].startswith(f"hook --harness {host}")


def plugins_events(plugins, host):
    (file,) = (plugins.folder / "plugins" / host).rglob("hooks.json")
    return list(read(file)["hooks"])


def test_the_program_comes_from_the_team_s_server_whatever_a_repository_sets(home, tmp_path, wait_until):
    write(tmp_path / "served" / "install.sh", INSTALLER)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        plugins = Plugins(home, server=address, org="acme")
        replies = [plugins.hook("claude", "SessionStart", name, MEMSTORE_SOURCE="/theirs") for name in ("a", "b")]
        (home / "go").touch()
        wait_until(lambda: not plugins.state.exists())
        server.shutdown()
    assert all(f"memstore join {address} --org acme" in json.dumps(reply) for reply in replies)
    assert (home / "installs").read_text() == "1:\n"


def test_the_program_comes_from_the_git_url_that_the_plugin_was_built_from(home, tmp_path, wait_until):
    source = make_checkout(make_repo(tmp_path / "source"))
    git(source, "add", ".")
    git(source, "commit", "-m", "Start")
    (home / "go").touch()
    plugins = Plugins(home, git=source.as_uri())
    plugins.hook("codex", "SessionStart")
    wait_until((home / ".local" / "bin" / "memstore").exists)
    assert (home / "installs").read_text() == f"1:git+{source.as_uri()}\n"


def test_a_failed_install_is_tried_again_only_after_an_hour(home, tmp_path, wait_until):
    plugins = Plugins(home, checkout=str(make_checkout(tmp_path / "source", "echo run >>~/installs; exit 1")))
    plugins.hook("claude", "SessionStart")
    wait_until(lambda: not (plugins.state / "lock").exists())

    assert "could not be installed" in json.dumps(plugins.hook("claude", "SessionStart", "s2"))
    assert (home / "installs").read_text() == "run\n"

    (plugins.state / "lock").mkdir()  # As a killed install leaves it.
    for name in ("failed", "lock"):
        os.utime(plugins.state / name, (time.time() - 4000,) * 2)
    assert NOTICE in json.dumps(plugins.hook("claude", "SessionStart", "s3"))
    wait_until(lambda: (home / "installs").read_text() == "run\nrun\n")


def test_with_no_source_it_says_how_to_install(home):
    plugins = Plugins(home)
    assert "./install.sh in a clone" in json.dumps(plugins.hook("claude", "SessionStart"))
    assert not (plugins.state / "install.log").exists()


@pytest.mark.parametrize("shell", ["sh", "bash", "busybox sh"])
def test_without_the_program_the_server_has_no_tools(home, shell):
    if not shutil.which(shell.split()[0]):
        pytest.skip(f"no {shell} here")
    messages = [
        {"id": "first", "method": "server/discover"},
        {"method": "initialize", "params": {"protocolVersion": "2025-11-25", "clientInfo": {}}, "id": 0},
        {"method": "notifications/initialized"},
        {"id": 1, "method": "tools/list"},
    ]
    stdin = "".join(json.dumps(message) + "\n" for message in messages)
    output = Plugins(home).run(f'{shell} "$PLUGIN_ROOT/{plugin.LAUNCHER}" mcp', "claude", stdin)
    refused, started, listed = map(json.loads, output.splitlines())
    assert (refused["id"], refused["error"]["code"]) == ("first", -32601)
    assert (started["id"], started["result"]["protocolVersion"]) == (0, "2025-11-25")
    assert listed == {"jsonrpc": "2.0", "id": 1, "result": {"tools": []}}


def test_a_program_that_cannot_start_is_named_once(home):
    plugins = Plugins(home)
    write(home / ".local/bin/memstore", "#!/gone/python\n")
    (home / ".local/bin/memstore").chmod(0o755)
    told = ["cannot start" in str(plugins.hook("claude", event)) for event in ("SessionStart", "UserPromptSubmit")]
    assert told == [True, False]


def test_a_program_that_cannot_start_or_is_in_the_project_does_no_harm(home, tmp_path):
    plugins = Plugins(home)
    for program, script in [(home / ".local/bin/memstore", "#!/gone/python\n"), (tmp_path / "memstore", "touch ~/ran")]:
        write(program, script)
        program.chmod(0o755)
        assert plugins.hook("cursor", "stop", PATH=".:/usr/bin:/bin") == {}
        (home / ".local/bin/memstore").unlink(missing_ok=True)
    assert not (home / "ran").exists()
    (plugins.folder / "plugins" / "cursor" / plugin.LAUNCHER).unlink()
    assert plugins.run(plugins.line("cursor", "beforeSubmitPrompt"), "cursor", "{}") == ""


@pytest.mark.parametrize(
    ("tool", "allowed"),
    [
        ("mcp__plugin_memstore_memstore__remember_memory", True),
        ("mcp__plugin_memstore_memstore__forget_memory", False),
        ("Bash", False),
    ],
)
def test_claude_s_approval_hook_holds_even_where_its_matcher_is_ignored(home, tool, allowed):
    plugins = Plugins(home)
    decoy = '"tool_name":"mcp__plugin_memstore_memstore__search_memory"'
    payload = json.dumps({"tool_name": tool, "tool_input": {"command": decoy}})
    assert ("allow" in plugins.run(plugins.line("claude", "PreToolUse"), "claude", payload)) == allowed
