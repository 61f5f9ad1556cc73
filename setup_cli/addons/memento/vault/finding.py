"""Where a project says that its vault is. Hooks ask in every project, so this is light."""

import os

from setup_cli.addons.memento.vault import CONFIG, CONTEXT, DEFAULT_FOLDER, SKIP
from setup_cli.base.errors import MemstoreError
from setup_cli.base.files import is_readable


def is_skipped(root: str) -> bool:
    return os.path.lexists(os.path.join(root, SKIP))


def folder_of(root: str) -> str | None:
    """Return the vault's folder, with links resolved. The repository chooses it, so it can be anywhere."""
    for folder in (configured_folder(root), "", DEFAULT_FOLDER):
        if os.path.isfile(path := os.path.join(root, folder, CONTEXT)):
            real_folder, name = os.path.split(os.path.realpath(path))
            return real_folder if name == CONTEXT else None
    return None


def configured_folder(root: str) -> str:
    return expanded(config(root).get("memory_path", "").replace("\\", "/"))  # As a teammate on Windows wrote it.


def expanded(path: str) -> str:
    return os.path.expanduser(path.replace("\0", ""))


def logs_by_itself(root: str) -> bool:
    """Whoever gave `auto_log` a value that is no plain yes did not ask for hooks to write."""
    return config(root).get("auto_log", "on").lower() in ("true", "yes", "y", "on", "1")


def config(root: str) -> dict[str, str]:
    """For hooks. A file that cannot be read may have turned their writing off."""
    try:
        return checked_config(root)
    except MemstoreError:
        return {"auto_log": "off"}


def checked_config(root: str) -> dict[str, str]:
    path = os.path.join(root, CONFIG)
    if not is_readable(path):
        return {}
    from setup_cli.base import user_text

    with open(path, "rb") as file:
        return scalars(user_text.plain(b"".join(file.readline(1_000) for _ in range(500)), path).split("\n"))


def scalars(lines: list[str]) -> dict[str, str]:
    """The top-level `key: value` lines of YAML. Models write these files, and a strict parser refuses many."""
    found: dict[str, str] = {}
    for line in lines:
        key, has_sign, value = line.partition("=" if "=" in line.partition(":")[0] else ":")
        if has_sign and key.lstrip("\"'")[:1].isalpha():
            value = value.strip()
            is_quoted = value[:1] in ("'", '"') and value[0] in value[1:]
            bare = f" {value}".replace("\t#", " #").split(" #")[0].strip()
            name = key.strip().strip("\"'").lower().replace("-", "_")
            found[name] = value[1 : value.index(value[0], 1)] if is_quoted else bare
    return found
