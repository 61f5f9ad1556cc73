import os
import shutil
import subprocess

import pytest

from setup_cli.base.errors import MemstoreError
from setup_cli.install.program import origin, script, upgrading
from tests.support import MEMSTORE


@pytest.fixture
def upgrade(person, monkeypatch):
    def upgrade(source=None, extras=()):
        with monkeypatch.context() as patch:
            for name, value in person.env.items():
                patch.setenv(name, value)
            return upgrading.upgrade(origin.of_script((person.root / "current").resolve()), source, list(extras))

    return upgrade


@pytest.mark.slow
def test_it_keeps_the_places_and_the_extras_whatever_the_shell_says(person, upgrade, monkeypatch, tmp_path):
    person.pipe(MEMSTORE_EXTRAS="server,semantic", MEMSTORE_INSTALL_DIR="bin")
    person.link = person.home / "bin/memstore"
    person.release("2.0")
    for name in ("XDG_DATA_HOME", "MEMSTORE_SOURCE", "MEMSTORE_INSTALL_DIR", "MEMSTORE_VERSION", "MEMSTORE_EXTRAS"):
        monkeypatch.setenv(name, str(tmp_path / "elsewhere"))
    monkeypatch.setenv("MEMSTORE_LAUNCHER_ONLY", "1")

    assert upgrade() == (person.link, True)
    assert person.version() == "2.0"
    assert person.asked_for() == f"memstore-cli[semantic,server] @ {person.source.as_uri()}"
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.slow
def test_it_follows_the_server_that_it_came_from(person, upgrade, live_server, monkeypatch):
    person.pipe(text=live_server.get("/install.sh").text, MEMSTORE_SOURCE=None)
    assert upgrade() == (person.link, False)
    assert upgrade(extras=["server"]) == (person.link, True)

    receipt = person.root / "current/receipt"
    current = origin.of_script(receipt.parent)
    receipt.write_text(receipt.read_text().replace(current.sha256, "0" * 64))
    person.release("2.0")
    assert upgrade() == (person.link, True)
    assert person.version() == "2.0"
    assert origin.of_script(receipt.parent) == current

    with pytest.raises(MemstoreError, match="not memstore's installer"):
        script.fetch(f"{live_server.url}/health?")

    upgrade(str(person.source))
    assert origin.of_script(receipt.parent).server == ""


def test_a_checkout_is_told_what_to_do(user):
    assert "memstore upgrade --refresh-only" in user.run("upgrade", expect=1).stderr


def test_a_refresh_sets_up_nothing_new(user, tmp_path):
    (tmp_path / "work-codex").mkdir()
    (user.home / ".cursor").mkdir()
    chosen = ("--harness", "codex", "--harness", "gemini", "--harness", "claude")
    user.run("hooks", "install", *chosen, env={"CODEX_HOME": str(tmp_path / "work-codex")})
    shutil.rmtree(user.home / ".gemini")
    shutil.copy(user.home / ".claude.json", user.home / ".cursor/mcp.json")
    before = set(user.home.rglob("*"))

    screen = user.run("upgrade", "--refresh-only").stderr
    assert "Codex was set up in another folder" in screen
    assert "Claude Code" in screen
    assert set(user.home.rglob("*")) == before


def test_a_refresh_keeps_a_host_on_its_plugin(user):
    user.run("hooks", "install", "--harness", "claude", "--plugin")
    before = {path: path.read_bytes() for path in user.home.glob(".claude*/**/*") if path.is_file()}
    next(path for path in before if path.name == "SKILL.md").unlink()

    user.run("upgrade", "--refresh-only")
    assert {path: path.read_bytes() for path in user.home.glob(".claude*/**/*") if path.is_file()} == before


@pytest.mark.real
def test_bash_completes_commands_and_harness_names(user):
    session = """
        eval "$(memstore --show-completion)"
        offer() { COMP_WORDS=(memstore "$@") COMP_CWORD=$#; _memstore_completion memstore; echo "${COMPREPLY[*]}"; }
        offer upg; offer setup --harness gem; offer hooks install --harness cod
    """
    env = user.env | {"PATH": os.pathsep.join([str(MEMSTORE.parent), user.env["PATH"]])}
    offered = subprocess.check_output(["bash", "-c", session], env=env, text=True)
    assert offered.split() == ["upgrade", "gemini", "codex"]


def test_the_new_version_renews_what_an_earlier_installer_wrote(person, monkeypatch):
    person.pipe(MEMSTORE_EXTRAS="server")
    environment = (person.root / "current").resolve()
    written = [environment / "bin/memstore", environment / "receipt"]
    wanted = [path.read_text() for path in written], person.link.readlink()
    written[0].write_text("#!/gone/python\n")
    written[1].write_text(written[1].read_text().replace("~", str(person.home)))
    person.link.unlink()
    person.link.symlink_to(person.root / "current/bin/memstore")

    with monkeypatch.context() as patch:
        for name, value in person.env.items():
            patch.setenv(name, value)
        upgrading.renew_launcher(origin.of_script(environment))

    assert ([path.read_text() for path in written], person.link.readlink()) == wanted
    assert person.version() == "1.0"
