"""Which entries in a host's file are ours."""

import pytest

from setup_cli.hosts import commands


@pytest.mark.parametrize(
    "handler",
    [
        {"command": "/bin/memstore hook --harness claude || true"},
        {"command": "memstore hook --harness codex"},
        {"command": "'/my tools/it'\"'\"'s/memstore' hook --harness cursor"},
        {"command": "MEMSTORE_CAPTURE=off /bin/memstore hook --harness claude 2>/dev/null||true"},
        {"command": "/my tools/memstore", "args": ["hook"]},
        {"bash": "/bin/memstore hook --harness copilot --event agentStop || true"},
    ],
)
def test_our_handlers_are_recognised(handler):
    assert commands.is_our_handler(handler)


@pytest.mark.parametrize(
    "handler",
    [
        {"command": "/src/memstore-notes/sync.sh hook"},
        {"command": "backup-memstore hook"},
        {"command": "echo memstore hook"},
        {"command": "memstore flush"},
        {"command": "memstore hook outcome good"},
        {"command": "memstore hook --harness claude;notify-send done"},
        {"command": "memstore hook --harness claude\nnotify-send done"},
        {"command": "memstore hook --harness claude | tee log"},
        {"command": "memstore hook 'unclosed"},
        {"command": ["memstore", "hook"]},
        {"command": ""},
        {"type": "prompt", "prompt": "memstore hook"},
        "memstore hook",
        None,
    ],
)
def test_other_handlers_are_not(handler):
    assert not commands.is_our_handler(handler)


def test_a_group_is_ours_only_if_all_of_it_is():
    ours, theirs = {"command": "memstore hook"}, {"command": "lint"}
    groups = [[ours], [ours, theirs], [], None]
    assert [commands.is_our_group({"hooks": group}) for group in groups] == [True, False, False, False]


def test_a_server_is_known_by_what_it_runs():
    assert commands.is_our_server({"command": "/old place/memstore", "args": ["mcp"]})
    assert not commands.is_our_server({"command": "npx", "args": ["memstore", "mcp"]})
    assert not commands.is_our_server({"url": "https://example.com/mcp"})
    assert not commands.is_our_server(None)
