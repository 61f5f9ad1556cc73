"""What setup writes for Cline. Of a skill it shows the model only the name, so it gets a rule."""

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from setup_cli.hosts import hookless
from setup_cli.hosts.config import Signs, Site, moved_by
from setup_cli.hosts.finding import Finding
from setup_cli.hosts.program_paths import THROUGH_SH
from setup_cli.hosts.vscode.config import user_folder
from setup_cli.hosts.wanted_files import WantedFile

_SETTINGS = Path("settings", "cline_mcp_settings.json")


def signs() -> Signs:
    return Signs(("cline",), (_folder(), _extension_folder(sys.platform)))


def mcp_file() -> Path:
    return _mcp_files(sys.platform)[0]


def wanted(site: Site) -> list[WantedFile]:
    # The CLI reads both folders of rules, the extension only the one in Documents.
    has_extension = _extension_folder(site.platform).is_dir()
    rules = Path.home() / "Documents" / "Cline" / "Rules" if has_extension else _folder() / "rules"
    servers = [hookless.server_file(site, path, "cline/mcp.json", THROUGH_SH) for path in _mcp_files(site.platform)]
    return [*servers, hookless.rule(rules / "memstore.md")]


def check(site: Site) -> Iterable[Finding]:
    return hookless.server_switch(site, *_mcp_files(site.platform))


def _mcp_files(platform: str) -> list[Path]:
    of_cli = moved_by("CLINE_MCP_SETTINGS_PATH", moved_by("CLINE_DATA_DIR", _folder() / "data") / _SETTINGS)
    extension = _extension_folder(platform)
    if not extension.is_dir():
        return [of_cli]
    has_cli = _folder().is_dir() or of_cli.exists() or shutil.which("cline")
    return [extension / _SETTINGS, *([of_cli] if has_cli else [])]


def _folder() -> Path:
    return moved_by("CLINE_DIR", Path.home() / ".cline")


def _extension_folder(platform: str) -> Path:
    return user_folder(platform) / "globalStorage" / "saoudrizwan.claude-dev"
