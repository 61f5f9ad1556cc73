"""Reads and edits config.toml."""

import codecs
import os
import re
from pathlib import Path
from typing import Any

from setup_cli.base import files, toml_text, user_text
from setup_cli.base.errors import MemstoreError
from setup_cli.base.lines import BOM
from setup_cli.base.settings.options import option_named

_CAPTURE_NOT_ON = re.compile(rb"(?i)(?:\A|[\r\n])[^\w#\r\n]*+(?:\w+[._])?capture\b(?!\W*+(?:on|true|yes|1)\b)")


def read(path: str) -> tuple[dict[str, Any] | None, list[str]]:
    """The good values, or None if the file cannot be parsed at all, and a message for each fault."""
    try:
        written = toml_text.loads(user_text.plain(_read_bytes(path), path))
    except user_text.NotUtf8 as error:
        return None, [str(error)]
    except OSError as error:
        return None, [f"{path} cannot be read: {error.strerror}. Correct that, or delete it."]
    except (ValueError, RecursionError) as error:
        return None, [f"{path} is not valid TOML: {error}. Correct the file, or delete it. {toml_text.REMEDY}."]
    values, problems = {}, []
    for name, given in written.items():
        try:
            values[name] = option_named(name).parse(given, name)
        except MemstoreError as error:
            problems.append(f"{path}: {error}")
    return values, problems


def means_to_stop_capture(path: str) -> bool:
    """For a file with faults: whether a line, however it is written, gives `capture` anything but "on"."""
    try:
        return bool(_CAPTURE_NOT_ON.search(_read_bytes(path).replace(b"\0", b"")))
    except OSError:
        return False


def write(path: str, name: str, value: Any) -> None:
    """Set one key, keeping the user's comments, line ends and link."""
    import tomlkit

    values, problems = read(path)
    if values is None:
        raise MemstoreError(problems[0])
    before = _read_bytes(path)
    text = re.sub(r"\r(?!\n)", "\n", before.decode().replace(BOM, ""))
    line_end = "\r\n" if "\r\n" in text else "\n"
    document = tomlkit.parse(text + line_end if text and not text.endswith("\n") else text)
    item = tomlkit.item(value)
    item.trivia.trail = line_end  # A line that is there already keeps its own.
    document[name] = item
    encoding = "utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8"
    files.write_private(os.path.realpath(path), document.as_string().encode(encoding), durable=True)


def _read_bytes(path: str) -> bytes:
    return Path(path).read_bytes() if os.path.exists(path) else b""
