"""One host's plugin folder: its own files, the skills and the launcher."""

from pathlib import Path

from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import HOME_VARIABLE
from setup_cli.hosts import plugin, program_paths, templates
from setup_cli.hosts.config import Site
from setup_cli.hosts.wanted_files import OwnFile

_PROGRAM, _HOME = "program", "home"


def files(host: plugin.HostPlugin, folder: Path, settings: dict[str, str], direct: Site | None = None) -> list[OwnFile]:
    """The plugin's files. `settings` tell the launcher where the program is, or where to get it."""
    for value in settings.values():
        if "\n" in value:
            raise MemstoreError(f"A plugin cannot name {value!r}, which has a line break. Use another folder.")
    text = "".join(f"{key}={value}\n" for key, value in settings.items())
    # Claude Code runs the first in Git Bash, and that leaves an install to the second.
    launchers = () if direct else (plugin.LAUNCHER, plugin.WINDOWS_LAUNCHER)
    return [
        *host.files(folder, direct),
        *(templates.verbatim(folder / name, "plugin", name) for name in launchers),
        *([OwnFile(folder / plugin.LAUNCHER_SETTINGS, "plugin", text.encode())] if text else []),
        *templates.skills(folder / "skills"),
    ]


def for_this_machine(host: plugin.HostPlugin, site: Site) -> list[OwnFile]:
    settings = {_PROGRAM: program_paths.from_home(site.launcher, "~")}
    if home := program_paths.variables(site).get(HOME_VARIABLE):
        settings[_HOME] = home
    return files(host, host.folder(), settings, site if site.platform == "win32" else None)


def chosen_home(folder: Path) -> str:
    """The MEMSTORE_HOME that a plugin from setup was written under, if any."""
    lines = (folder / plugin.LAUNCHER_SETTINGS).read_text("utf-8", "replace").split("\n")
    return next((line.partition("=")[2] for line in lines if line.startswith(f"{_HOME}=")), "")


def is_from_setup(folder: Path) -> bool:
    """Whether setup wrote this plugin. A marketplace's never names the program."""
    settings = folder / plugin.LAUNCHER_SETTINGS
    return settings.is_file() and settings.read_bytes().startswith(f"{_PROGRAM}=".encode())
