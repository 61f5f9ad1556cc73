"""A request to join that waits for an admin, remembered so that a bare `memstore login` can finish it."""

from dataclasses import asdict, dataclass

from setup_cli.auth.coverage import Coverage
from setup_cli.base import files
from setup_cli.base.paths import Folders


@dataclass(frozen=True)
class Pending:
    server: str
    org: str
    person: str
    coverage: Coverage
    emailed: bool = False


def load(folders: Folders, server: str | None = None) -> Pending | None:
    stored = files.read_json(_path(folders))
    if not stored or server not in (None, stored["server"]):
        return None
    coverage = Coverage(**stored["coverage"])
    return Pending(stored["server"], stored["org"], stored["person"], coverage, stored.get("emailed", False))


def save(folders: Folders, pending: Pending) -> None:
    files.write_json(_path(folders), asdict(pending), durable=True)


def clear(folders: Folders) -> None:
    files.remove(_path(folders))


def _path(folders: Folders) -> str:
    return folders.in_data("sign-ins", "pending.json")
