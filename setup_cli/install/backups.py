"""Private copies of each file that we change: as we first found it, and before our latest change."""

import hashlib
import os
from pathlib import Path

from setup_cli import files
from setup_cli.install import receipt
from setup_cli.paths import Folders


def folder(folders: Folders) -> Path:
    return Path(folders.in_data(receipt.FOLDER, "backups"))


def keep(folders: Folders, path: Path, content: bytes) -> None:
    name = f"{path.name.lstrip('.')}.{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}"
    first, latest = (folder(folders) / f"{name}.{age}" for age in ("first", "latest"))
    for unfinished in files.list_files(str(folder(folders)), files.TEMPORARY_SUFFIX):
        files.remove(unfinished)
    files.write_private(str(latest if first.exists() else first), content, durable=True)
