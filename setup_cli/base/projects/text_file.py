"""Reads the small text files of git and SSH, where any fault counts as an empty file."""

import os


def read(path: str, limit: int = 1_000_000) -> str:
    try:
        if not os.path.isfile(path):  # Opening a pipe would wait.
            return ""
        with open(path, "rb") as file:
            return os.fsdecode(file.read(limit)).removeprefix("\ufeff")
    except (OSError, ValueError):
        return ""
