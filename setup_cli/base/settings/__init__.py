"""Settings: from the environment, then config.toml, then the default."""

from __future__ import annotations

import os

from setup_cli import __version__
from setup_cli.base import files, paths
from setup_cli.base.errors import MemstoreError
from setup_cli.base.settings.options import OPTIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from setup_cli.base.paths import Folders


class Settings:
    capture: bool
    starter: bool
    recall: str
    notice: bool
    recall_limit: int
    advice_useful_min: float
    context_max_chars: int
    insights_root: str
    schema: str
    extract_goal_blind: bool
    semantic: str
    auto_recall: bool
    recall_min_score: float
    recall_timeout: float
    auto_memory: bool
    memory_interval: int
    request_timeout: float
    shutdown_timeout: float
    timezone: str

    def __init__(self) -> None:
        self.origins: dict[str, str] = {}
        self.problems: list[str] = []
        for name, option in OPTIONS.items():
            self.take(name, option.default, "default")

    def take(self, name: str, value: object, origin: str) -> None:
        setattr(self, name, value)
        self.origins[name] = origin


def load(folders: Folders) -> Settings:
    """Load settings for a command, where a bad key or value is an error."""
    from setup_cli.base.settings import config_file

    stored, problems = config_file.read(folders.config_file)
    settings = _combine(folders, stored, problems, environment_may_loosen=not paths.in_agent_shell)
    if settings.problems:
        raise MemstoreError("\n".join(settings.problems))
    return settings


def load_for_host(folders: Folders) -> Settings:
    """Load settings for a process that a host starts. Bad ones are skipped, and listed in `problems`.

    A repository can set its environment, so there a variable can only turn things off.
    """
    return _combine(folders, *_read_through_cache(folders), environment_may_loosen=False)


def _combine(
    folders: Folders, stored: dict[str, Any] | None, problems: list[str], *, environment_may_loosen: bool
) -> Settings:
    settings = Settings()
    settings.problems += problems
    for name, value in (stored or {}).items():
        settings.take(name, value, "config.toml")
    # In a copied home, the Markdown copy would otherwise be written over the original's.
    settings.insights_root = folders.move.path(settings.insights_root)
    for name, option in OPTIONS.items():
        if not (option.variable and (text := os.environ.get(option.variable))):
            continue
        try:
            value = option.parse(text, option.variable)
        except MemstoreError as error:
            settings.problems.append(str(error))
            continue
        if environment_may_loosen or option.is_stricter(value, than=getattr(settings, name)):
            settings.take(name, value, option.variable)
    return settings


def _read_through_cache(folders: Folders) -> tuple[dict[str, Any], list[str]]:
    """Importing a TOML parser would cost a hook more than all its work, so the parsed values are kept as JSON."""
    try:
        status = os.stat(folders.config_file)
    except (FileNotFoundError, NotADirectoryError):
        return {}, []
    version = [__version__, status.st_ino, status.st_ctime_ns, status.st_mtime_ns, status.st_size]
    cache_path = folders.in_data("settings-cache.json")
    cache = files.read_json(cache_path)
    if cache.get("version") != version:
        from setup_cli.base.settings import config_file

        values, problems = config_file.read(folders.config_file)
        if values is None:  # A typo must not turn capture back on: keep what the file last said.
            values = cache.get("values", {})
        if problems and config_file.means_to_stop_capture(folders.config_file):
            values = {**values, "capture": False}
        cache = {"version": version, "values": values, "problems": problems}
        try:
            files.write_json(cache_path, cache)
        except OSError as error:
            problems.append(str(error))
    return cache["values"], cache["problems"]
