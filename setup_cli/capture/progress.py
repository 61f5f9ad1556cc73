"""How far the worker has come with each conversation, kept between its runs."""

from dataclasses import asdict, dataclass
from typing import Self

from setup_cli import files
from setup_cli.capture.conversation import file_stem
from setup_cli.capture.turns import Turn, Turns
from setup_cli.paths import Folders

SUFFIX = ".worker.json"


@dataclass
class Progress:
    host: str
    turns: Turns
    context: str = ""
    transcript: str = ""
    offset: int = 0
    has_hook_prompts: bool = False
    # So that an item is not applied twice if the worker dies before deleting it.
    last_item: str = ""

    @classmethod
    def of(cls, folders: Folders, host: str, session: str) -> Self:
        return cls.read(file_stem(folders, host, session) + SUFFIX) or cls(host, Turns(session))

    @classmethod
    def read(cls, path: str) -> Self | None:
        """None if it is missing or damaged. The transcript is then read again, and gives the same ids."""
        stored = files.read_json(path)
        try:
            turns = stored["turns"]
            return cls(**{**stored, "turns": Turns(**{**turns, "open": turns["open"] and Turn(**turns["open"])})})
        except (KeyError, TypeError):
            return None

    def save(self, folders: Folders) -> None:
        files.write_json(file_stem(folders, self.host, self.turns.session) + SUFFIX, asdict(self))


def all_progress(folders: Folders) -> list[Progress]:
    paths = files.list_files(folders.in_data("conversations"), SUFFIX)
    return [progress for path in paths if (progress := Progress.read(path))]
