"""YAML files, as people write them: add, then remove."""

import textwrap
from functools import partial
from operator import eq
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from setup_cli.hosts.wanted_files import Item, SharedFile, Yaml
from setup_cli.install.editors.editor import CannotEdit
from setup_cli.install.shared_file import with_entries, without_entries
from tests.fuzzing import fuzz
from tests.install.editors.test_round_trip import history, round_trip
from tests.install.support import runs_memstore

OURS = "/data/it's #1: é.md"
SERVER = {"name": "memstore", "command": "/bin/memstore", "args": ["mcp"]}
READ = Item(("read",), OURS, partial(eq, OURS), names_us=True, or_single=True)


def wanted(server=SERVER):
    return SharedFile(Path("a.yml"), "", Yaml(), (READ, Item(("servers",), server, runs_memstore, named_by="name")))


def values(content):
    return YAML(typ="safe", pure=True).load(content.decode("utf-8-sig")) or {}


def with_ours(old, server=SERVER):
    read = [old["read"]] if isinstance(old.get("read"), str) else old.get("read") or []
    return old | {"read": [*read, OURS], "servers": [*(old.get("servers") or []), server]}


EMPTY = ["", " ~", "   null", " NULL  # none yet", " # none yet", " []", " [ ]", " [] # c", " [\n  ]", " [ # c\n  ]"]
READS = [
    *(" A.md", "  'A #1.md'  # mine", ' "A.md"', " a, b.md", "\n  A.md", " >-\n  A.md", " C:\\rules\\A.md", " ''"),
    *(" [A.md]", " [ A.md, 'B' ] # c", " [A.md,]", " [\n  A.md, # c\n  B.md\n  ]", " &files [A.md]", " [*base]"),
    *("\n- A.md", "\n    -   A.md # c\n\n    # - B.md", " &files # c\n  - A.md\n  - *base", " !!seq\n- A.md\n-"),
]
SERVERS = [
    "\n- name: a\n  args: [x]",
    "\n  - name: a\n    env:\n      A: b # c\n  # - name: old",
    "\n  -\n    name: a\n    args:\n    - x",
    "\n  - {name: a}\n  - uses: b/c\n    with:",
    "\n  - name: a\n    note: |+\n      text\n\n  - name: b",
    " [{name: a}, {name: b, args: []}]",
]
OTHERS = [
    *("model: gpt  # c", "on: yes", "empty:", "'quoted key': 1.10", "day: 2026-01-02", "? explicit\n: key", "# c", ""),
    *("prompt: |\n  read: x\n  # no comment", "kept: |+\n  text\n", "folded: a\n  b", "nested:\n  read: [x]\n  b:"),
    *("defaults: &d {a: 1}\nuses:\n  <<: *d", "list:\n- a\n- - b", "emoji: 🙂"),
]


@st.composite
def files(draw):
    parts = draw(st.lists(st.sampled_from(OTHERS), max_size=4, unique=True))
    for key, spellings in (("read", READS), ("servers", SERVERS)):
        if draw(st.integers(0, 3)):
            parts.append(draw(st.sampled_from([key, f'"{key}"'])) + ":" + draw(st.sampled_from(spellings + EMPTY)))
    body = "\n".join(draw(st.permutations(parts)))
    if "*base" in body:
        body = f"base: &base B.md\n{body}"
    body = textwrap.indent(body, draw(st.sampled_from(["", "", " "])))
    if not draw(st.integers(0, 7)):
        body = draw(st.sampled_from(["{}", "{ }", "{a: 1}", "{read: A, b: 2}", '{\n  "read": [],\n  servers: ~,\n}']))
    head = draw(st.sampled_from(["", "", "---\n", "# c\n--- # c\n", "%YAML 1.1\n---\n", "\n\n"]))
    tail = draw(st.sampled_from(["", "\n", "\n", "\n\n", "\n# end", *(["\n...\n"] if "---" in head else [])]))
    text = (head + body + tail).replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    return draw(st.sampled_from([b"", b"\xef\xbb\xbf"])) + text.encode()


@pytest.mark.slow
@fuzz(150)
@given(files())
@example(b"read: >-\r\n  A.md")
@example(b"read: # c\r\n  a, b.md")
def test_add_then_remove(original):
    assert values(round_trip(wanted(), original)) == with_ours(values(original))


@fuzz(40)
@given(files())
def test_upgrade_that_changes_our_entry(original):
    old = wanted(SERVER | {"old": 1, "env": {"A": "b"}})
    server = SERVER | {"command": "/new place/memstore", "args": ["mcp", "no"], "cwd": {"a": ["b"]}}
    new = wanted(server)

    installed, record = with_entries(old, original, history(old))
    upgraded, record = with_entries(new, installed, history(new, record))

    assert values(upgraded) == with_ours(values(original), server)
    assert without_entries(new, upgraded, history(new, record)) == original


@pytest.mark.parametrize(
    ("original", "installed"),
    [
        ("read: A.md  # mine\n", "read: [A.md, /ours.md]  # mine\n"),
        ("read:\n- A.md\n# Models\nmodel: x\n", "read:\n- A.md\n- /ours.md\n# Models\nmodel: x\n"),
        ("read:  # none\nmodel: x", "read:  # none\n  - /ours.md\nmodel: x"),
        ("# Models\nmodel: x\n", "# Models\nmodel: x\nread:\n  - /ours.md\n"),
    ],
)
def test_our_line_takes_the_files_style(original, installed):
    file = SharedFile(
        Path("a.yml"), "", Yaml(), (Item(("read",), "/ours.md", partial(eq, "/ours.md"), or_single=True),)
    )

    assert round_trip(file, original.encode()).decode() == installed


@pytest.mark.parametrize(
    ("original", "edit", "left"),
    [
        ("read: A.md\n", ('.md"]', '.md", B.md]'), "read: [A.md, B.md]\n"),
        ("read: A.md\n", ('.md"]', '.md" # why\n  ]'), "read: [A.md # why\n  ]\n"),
        ("a: 1\n", ("servers:", "  - B.md\nservers:"), "a: 1\nread:\n  - B.md\n"),
        ("a: 1\n", ("- mcp\n", "- mcp\n  - name: b\nc: 2\n"), "a: 1\nservers:\n  - name: b\nc: 2\n"),
        ("read:\n- A.md\n", ('.md"', '.md" # why'), "read:\n- A.md\n# why\n"),
    ],
)
def test_what_the_user_adds_later_stays(original, edit, left):
    installed, record = with_entries(wanted(), original.encode(), history(wanted()))
    edited = installed.decode().replace(*edit).encode()

    assert without_entries(wanted(), edited, history(wanted(), record)).decode() == left


@pytest.mark.parametrize(
    ("content", "reason", "line"),
    [
        ("a: 1\nb: [", "not valid YAML", 2),
        ("a: 1\n\tb: 2\n", "not valid YAML", 2),
        ("a:\n\tb: 2\n", "a tab stands", 2),
        ("key: sk-1\nkey: sk-2\n", 'duplicate key "key"$', 2),
        ("a: 1\n---\nb: 2\n", "more than one document", 2),
        ("a: !mine 1\n", "not valid YAML", 1),
        ("password: *hunter2\n", "undefined alias$", 1),
        ("password: !hunter2\n", "constructor for the tag$", 1),
        ("password: !!bool hunter2\n", "does not fit its tag$", None),
        ("a: 2026-13-45\n", "not valid YAML", None),
        ("- a\n", "should be a set of keys", 1),
        ("a: 1\nread: 5\n", "read should be a list", 2),
        ("a: &a [A.md]\nread: *a\n", "read is an alias", 2),
        ("read: &a A.md\nb: *a\n", "has an anchor", 1),
        ("read: &a [A.md]\nb: *a\n", "without changing something else", None),
        ("a: &a {read: [A.md]}\n<<: *a\n", "merged in", None),
        ("a: &a [*a, *a]\n", "aliases stand for more", None),
        ("servers:\n- name: memstore\n  command: other\n", "already lists a memstore", 2),
    ],
)
def test_refusal(content, reason, line):
    with pytest.raises(CannotEdit, match=reason) as refused:
        with_entries(wanted(), content.encode(), history(wanted()))

    assert refused.value.line == line
