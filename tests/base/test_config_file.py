"""config.toml as people save it."""

from pathlib import Path

import pytest

from setup_cli.base import paths, settings
from setup_cli.base.errors import MemstoreError
from setup_cli.base.settings import config_file
from setup_cli.memory.learning import schema


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "capture = false\nrecall_limit = 9\n"),
        ("recall_limit = 3 # few", "recall_limit = 9 # few\ncapture = false\n"),
        ("\ufeff# Mine\r\ncapture = 'ON'", "\ufeff# Mine\r\ncapture = false\r\nrecall_limit = 9\r\n"),
        ("# a\n# b\r\nrecall_limit = '3'\n", "# a\n# b\r\nrecall_limit = 9\ncapture = false\r\n"),
    ],
)
def test_setting_a_key_keeps_every_other_line(tmp_path, before, after):
    path = tmp_path / "config.toml"
    path.write_bytes(before.encode())
    config_file.write(str(path), "capture", False)
    config_file.write(str(path), "recall_limit", 9)
    assert path.read_bytes() == after.encode()
    assert config_file.read(str(path)) == ({"capture": False, "recall_limit": 9}, [])


def test_a_number_may_be_spelled_otherwise(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text('recall_limit = 12.0\ncontext_max_chars = "8_000"\nadvice_useful_min = 1e-5\n')
    assert config_file.read(str(path)) == (
        {"recall_limit": 12, "context_max_chars": 8000, "advice_useful_min": 1e-5},
        [],
    )


def test_an_endless_key_is_refused_unparsed(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text("a." * 20_000 + "a = 1\n")
    values, [problem] = config_file.read(str(path))
    assert values is None
    assert "nested more than 100 levels" in problem


@pytest.mark.parametrize(
    ("content", "captures"),
    [
        (b"capture = off\n", False),
        (b"recall_limit = 3\nCapture: False", False),
        (b'capture = "of"\n', False),
        (b"[settings]\ncapture = false\n", False),
        (b"# r\xe9glages\ncapture = false\n", False),
        ("capture = false\r\n".encode("utf-16"), False),
        (b"capture = on\n", True),
        (b"# capture = false\nrecall = first\n", True),
        (b"capture = true\nrecall_limit = 0\n", True),
    ],
)
def test_a_slip_in_turning_capture_off_does_not_leave_it_on(home, content, captures):
    folders = paths.locate()
    Path(folders.config_file).parent.mkdir(parents=True, exist_ok=True)
    Path(folders.config_file).write_bytes(content)
    chosen = settings.load_for_host(folders)
    assert (chosen.capture, bool(chosen.problems)) == (captures, True)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (rb'insights_root = "/backup\notes"', "Put the path in single quotes"),
        (rb'semantic = "/models\best"', "Put the path in single quotes"),
        (b"recall = first", "straight quotes"),
        (b"recall_limit = 3\n# r\xe9glages", "not UTF-8 text (line 2). Save it as UTF-8"),
    ],
)
def test_a_slip_is_named_with_its_remedy(tmp_path, content, words):
    (path := tmp_path / "config.toml").write_bytes(content)
    values, [problem] = config_file.read(str(path))
    assert not values
    assert words in problem


def test_a_schema_in_another_encoding_is_named_with_its_remedy(tmp_path):
    (path := tmp_path / "schema.toml").write_text("[learning]", "utf-16")
    with pytest.raises(MemstoreError, match=r"not UTF-8 text .* Save it as UTF-8"):
        schema.read(str(path))
