import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from setup_cli.install.program import source_files
from setup_cli.install.routes import marketplace
from tests.cli.install.machine import NAMES, read, tree, write

CHECKOUT = Path(__file__).parents[3]


def test_this_repository_s_marketplace_matches_the_templates():
    stale = marketplace.differences(CHECKOUT, marketplace.files(CHECKOUT, marketplace.own_source(CHECKOUT)))
    assert not list(stale), "Run `memstore plugin build .` at the top of the repository, and commit the result."


def test_check_names_an_edited_a_missing_and_a_stray_file(cli, tmp_path):
    folder = tmp_path / "market"
    cli("plugin", "build", folder)
    cli("plugin", "build", folder, "--check")
    built = tree(folder)
    stale = ["plugins/codex/launcher.sh", "plugins/claude/.mcp.json", "plugins/gemini/skills/memstore-old/SKILL.md"]
    write(folder / stale[0], "edited")
    (folder / stale[1]).unlink()
    write(folder / stale[2], "old")

    output = cli("plugin", "build", folder, "--check", expect=1)

    assert all(name in output for name in stale)
    cli("plugin", "build", folder)
    assert tree(folder) == built


def test_a_team_s_marketplace_names_its_server_and_nothing_private(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMSTORE_TOKEN", "hunter2")
    folder = tmp_path / "market"
    cli("plugin", "build", folder, "--server", "https://memstore.example.com/mcp?token=hunter2", "--org", "acme")

    server = read(folder / "plugins/chatgpt/mcp.json")["mcpServers"]["memstore"]
    assert server == {"type": "streamable-http", "url": "https://memstore.example.com/mcp"}
    offers = read(folder / ".agents/plugins/marketplace.json")["plugins"]
    assert [offer["name"] for offer in offers] == ["memstore", read(folder / "plugins/chatgpt/plugin.json")["name"]]
    for name in NAMES:
        assert (folder / "plugins" / name / "launcher.conf").read_text() == (
            "server=https://memstore.example.com\norg=acme\n"
        )
    everything = b"".join(filter(None, tree(folder).values())).decode()
    assert not [private for private in ("hunter2", str(tmp_path), str(CHECKOUT)) if private in everything]
    assert "//" not in (folder / "plugins/cursor/hooks/hooks.json").read_text()

    cli("plugin", "build", folder)
    assert not (folder / "plugins/chatgpt").exists()


@pytest.mark.parametrize("server", ["https://me:hunter2@memstore.example.com", "http://memstore.example.com", ""])
def test_an_unsafe_server_is_refused(cli, tmp_path, server):
    cli("plugin", "build", tmp_path / "market", "--server", server, expect=1 if server.startswith("http:") else 2)
    assert not (tmp_path / "market").exists()


@pytest.mark.parametrize(
    "name", [".claude-plugin/marketplace.json", "plugins/claude/.mcp.json", "plugins/codex/notes.md"]
)
def test_someone_else_s_files_are_never_replaced(cli, tmp_path, name):
    write(tmp_path / "market" / name, {"name": "theirs", "plugins": []})
    before = tree(tmp_path / "market")
    assert name in cli("plugin", "build", tmp_path / "market", expect=1)
    assert tree(tmp_path / "market") == before


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://hunter2@git.example.com/memstore.git", {"git": "https://git.example.com/memstore.git"}),
        ("ssh://git@git.example.com/memstore.git", {"git": "ssh://git@git.example.com/memstore.git"}),
        (CHECKOUT.as_uri(), {"checkout": str(CHECKOUT)}),
        ("file:///gone/memstore_cli.whl", {}),
    ],
)
def test_the_source_is_where_the_program_came_from(tmp_path, monkeypatch, url, source):
    origin = {"url": url} | ({"vcs_info": {"vcs": "git"}} if url.endswith(".git") else {})
    installed = SimpleNamespace(read_text=lambda name: json.dumps(origin))
    monkeypatch.setattr(source_files, "distribution", lambda name: installed)
    assert marketplace.own_source(tmp_path) == source


@pytest.mark.parametrize("system", ["linux", "macos"])
def test_rollout(cli, system):
    arguments = ["rollout", "--server", "memstore.example.com/a//b", "--org", "acme", "--os", system]
    files = json.loads(cli(*arguments, "--json"))["files"]
    assert {file["harness"] for file in files} == set(NAMES)
    text = cli(*arguments)
    for file in files:
        assert file["path"] in text
        assert file["content"] in text
        assert "memstore.example.com" in file["content"]
        assert "acme" in file["content"]
        assert str(Path.home()) not in file["content"]
    (cursor,) = (file for file in files if file["harness"] == "cursor")
    assert "//" not in cursor["content"]
    assert cursor["path"].startswith("/Library/" if system == "macos" else "/etc/")


def test_rollout_refuses_credentials(cli):
    source = "https://hunter2@git.example.com/plugins.git"
    assert "without credentials" in cli("rollout", "--server=a.example", "--org=a", "--marketplace", source, expect=2)
