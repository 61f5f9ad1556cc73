"""Where memstore keeps its own files.

Hosts strip XDG_* from some children, so the folders are resolved once and recorded at a path that depends
on the home folder alone. Hooks, the bridge and the terminal all read that record.
"""

from __future__ import annotations

import os

from setup_cli import files

HOME_VARIABLE = "MEMSTORE_HOME"


class Folders:
    def __init__(self, config: str, data: str, *, chosen_by_variable: bool = False) -> None:
        self.config = config
        self.data = data
        self.chosen_by_variable = chosen_by_variable

    def in_data(self, *names: str) -> str:
        return os.path.join(self.data, *names)

    @property
    def config_file(self) -> str:
        return os.path.join(self.config, "config.toml")

    @property
    def database(self) -> str:
        return self.in_data("memory.db")

    @property
    def digest(self) -> str:
        """The general memories as text, for a host that can only be given a file to read."""
        return self.in_data("general-memories.md")

    @property
    def has_memories(self) -> str:
        """An empty file that exists while the store holds anything, for those who cannot afford to open that."""
        return self.in_data("has-memories")

    @property
    def has_tasks(self) -> str:
        """Likewise, while it holds a task."""
        return self.in_data("has-tasks")

    @property
    def server_database(self) -> str:
        """A team's, where this machine runs its server."""
        return self.in_data("server.db")

    @property
    def record(self) -> str:
        """The file which says that these folders are the user's choice."""
        return self.in_data("folders.json") if self.chosen_by_variable else _default_record()


def locate(*, started_by_host: bool = False) -> Folders:
    """Find the folders without writing anything.

    A repository can set the environment of a host's children. There, MEMSTORE_HOME cannot lead away from an
    existing installation unless the user has already used that folder from a terminal.
    """
    recorded = files.read_json(_default_record())
    if variable := os.environ.get(HOME_VARIABLE):
        home = os.path.abspath(os.path.expanduser(variable))
        chosen = Folders(home, home, chosen_by_variable=True)
        if not (started_by_host and recorded) or _is_recorded(chosen):
            return chosen
    if "config" in recorded and "data" in recorded:
        return Folders(recorded["config"], recorded["data"])

    import platformdirs

    return Folders(
        platformdirs.user_config_dir("memstore", appauthor=False),
        platformdirs.user_data_dir("memstore", appauthor=False),
    )


def prepare(folders: Folders) -> None:
    """Create the data folder and record the choice. Call it before the first write."""
    if _is_recorded(folders):
        return
    wanted = (folders.data, folders.config, os.path.dirname(folders.record))
    created = {parent for folder in wanted for parent in _missing_folders(folder)}
    created.update(files.read_json(folders.record).get("created", ()))
    files.make_private_folder(folders.data)
    inode = os.stat(folders.data).st_ino
    record = {"config": folders.config, "data": folders.data, "inode": inode, "created": sorted(created)}
    files.write_json(folders.record, record, durable=True)


def created_folders(folders: Folders) -> list[str]:
    """The folders that did not exist before memstore needed them, deepest first."""
    return sorted(files.read_json(folders.record).get("created", ()), reverse=True)


def _default_record() -> str:
    return os.path.join(os.path.expanduser("~"), ".config", "memstore", "folders.json")


def _is_recorded(folders: Folders) -> bool:
    # The inode is what a record committed to a repository cannot know.
    try:
        return bool(files.read_json(folders.record).get("inode") == os.stat(folders.data).st_ino)
    except OSError:
        return False


def _missing_folders(folder: str) -> list[str]:
    return [] if os.path.lexists(folder) else [folder, *_missing_folders(os.path.dirname(folder))]
