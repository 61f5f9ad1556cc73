"""Real installs. Each is slow, so each test follows one for a while."""

import shlex
import sys

import pytest

from tests import rig
from tests.backends.team.support import PROJECT as REMOTE
from tests.backends.team.support import clone_of_the_project, join
from tests.real.newcomer import PRINT_WHEEL_HASH, share
from tests.support import git

pytestmark = pytest.mark.real


def test_from_one_piped_line_to_a_real_host_that_recalls_a_team_memory(newcomer, live_server, user):
    colleague = join(clone_of_the_project(user), live_server, "colleague@example.com")
    colleague.run("remember", "The ledger service deploys through the zq61873 cluster.", "--for", "team")
    colleague.run("flush")
    git(newcomer.repo, "remote", "add", "origin", f"https://{REMOTE}.git")
    (newcomer.home / ".claude").mkdir()
    newcomer.release("99.0", "import something_missing\n")
    newcomer.commit()
    newcomer.give_up_root()
    # The rig's own copy is in a folder that is closed to this user.
    claude = newcomer.folder / "claude"
    share((rig.programs.BIN / "claude").resolve(), claude)
    (newcomer.tools / "claude").write_text(
        f'#!/bin/sh\n[ "$(id -u)" != 0 ] || exec {shlex.join(newcomer.as_user)} "$0" "$@"\nexec {claude} "$@"\n'
    )
    (newcomer.tools / "claude").chmod(0o755)
    token = live_server.person("newcomer@example.com", "acme").token

    screen = newcomer.run("sh", "-c", f"curl -fsSL {live_server.url}/install.sh | sh -s -- --yes", MEMSTORE_TOKEN=token)

    assert "with venv" in screen
    assert "You are in acme" in screen
    assert newcomer.link.lstat().st_uid != 0
    assert newcomer.has_bytecode()
    assert newcomer.wheel_hash().strip() in live_server.get("/install.sh").text
    assert f"the one that {live_server.url} runs" in newcomer.memstore("upgrade")
    question = "Which cluster does the ledger service deploy through?"
    turn = rig.drive("claude", question, home=newcomer.home, cwd=newcomer.repo, env={"PATH": newcomer.env["PATH"]})
    assert "zq61873" in turn.sent(0)
    newcomer.memstore("flush")

    screen = newcomer.memstore("upgrade", "--source", newcomer.checkout.as_uri(), expect=1)
    assert "something_missing" in screen
    assert "works as before" in screen
    assert "zq61873" in newcomer.memstore("search", "ledger")
    assert len(list(newcomer.root.glob("env.*"))) == 1


@pytest.mark.parametrize("newcomer", ["dev"], indirect=True)
def test_a_checkout_with_uv_and_its_upgrades(newcomer):
    newcomer.has("uv")
    screen = newcomer.run(newcomer.checkout / "install.sh", "--harness", "codex", "--harness", "claude", "--yes")
    assert "with uv" in screen
    assert newcomer.has_bytecode()
    assert not list(newcomer.root.glob("current/lib/*/site-packages/*.pth"))
    assert "memstore upgrade --extra server" in newcomer.memstore("serve", expect=1)
    (newcomer.repo / "json.py").write_text("raise SystemExit('a project shadowed the standard library')")
    newcomer.memstore("list", PYTHONPATH=str(newcomer.repo))

    rig.trust_codex_hooks(newcomer.home, newcomer.repo)
    (newcomer.home / ".gemini").mkdir()
    names = (".claude/settings.json", ".claude.json", ".codex/hooks.json", ".codex/config.toml")
    settings = {name: (newcomer.home / name).read_bytes() for name in names}
    edited, *untouched = sorted(newcomer.home.glob(".c[lo]*/**/memstore-guide/SKILL.md"))
    edited.write_text("My own wording.")
    for skill in newcomer.checkout.glob("harness_templates/skills/*/SKILL.md"):
        skill.write_text(skill.read_text() + "\nNew advice.\n")
    newcomer.release("99.0")

    screen = newcomer.memstore("upgrade")

    assert "99.0" in newcomer.memstore("--version")
    assert f"Kept ~/{edited.relative_to(newcomer.home)}" in screen
    assert edited.read_text() == "My own wording."
    assert {"New advice." in skill.read_text() for skill in untouched} == {True}
    assert {name: (newcomer.home / name).read_bytes() for name in names} == settings
    assert not any((newcomer.home / ".gemini").iterdir())


def test_uv_tool_from_a_git_url(newcomer):
    newcomer.has("uv")
    newcomer.commit()
    # uv counts even a local clone as network use.
    del newcomer.env["UV_OFFLINE"]
    newcomer.env["UV_DEFAULT_INDEX"] = newcomer.tools.as_uri()
    newcomer.run("uv", "tool", "install", "--compile-bytecode", f"git+{newcomer.checkout.as_uri()}")
    newcomer.does_the_main_job()

    newcomer.release("98.0", "import something_missing\n")
    newcomer.commit()
    assert "works as before" in newcomer.memstore("upgrade", expect=1)
    assert "Tuesdays" in newcomer.memstore("search", "deploys")

    newcomer.release("99.0")
    newcomer.commit()
    assert "installed by uv" in newcomer.memstore("upgrade")
    assert "99.0" in newcomer.memstore("--version")
    assert newcomer.has_bytecode()
    assert not newcomer.root.exists()


def test_pipx_from_a_built_wheel(newcomer):
    newcomer.has("uv")
    newcomer.has("pipx")

    def build():
        newcomer.run("uv", "build", newcomer.checkout, "--out-dir", newcomer.folder / "dist")
        return max(newcomer.folder.glob("dist/*.whl"))

    built = build()
    newcomer.run("pipx", "install", built)
    newcomer.does_the_main_job()
    in_checkout = newcomer.run(sys.executable, "-B", "-c", PRINT_WHEEL_HASH, PYTHONPATH=str(newcomer.checkout))
    assert newcomer.wheel_hash() == in_checkout

    newcomer.release("99.0")
    assert "installed by pipx" in newcomer.memstore("upgrade", "--source", build())
    assert "99.0" in newcomer.memstore("--version")
    assert not newcomer.root.exists()
