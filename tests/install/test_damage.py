"""Files with slips in them, and files damaged at random."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from setup_cli.hosts.wanted_files import Json, Required, Toml, Yaml
from setup_cli.install.editors.document import Document
from setup_cli.install.editors.editor import CannotEdit
from setup_cli.install.shared_file import with_entries, without_entries
from tests.fuzzing import fuzz
from tests.install import homes
from tests.install.editors import test_yaml, texts
from tests.install.editors.test_round_trip import history
from tests.install.support import EMPTY_GROUP, hook, rule, server, shared

JSON_FILE = shared(Path("a.json"), Required(("version",), 1), hook(placeholder=EMPTY_GROUP), server(), rule())
TOML_FILE = shared(Path("a.toml"), server(), rule())
PIECES = [
    *(each.encode() for each in "{}[],:=.\"'\\#/*&!|>-?%@~ \t\n\r\0\f\x85\xa0\u2028\ufeff0a"),
    *(b"", b"", b"\xff", b"\r\n", b"//", b"/*", b"*/", b'"""', b"'''", b"[[", b"]]", b"- ", b": ", b"<<: ", b"\n---\n"),
    *(b"null", b"servers", b"memstore", b"read", b"\\ud800", b"1e999", b"!!str ", b"&a ", b"*a", b"\n  ", b"\n...\n"),
]
YAML_SAMPLE = b"model: sonnet\nread:\n  - A.md\n"
SAMPLES = [(Json(), homes.CURSOR_MCP), (Toml(), homes.CODEX_CONFIG), (Yaml(), YAML_SAMPLE)]


@st.composite
def damaged(draw, files):
    content, chance = draw(files), draw(st.randoms(use_true_random=True))
    for _ in range(chance.randint(1, 3)):
        at = chance.randint(0, len(content))
        content = content[:at] + chance.choice(PIECES) + content[at + chance.choice([0, 0, 1, 1, 4]) :]
    return content


@pytest.mark.parametrize(
    ("file", "files"),
    [
        (JSON_FILE, texts.jsonc(comments=True, trailing_commas=True).map(lambda drawn: drawn[0])),
        (TOML_FILE, texts.toml()),
        (test_yaml.wanted(), test_yaml.files()),
    ],
    ids=["json", "toml", "yaml"],
)
@fuzz(150)
@given(st.data())
def test_a_damaged_file_is_refused_or_comes_back_to_the_byte(file, files, data):
    original = data.draw(damaged(files))
    try:
        installed, record = with_entries(file, original, history(file))
    except CannotEdit as refusal:
        assert refusal.reason.isprintable()
    else:
        assert with_entries(file, installed, history(file, record))[0] == installed
        assert without_entries(file, installed, history(file, record)) == original


@pytest.mark.parametrize(("syntax", "clean"), SAMPLES, ids=["json", "toml", "yaml"])
@pytest.mark.parametrize(
    ("slip", "reason", "line"),
    [
        (lambda text: f"```\n{text}```\n", "``` lines", 1),
        (lambda text: text.replace("\n", "\n<<<<<<< HEAD\n", 1), "merge conflict", 2),
        (lambda text: text + "\0" * 9, "NUL bytes", None),
        (lambda text: text.encode("utf-16-le").decode(), "NUL bytes", 1),
    ],
    ids=["fence", "conflict", "crash", "utf-16"],
)
def test_a_slip_in_any_syntax_is_named(syntax, clean, slip, reason, line):
    with pytest.raises(CannotEdit, match=reason) as refused:
        Document(syntax, slip(clean.decode()).encode())
    assert refused.value.line == (line or clean.count(b"\n") + 1)


@pytest.mark.parametrize(
    ("syntax", "text", "reason", "line"),
    [
        (Json(), '{"a": "\xa0",\n\n\n\xa0"b": 1}', "no-break space", 4),
        (Toml(), "a = 1\nb =\xa02\n", "no-break space", 2),
        (Yaml(), "model:\xa0sonnet\nread: A.md\n", "no-break space", 1),
        (Json(), "{\n“a”: 1}", "curly quotes", 2),
        (Toml(), "a = “b”", "curly quotes", 1),
        (Json(), '{"a": 1,\n\u200b"b": 2}', "invisible character", 2),
        (Toml(), "a = 1\rb = 2\r", "CR alone", 1),
        # In a text they are no slip, and must not be blamed.
        (Json(), '{"a": "“x”\xa0"\n"b": 1}', "expecting ','", 2),
    ],
)
def test_a_character_that_looks_right_is_named(syntax, text, reason, line):
    with pytest.raises(CannotEdit, match=reason) as refused:
        Document(syntax, text.encode())
    assert refused.value.line == line
