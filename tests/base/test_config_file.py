"""config.toml as people save it."""

import pytest

from setup_cli.base.settings import config_file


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
