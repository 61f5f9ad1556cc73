"""Text and keys on stdin, as shells and editors save them."""

import json
import subprocess

import pytest

from tests.agent import texts

WORDS = "[D] Le café ferme — invalidates if it moves"
MODEL = ("model", "set", "m", "--url", "http://127.0.0.1:9/v1", "--key-stdin")


def pipe(user, content, *arguments):
    return subprocess.run([user.program, *arguments], input=content, env=user.env, cwd=user.repo, capture_output=True)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("command", [("remember", "-"), ("task", "add", "-"), MODEL])
def test_another_encoding_is_refused(user, command, encoding):
    done = pipe(user, WORDS.encode(encoding), *command)
    assert (done.returncode, done.stderr) == (1, b"Error: Stdin is not UTF-8 text (line 1). Save it as UTF-8.\n")
    assert texts(user) == []


def test_marks_and_line_ends_are_not_kept(user):
    assert pipe(user, "\ufeffLe café\r\n\ufeffferme\r\n".encode(), "remember", "-").returncode == 0
    assert texts(user) == ["Le café\nferme"]


@pytest.mark.parametrize("saved", ["\ufeffabc-123\r\n", "\nabc-123\nuser: me\n", '"abc-123" \r\n'])
def test_a_models_key_is_its_first_line_without_quotes(user, saved):
    user.run(*MODEL, stdin=saved)
    assert json.loads((user.data / "model.json").read_text())["key"] == "abc-123"
