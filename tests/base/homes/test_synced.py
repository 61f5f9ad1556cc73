"""Agents' settings that are synced between machines, and an agent with two accounts."""

import subprocess

import pytest

from tests.cli.install.machine import HOOK_FILES, NAMES, install, tree

OURS = "~/.local/bin/memstore"
FILES = {
    "claude": ".claude.json",
    "codex": ".codex/config.toml",
    "cursor": ".cursor/mcp.json",
    "vscode": ".config/Code/User/mcp.json",
}


def respell(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new.replace('"', '\\"')))
    return path.read_text()


def test_no_file_of_an_agent_s_names_the_home_folder(user):
    (user.home / ".continue").mkdir()
    (user.home / ".continue/config.yaml").write_text("name: Mine\n")
    install(user, *NAMES, "vscode", "cline", "continue", "opencode", "aider")
    files = {name: text for name, text in tree(user.home).items() if text and not name.startswith(".local")}
    assert [name for name, text in files.items() if str(user.home).encode() in text] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spelling", "works"),
    [
        ("HERE/.local/bin/memstore", True),
        ('"$HOME/.local/bin/memstore"', True),
        ('"${HOME}"/.local/bin/memstore', True),
        ("$HOME/.local/bin/memstore", True),
        ("memstore", True),
        ('"~/.local/bin/memstore"', False),
        ("'$HOME/.local/bin/memstore'", False),
        ("~/elsewhere/memstore", False),
        ("/home/on-the-laptop/.local/bin/memstore", False),
    ],
)
def test_a_hook_that_works_is_kept(user, spelling, works):
    user.env["PATH"] += f":{user.program.parent}"
    install(user, "claude", "codex")
    paths = [user.home / HOOK_FILES[name] for name in ("claude", "codex")]
    ours = [path.read_text() for path in paths]
    theirs = [respell(path, OURS, spelling.replace("HERE", str(user.home))) for path in paths]

    assert user.json("doctor", expect=None)["ok"] == works
    install(user, "claude", "codex")

    assert [path.read_text() for path in paths] == (theirs if works else ours)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("host", "old", "new", "works"),
    [
        ("claude", "${HOME}", "HERE", True),
        ("claude", "${HOME}", "~", False),
        ("claude", "${HOME}", "${userHome}", False),
        ("cursor", "${userHome}", "${env:HOME}", True),
        ("vscode", "${userHome}", "${HOME}", False),
        ("codex", OURS, '"$HOME/.local/bin/memstore"', True),
        ("codex", OURS, "~/elsewhere/memstore", False),
    ],
)
def test_a_server_that_works_is_kept(user, host, old, new, works):
    install(user, host)
    path = user.home / FILES[host]
    ours, theirs = path.read_text(), respell(path, old, new.replace("HERE", str(user.home)))

    assert user.json("doctor", expect=None)["ok"] == works
    install(user, host)

    assert path.read_text() == (theirs if works else ours)


@pytest.mark.slow
def test_a_second_account_is_named_with_a_way_to_keep_it_apart(user):
    assert "another account" not in user.run("setup", "--yes", "--harness", "claude").stderr
    user.run("remember", "The ibis queue is drained nightly")

    work = {"CLAUDE_CONFIG_DIR": str(user.home / "claude at work")}
    screen = user.run("setup", "--yes", "--harness", "claude", env=work).stderr

    assert "Claude Code has another account, in ~/.claude." in screen
    [advice] = (line for line in screen.splitlines() if "MEMSTORE_HOME=" in line)
    variables = advice.partition(" memstore setup")[0]
    script = f"{advice} --yes && {variables} memstore remember 'The ibis is for work' && {variables} memstore list"
    env = user.env | {"PATH": f"{user.program.parent}:/usr/bin:/bin"}
    done = subprocess.run(["sh", "-c", script], env=env, cwd=user.repo, capture_output=True, text=True, check=True)
    assert "another account" not in done.stderr
    assert "for work" in done.stdout
    assert "nightly" not in done.stdout
    assert "for work" not in user.run("list").stdout


@pytest.mark.slow
@pytest.mark.parametrize("route", [[], ["--plugin"]])
def test_doctor_leaves_the_agents_of_another_memory_as_they_are(user, route):
    work = {"MEMSTORE_HOME": str(user.home / "work")}
    user.run("hooks", "install", "--harness", "cursor", *route)
    user.run("hooks", "install", "--harness", "claude", *route, env=work)
    before = [tree(user.home / name) for name in (".cursor", ".claude")]

    for env, other in (({}, "claude"), (work, "cursor")):
        report = user.json("doctor", "--fix", env=env)
        [finding] = (check for check in report["checks"] if check["harness"] == other)
        assert "another memory" in finding["message"]
        assert report["changes"] == []
    assert [tree(user.home / name) for name in (".cursor", ".claude")] == before
