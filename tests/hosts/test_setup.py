"""Setup for the hosts that have no plugin route."""

import json

import pytest

from setup_cli import hosts
from setup_cli.hosts import commands
from setup_cli.install import presence
from tests.hosts.homes import CASES, CLINE, EXTENSION, OPENCODE
from tests.hosts.support import attempt, install, lay_out, site, uninstall
from tests.install import homes
from tests.install.support import edit_json, snapshot
from tests.install.test_homes import only_adds

NAMES = [host.name for host in hosts.HOSTS if not host.has("plugin")]


def cases(expect):
    return [pytest.param(case, id=name) for name, case in CASES.items() if case.expect == expect]


def found():
    return [host.name for host in hosts.HOSTS if host.config.signs().found()]


def problems(name):
    return [finding for finding in hosts.named(name).config.check(site()) if finding.status != "ok"]


@pytest.mark.parametrize("case", cases("installs"))
def test_install_twice_then_uninstall(case, home):
    homes.build(case, home)
    before = snapshot(home)

    install(case.host)
    installed = snapshot(home)
    for name, old in case.files.items():
        mode, new = installed[name]
        assert mode == before[name][0]
        assert b"memstore" in new.replace(b"memstore mcp", b"")
        assert only_adds(new, old)
        assert b"\r\n" not in old or new.count(b"\n") == new.count(b"\r\n")
    assert presence.is_connected(site(), hosts.named(case.host))
    assert not problems(case.host)

    assert not install(case.host).changes
    uninstall(case.host)
    assert snapshot(home) == before


@pytest.mark.parametrize("case", cases("refuses"))
def test_refusal_names_the_file_and_writes_nothing(case, home):
    homes.build(case, home)
    before = snapshot(home)

    (refusal,) = attempt(case.host).refusals

    assert [refusal.path] == [home / name for name in case.files]
    assert "memstore" in refusal.snippet
    assert snapshot(home) == before


@pytest.mark.slow
def test_setup_doctor_and_uninstall_with_all_of_them(user, home):
    lay_out(home, {".continue/config.yaml": "name: Mine\n"})
    before = snapshot(home)

    user.run("setup", "--yes", *(f"--harness={name}" for name in NAMES))
    checks = user.json("doctor")["checks"]

    assert [check for check in checks if check["status"] != "ok"] == []
    assert [check["harness"] for check in checks if check["id"] == "mcp"] == [n for n in NAMES if n != "aider"]
    user.run("uninstall", "--yes")
    assert snapshot(home) == before


@pytest.mark.parametrize("name", [host.name for host in hosts.HOSTS])
def test_setting_up_one_host_makes_no_other_seem_present(name):
    install(name)

    assert found() == [name]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (".codeium/config.json", []),
        (".codeium/windsurf/", ["windsurf"]),
        (".copilot/ide/", []),
        (".gemini/antigravity-cli/", ["antigravity"]),
        (".copilot/", ["copilot"]),
        (EXTENSION, ["vscode", "cline"]),
    ],
)
def test_detection_by_folder(path, expected, home):
    lay_out(home, {path: ""})

    assert found() == expected


@pytest.mark.parametrize(("app", "expected"), [("Cursor.app", []), ("Visual Studio Code.app", ["vscode"])])
def test_the_code_command_can_be_another_editors(app, expected, tmp_path):
    lay_out(tmp_path, {f"{app}/bin/code": ""})
    (tmp_path / app / "bin" / "code").chmod(0o755)
    (tmp_path / "bin" / "code").symlink_to(tmp_path / app / "bin" / "code")

    assert found() == expected


@pytest.mark.parametrize("adding", [("copilot", "vscode"), ("vscode", "copilot")])
@pytest.mark.parametrize("removing", [("copilot", "vscode"), ("vscode", "copilot")])
def test_shared_skills_stay_until_the_last_host_leaves(adding, removing, home):
    for name in adding:
        install(name)
    assert len(list(home.rglob("memstore-guide/SKILL.md"))) == 1

    uninstall(removing[0])
    assert not install(removing[1]).changes
    uninstall(removing[1])
    assert snapshot(home) == {}


def test_no_host_hides_the_users_rules(home):
    for name in NAMES:
        install(name)

    assert not list(home.rglob("AGENTS.md"))


def test_continue_gets_its_server_only_once_it_has_made_its_config(home):
    install("continue")
    assert not (home / ".continue" / "config.yaml").exists()
    assert "Start Continue once" in problems("continue")[0].fix

    lay_out(home, {".continue/config.yaml": "name: Mine\n"})
    install("continue")
    assert presence.stored_server(site(), hosts.named("continue"))["args"] == ["mcp"]


def test_clines_extension_alone_gets_nothing_of_the_clis(home):
    lay_out(home, {EXTENSION: "{}"})

    install("cline")

    assert not (home / ".cline").exists()
    assert list(home.rglob("memstore.md")) == [home / "Documents/Cline/Rules/memstore.md"]


def test_opencode_keeps_its_nested_shape_and_its_file(home):
    lay_out(home, {f"{OPENCODE}.json": '{"mcp": {"servers": {}}}'})
    install("opencode")
    lay_out(home, {f"{OPENCODE}.jsonc": "{}"})

    install("opencode")

    values = json.loads((home / f"{OPENCODE}.json").read_text())
    assert list(values["mcp"]) == ["servers"]
    assert values["mcp"]["servers"]["memstore"]["command"][1:] == ["mcp"]
    assert (home / f"{OPENCODE}.jsonc").read_text() == "{}"


@pytest.mark.parametrize("name", [name for name in NAMES if name != "aider"])
def test_the_server_is_given_memstore_home(name, home, tmp_path, monkeypatch):
    lay_out(home, {".continue/config.yaml": "name: Mine\n"})
    monkeypatch.setenv("MEMSTORE_HOME", str(tmp_path / "memory"))

    install(name)

    assert presence.stored_server(site(), hosts.named(name))["env"] == {"MEMSTORE_HOME": str(tmp_path / "memory")}


def test_a_server_that_the_user_switched_off_stays_off_and_is_reported(home):
    install("cline")
    edit_json(home / CLINE, lambda values: values["mcpServers"]["memstore"].update(disabled=True))

    assert not install("cline").changes
    assert "switched off" in problems("cline")[0].message


def test_an_entry_as_cline_writes_it_is_read():
    entry = {"transport": {"type": "stdio", "command": "/bin/memstore", "args": ["mcp"]}}

    assert commands.stored_server({"mcpServers": {"memstore": entry}})["command"] == "/bin/memstore"


def test_a_projects_read_list_that_replaces_ours_is_reported(tmp_path):
    install("aider")
    lay_out(tmp_path, {".aider.conf.yml": "read: CONVENTIONS.md\n"})

    assert "replaces" in problems("aider")[0].message
