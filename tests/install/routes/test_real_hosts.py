"""Each route, in the real hosts. Every marker has one way only into the request or the store."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from setup_cli import hosts
from setup_cli.base import paths, projects
from setup_cli.install import presence
from setup_cli.install import site as sites
from setup_cli.install.routes import routes
from tests import rig
from tests.cli.install.machine import install, link_launcher, write
from tests.cli.install.test_real_hosts import drop_blanket_approval
from tests.rig import McpCall, Shell, programs
from tests.support import MEMSTORE, texts_in

pytestmark = pytest.mark.real
each_host = pytest.mark.parametrize("host", rig.HOSTS)

CHECKOUT = Path(__file__).parents[3]
FACT = "The billing staging database listens on port zq61873."
QUESTION = "Which port does the billing staging database listen on?"


def run_host(user, *argv):
    env = {"COPILOT_PKG_CACHE_HOME": str(programs.FOLDER / "copilot-cache"), "COPILOT_AUTO_UPDATE": "false"}
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with programs.started(list(map(str, argv)), home=user.home, cwd=user.repo, env=env, **streams) as process:
        output = process.communicate("y\n")[0]
    assert process.returncode == 0, output


def add_plugin(user, host, marketplace):
    if host == "gemini":
        rig.trust_gemini_folder(user.home, marketplace)
        run_host(user, host, "extensions", "install", marketplace / "plugins" / "gemini", "--consent")
    else:
        run_host(user, host, "plugin", "marketplace", "add", marketplace)
        run_host(user, host, "plugin", "add" if host == "codex" else "install", "memstore@memstore")


def trust(user, host, *, project=False):
    if project and host == "codex":
        with open(user.home / ".codex" / "config.toml", "a") as config:
            config.write(f'\n[projects."{user.repo}"]\ntrust_level = "trusted"\n')
    if project and host == "copilot":
        write(user.home / ".copilot" / "config.json", {"trustedFolders": [str(user.repo)]})
    if host == "codex":
        rig.trust_codex_hooks(user.home, user.repo)
    if host == "gemini":
        rig.trust_gemini_folder(user.home, user.repo)


def turn(user, host, prompt, *steps):
    return rig.drive(host, prompt, *steps, home=user.home, cwd=user.repo)


def ask_with_no_approvals(user, host, monkeypatch, *steps):
    """A turn that recalls FACT and remembers an okapi. Returns the export."""
    drop_blanket_approval(monkeypatch, host)
    remember = McpCall("remember_memory", {"text": "The mascot is an okapi", "project": str(user.repo)})

    done = turn(user, host, QUESTION, remember, *steps)

    assert done.sent(0).count("zq61873") == 1
    assert ("memstore-guide" in done.sent(0)) == (host != "codex")
    user.run("flush")
    stored = user.run("export").stdout
    assert (texts_in(stored).count("okapi"), stored.count("zq61873")) == (1, 1)
    return stored


def test_claude_validates_the_marketplace_and_its_plugin(user):
    for folder in (CHECKOUT, CHECKOUT / "plugins" / "claude"):
        run_host(user, "claude", "plugin", "validate", "--strict", folder)


@each_host
def test_a_plugin_from_the_marketplace_installs_the_program_and_then_remembers(
    user, host, tmp_path, monkeypatch, wait_until
):
    # A clone of this repository, whose installer waits to be let go.
    clone = tmp_path / "a clone"
    for name in (".agents", ".claude-plugin", ".github/plugin", "plugins"):
        shutil.copytree(CHECKOUT / name, clone / name)
    write(clone / "setup_cli" / "main.py", "")
    wait = "for _ in $(seq 600); do [ -e ~/go ] && break; sleep 0.2; done"
    link = f"mkdir -p ~/.local/bin && ln -s '{MEMSTORE}' ~/.local/bin/memstore"
    write(clone / "install.sh", f"echo run >>~/installs; {wait}; {link}")
    add_plugin(user, host, clone)
    trust(user, host)

    try:
        first = turn(user, host, "Hello")
    finally:
        (user.home / "go").touch()

    assert first.sent().count("memory starts with the next conversation") == 1
    user.program = user.home / ".local" / "bin" / "memstore"
    wait_until(user.program.exists)
    assert (user.home / "installs").read_text() == "run\n"
    assert "no second set of hooks" in install(user, host).stderr
    assert not presence.stored_handlers(sites.current(paths.locate()), hosts.named(host))
    user.run("remember", FACT)
    # A host that cached the stand-in's empty list of tools would not wait for this slow server.
    user.program.unlink()
    write(user.program, f"""#!/bin/sh\n[ "$1" != mcp ] || sleep 2\nexec '{MEMSTORE}' "$@"\n""")
    user.program.chmod(0o755)
    no_project = McpCall("remember_memory", {"text": "The logo is a tapir"})

    stored = ask_with_no_approvals(user, host, monkeypatch, no_project)

    assert texts_in(stored).count(QUESTION) == 1
    assert {json.loads(line)["project"] for line in stored.splitlines()} <= {str(user.repo), projects.NONE.name}


@each_host
def test_setup_as_a_plugin_approves_all_but_forgetting(user, host, monkeypatch):
    link_launcher(user, user.home / "my tools")
    user.run("hooks", "install", "--plugin", "--harness", host)
    trust(user, host)
    assert routes.choose(paths.locate(), sites.current(paths.locate()), hosts.named(host)).kind == "plugin"
    user.run("remember", FACT)
    forget = McpCall("forget_memory", {"id": user.json("search", "staging")["results"][0]["id"]})
    ask_with_no_approvals(user, host, monkeypatch, forget)


@each_host
def test_project_files_are_harmless_without_memstore_and_work_with_it(user, host):
    (user.home / ".codex").mkdir()
    user.run("hooks", "install", "--scope=project", *(f"--harness={name}" for name in (*rig.HOSTS, "cursor")))
    user.run("remember", FACT)
    trust(user, host, project=True)

    without = turn(user, host, QUESTION, Shell("printf 'tool-%s\\n' output-5521"))

    assert QUESTION in without.sent(0)
    assert "tool-output-5521" in without.sent()
    assert "zq61873" not in without.sent()
    assert not re.search("memstore.*not found|hook.*failed", without.stderr, re.IGNORECASE)

    link_launcher(user)
    done = turn(user, host, f"Again: {QUESTION}", McpCall("remember_memory", {"text": "The mascot is an okapi"}))

    # Copilot runs Claude Code's files as well as its own.
    assert done.sent(0).count("zq61873") == 1
    user.run("flush")
    stored = texts_in(user.run("export").stdout)
    assert (stored.count("Again: "), stored.count("okapi")) == (1, 1)


@pytest.mark.parametrize(("host", "with_marketplace"), [*((host, False) for host in rig.HOSTS), ("claude", True)])
def test_managed_settings_alone_bring_memory(user, host, with_marketplace, tmp_path, monkeypatch):
    link_launcher(user)
    user.run("remember", FACT)
    options = ["--marketplace", CHECKOUT] * with_marketplace
    printed = user.json("rollout", "--server=memstore.example.com", "--org=acme", f"--harness={host}", *options)
    etc = tmp_path / "etc"
    for file in printed["files"]:
        write(etc / Path(file["path"]).relative_to("/etc"), file["content"])
    # In a mount namespace of the host's own, the files lie over /etc and belong to root.
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.getuid() else [])]
    overlay = [*unshare, "sh", "-c", 'mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"', str(etc)]
    popen = subprocess.Popen
    if host == "gemini":
        rig.trust_gemini_folder(user.home, user.repo)
    has_server = with_marketplace or host in ("codex", "gemini")
    steps = [McpCall("remember_memory", {"text": "The mascot is an okapi"})] * has_server

    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", lambda argv, **options: popen([*overlay, *argv], **options))
        done = turn(user, host, QUESTION, *steps)

    assert done.sent(0).count("zq61873") == 1
    user.run("flush")
    assert texts_in(user.run("export").stdout).count("okapi") == len(steps)
