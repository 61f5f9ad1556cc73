"""ReMe's own plugin for Claude Code: its settings, and whether it is recording."""

import re
from pathlib import Path

from setup_cli.hosts import commands, inspection
from setup_cli.hosts.claude import config
from setup_cli.hosts.config import repository_root
from setup_cli.hosts.events import mapping
from setup_cli.hosts.finding import Spot

_ITS_NAME = re.compile(r"(?i)(?<![a-z0-9])reme(?![a-z0-9])")

SWITCH_OFF = "Disable ReMe's plugin under /plugin in Claude Code, or remove its hooks; memstore does their work."


def settings_file() -> Path:
    return config.own_folder() / "reme" / "config.json"


def recording() -> Spot | None:
    """Return the setting that turns it on, as a plugin or as a hook."""
    if mapping(inspection.plain_json(settings_file())).get("auto_memory") is False:
        return None
    project = repository_root() / ".claude"
    decided: set[str] = set()
    for path in (project / "settings.local.json", project / "settings.json", config.hooks_file()):
        values = inspection.plain_json(path)
        for name, is_on in mapping(values, "enabledPlugins").items():
            if is_on and name not in decided and _ITS_NAME.search(name.partition("@")[0]):
                return Spot(path, "enabledPlugins", name)
            decided.add(name)
        for event, spot, handler in inspection.handlers(path, values):
            line = commands.hook_line(handler).replace(str(Path.home()), "")
            if event in ("Stop", "SessionEnd") and not commands.is_our_handler(handler) and _ITS_NAME.search(line):
                return spot
    return None
