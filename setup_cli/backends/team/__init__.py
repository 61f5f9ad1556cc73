"""A team server as a back end: an outbox for writes, a local copy for hooks, and the calls that keep both current."""

from setup_cli.base.paths import Folders


def path(folders: Folders, key: str, *names: str) -> str:
    return folders.in_data("teams", key, *names)


def lock_path(folders: Folders, key: str) -> str:
    """Held by whoever takes writes out of the outbox."""
    return path(folders, key, "lock")


def copy_path(folders: Folders, key: str) -> str:
    return path(folders, key, "copy", "copy.db")


def project_record_path(folders: Folders, key: str) -> str:
    """Says which projects the copy holds, and when each was refreshed."""
    return path(folders, key, "copy", "projects.json")


def failure_path(folders: Folders, key: str) -> str:
    """Says why the last call to the server failed, until one succeeds."""
    return path(folders, key, "problem.json")
