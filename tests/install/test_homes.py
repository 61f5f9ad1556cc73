"""Lived-in homes, through the real command."""

import json
import re
import tomllib

import pytest

from tests.install import homes
from tests.install.support import snapshot

COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


def cases(expect):
    return [pytest.param(case, id=name) for name, case in homes.CASES.items() if case.expect == expect]


def values(name, content):
    text = content.decode("utf-8-sig")
    if name.endswith(".toml"):
        return tomllib.loads(text)
    return json.loads(re.sub(r",(?=\s*[]}])", "", COMMENT.sub(r"\1", text)) or "{}")


def holds(new, old):
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return new[: len(old)] == old if isinstance(old, list) else old in (None, new)


def only_adds(new, old):
    remaining = iter(new)
    return all(byte in remaining for byte in old.replace(b": null", b": "))


@pytest.mark.slow_cases
@pytest.mark.parametrize("case", cases("installs"))
def test_install_twice_then_uninstall(case, user, home):
    homes.build(case, home)
    before = snapshot(home)

    user.run("hooks", "install", "--harness", case.host)
    installed = snapshot(home)
    for name, old in case.files.items():
        mode, new = installed[name]
        assert mode == before[name][0]
        assert new != old
        assert only_adds(new, old)
        assert holds(values(name, new), values(name, old))
        assert b"\r\n" not in old or new.count(b"\n") == new.count(b"\r\n")
    assert {name: installed[name] for name in case.links} == case.links

    user.run("hooks", "install", "--harness", case.host)
    assert snapshot(home) == installed

    user.run("hooks", "uninstall", "--harness", case.host)
    assert snapshot(home) == before


@pytest.mark.parametrize("case", cases("refuses"))
def test_refusal_names_the_file_and_writes_nothing(case, user, home):
    homes.build(case, home)
    before = snapshot(home)
    (name,) = case.files

    done = user.run("hooks", "install", "--harness", case.host, expect=1)

    assert name in done.stderr
    is_conflict = b"<<<<<<<" in case.files[name]
    cause = "read-only" if case.modes else "merge conflict" if is_conflict else "not valid"
    assert cause in " ".join(done.stderr.split())
    assert snapshot(home) == before
