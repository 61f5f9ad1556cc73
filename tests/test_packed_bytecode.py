"""The one file of bytecode that the installers pack, tried on a copy of the program."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import setup_cli

REPORT = """
import json, setup_cli.base.tool_names as ours
print(ours.SERVER, *(module.__spec__.cached.endswith(".bin") for module in (ours, json)), ours.__file__)
"""


def run(folder, *arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def imported(folder):
    return run(folder, "-S", "-c", f"import setup_cli{REPORT}").split(maxsplit=3)


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packed")
    shutil.copytree(Path(setup_cli.__file__).parent, folder / "setup_cli", ignore=shutil.ignore_patterns("*.bin"))
    run(folder, "-m", "setup_cli.install.program.pack_bytecode")
    return folder


@pytest.fixture
def program(packed, tmp_path):
    return shutil.copytree(packed, tmp_path / "moved")


def pack_of(program):
    [pack] = program.glob("setup_cli/__pycache__/packed.*")
    return pack


def test_our_modules_and_pythons_come_from_the_pack_wherever_it_has_moved(program):
    assert imported(program) == ["memstore", "True", "True", str(program / "setup_cli/base/tool_names.py")]


@pytest.mark.parametrize(("added", "later"), [("", 10), ("# more", 0)], ids=["date", "size"])
def test_a_release_that_pip_installs_over_it_is_read_anew(program, added, later):
    source, top = program / "setup_cli/base/tool_names.py", program / "setup_cli/__init__.py"
    source.write_text(source.read_text().replace('"memstore"', '"another"'))
    before = top.stat()
    top.write_text(top.read_text() + added)
    os.utime(top, (before.st_atime, before.st_mtime + later))
    assert imported(program)[:3] == ["another", "False", "False"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda whole: whole[:100],
        lambda whole: whole[:-1],
        lambda whole: bytes(len(whole)),
        lambda whole: whole[: (start := 4 + int.from_bytes(whole[:4]))] + bytes(len(whole) - start),
        lambda whole: whole.replace(sys.version.encode(), sys.version.encode()[::-1]),
    ],
    ids=["empty", "index cut short", "code cut short", "zeros", "code of zeros", "of another Python"],
)
def test_an_unsound_pack_is_passed_over(program, damage):
    pack_of(program).write_bytes(damage(pack_of(program).read_bytes()))
    assert imported(program)[:3] == ["memstore", "False", "False"]


def test_packing_again_replaces_it(program):
    pack_of(program).write_bytes(b"")
    run(program, "-m", "setup_cli.install.program.pack_bytecode")
    assert imported(program)[1:3] == ["True", "True"]
