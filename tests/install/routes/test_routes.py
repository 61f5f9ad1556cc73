"""`--plugin`, a plugin that the host installed, and `--scope project`."""

import json
import shutil
import subprocess

import pytest

from setup_cli import hosts
from setup_cli.base import paths
from setup_cli.hosts import commands, plugin, project, templates
from setup_cli.install import presence, receipt
from setup_cli.install.routes import routes
from tests.cli.install.machine import NAMES, link_launcher, read, tree, write

each_host = pytest.mark.parametrize("name", NAMES)
ALL = [f"--harness={name}" for name in NAMES]
THEIR_FILES = {
    ".claude/settings.json": '{\r\n\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make"}]}]}\r\n}',
    ".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}\n',
    ".codex/config.toml": '# ours\nmodel = "m"\n',
    ".gemini/settings.json": '{\n  // ours\n  "ui": {"theme": "x"}\n}\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "make"}]}}\n',
    ".github/workflows/ci.yml": "on: push\n",
}


def files(folder):
    return {name: content for name, content in tree(folder).items() if not name.startswith(".git/")}


@pytest.mark.slow_cases
@each_host
def test_the_plugin_replaces_the_hooks_stays_chosen_and_leaves_no_trace(cli, site, home, name):
    host = hosts.named(name)
    cli("hooks", "install", "--harness", name)
    assert plugin.of(host).installed(site) == []

    cli("hooks", "install", "--harness", name, "--plugin")

    assert plugin.of(host).installed(site) == [plugin.of(host).folder()]
    assert not presence.stored_handlers(site, host)
    assert not presence.stored_server(site, host)
    assert len(list(home.rglob("memstore-guide/SKILL.md"))) == 1
    assert receipt.owners(paths.locate()) == [f"{name}:plugin"]
    assert "nothing to change" in cli("hooks", "install", "--harness", name)
    cli("uninstall", "--yes")
    assert tree(home) == {}


@each_host
def test_the_plugin_comes_out_without_a_receipt(cli, user, site, home, name):
    cli("hooks", "install", "--harness", name, "--plugin")
    shutil.rmtree(user.data / "installed-hosts")
    cli("hooks", "uninstall", "--harness", name)
    assert [path for path, content in tree(home).items() if content] == []


def test_an_upgrade_changes_nothing_in_codex_s_plugin_which_would_cost_its_trust(cli, home, monkeypatch):
    cli("hooks", "install", "--harness=codex", "--plugin")
    before = tree(home / ".codex" / "plugins")
    monkeypatch.setattr(templates, "__version__", "99.0.0")
    cli("upgrade", "--refresh-only")
    assert "99.0.0" in (home / ".codex/skills/memstore/.codex-plugin/plugin.json").read_text()
    assert tree(home / ".codex" / "plugins") == before
    assert not [name for name in before if name.endswith("SKILL.md")]


def test_read_only_settings_lead_to_the_plugin(cli, home):
    settings = home / ".claude" / "settings.json"
    write(settings, "{}")
    settings.chmod(0o444)
    assert "setup --plugin --harness claude" in cli("hooks", "install", "--harness=claude", expect=1)
    cli("hooks", "install", "--harness=claude", "--plugin")
    assert settings.read_text() == "{}"
    assert not (home / ".claude.json").exists()


def test_hooks_that_cannot_be_taken_out_are_not_doubled(cli, home):
    cli("hooks", "install", "--harness=claude")
    (home / ".claude" / "settings.json").chmod(0o444)
    before = tree(home)
    assert "read-only" in cli("hooks", "install", "--harness=claude", "--plugin", expect=1)
    assert tree(home) == before


def test_a_marketplace_s_extension_in_our_folder_is_left_alone(cli, site, home, tmp_path):
    cli("hooks", "install", "--harness=gemini")
    cli("plugin", "build", tmp_path / "market")
    extension = home / ".gemini" / "extensions" / "memstore"
    shutil.rmtree(extension)
    shutil.copytree(tmp_path / "market" / "plugins" / "gemini", extension)
    theirs = tree(extension)
    assert routes.choose(paths.locate(), site, hosts.named("gemini")).kind == "beside"

    assert "no second set of hooks" in cli("hooks", "install", "--harness=gemini")
    assert not (home / ".gemini" / "settings.json").exists()
    assert (home / ".gemini" / "policies" / "memstore.toml").exists()
    assert "gemini extensions uninstall" in cli("uninstall", "--yes")
    assert tree(extension) == theirs

    write(extension.with_name("extension-enablement.json"), {"memstore": {"overrides": [f"!{home}/*"]}})
    assert plugin.of(hosts.named("gemini")).installed(site) == []


@pytest.mark.slow_cases
@pytest.mark.parametrize("lived_in", [False, True])
@pytest.mark.parametrize("in_a_clone", [False, True])
def test_project_files_come_out_byte_for_byte(cli, user, home, lived_in, in_a_clone):
    for name, text in THEIR_FILES.items() if lived_in else ():
        (user.repo / name).parent.mkdir(parents=True, exist_ok=True)
        (user.repo / name).write_bytes(text.encode())
    before = files(user.repo)

    cli("hooks", "install", "--scope=project", *ALL)

    everything = b"".join(filter(None, files(user.repo).values())).decode()
    assert not [private for private in (str(home.parent), str(user.program.parent)) if private in everything]
    rows = json.loads(cli("hooks", "list", "--json"))["harnesses"]
    assert [row["harness"] for row in rows if row["installed"] and row["scope"] == "project"] == list(NAMES)
    if in_a_clone:
        shutil.rmtree(user.data)
    cli("hooks", "uninstall", "--scope=project", "--harness=claude")
    assert commands.stored_server(read(user.repo / ".mcp.json")), "Copilot still needs it"
    cli("hooks", "uninstall", "--scope=project", *ALL)
    assert files(user.repo) == before


def test_uninstall_covers_the_projects_that_were_set_up_here(cli, user, home):
    cli("hooks", "install", "--scope=project", *ALL)
    cli("uninstall", "--yes")
    assert files(user.repo) == {".git": None}
    assert tree(home) == {}


@each_host
def test_a_project_s_hook_is_silent_without_memstore_and_finds_it_off_the_path(cli, user, site, name):
    cli("hooks", "install", "--scope=project", "--harness", name)
    file = project.of(hosts.named(name)).hooks_file(user.repo)
    line = commands.hook_line(next(iter(commands.our_handlers(read(file)).values()))[0])

    def run():
        probe = '{"memstore_probe": true}'
        done = subprocess.run(["sh", "-c", line], input=probe, env=user.env, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    assert run() == {}
    link_launcher(user)
    assert run()["memstore"]["problem"] is None
    assert name != "cursor" or not ("//" in file.read_text() or "|| true" in line)


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize(
    ("link", "target"),
    [(".claude", "../home/.claude"), (".mcp.json", "../home/new.json"), (".claude/skills", "../.git/hooks")],
)
def test_a_repository_s_link_cannot_lead_a_write_out_of_it(cli, user, home, command, link, target):
    cli("hooks", "install", "--harness=claude")
    (user.repo / link).parent.mkdir(exist_ok=True)
    (user.repo / link).symlink_to(target)
    before = tree(home.parent)
    assert "a link leads" in cli("hooks", command, "--scope=project", "--harness=claude", expect=1)
    assert tree(home.parent) == before


def test_the_home_folder_is_no_project(cli, home, monkeypatch):
    monkeypatch.chdir(home)
    assert "home folder" in cli("hooks", "install", "--scope=project", "--harness=claude", expect=1)
    assert tree(home) == {}


def test_copilot_s_own_mcp_file_is_not_hidden(cli, user):
    write(user.repo / ".github" / "mcp.json", {"mcpServers": {"db": {"command": "db"}}})
    cli("hooks", "install", "--scope=project", "--harness=copilot")
    assert list(read(user.repo / ".github" / "mcp.json")["mcpServers"]) == ["db", "memstore"]
    assert not (user.repo / ".mcp.json").exists()


def test_a_removal_preview_shows_what_two_hosts_share(user):
    both = ["--harness", "claude", "--harness", "copilot", "--scope", "project"]
    user.run("hooks", "install", *both)
    assert ".mcp.json" not in user.run("hooks", "uninstall", *both[2:], "--dry-run").stdout
    assert ".mcp.json" in user.run("hooks", "uninstall", *both, "--dry-run").stdout


@pytest.mark.slow
def test_a_folders_trust_is_no_concern_where_the_plugin_has_the_hooks(user):
    def warns():
        return "folder is not trusted" in user.run("doctor", expect=None).stdout

    (user.home / ".copilot").mkdir()
    user.run("hooks", "install", "--harness", "copilot", "--scope", "project")
    assert warns()
    user.run("hooks", "install", "--harness", "copilot", "--plugin")
    assert not warns()
