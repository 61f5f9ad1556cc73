"""Replaces the program, by the means that installed it."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from setup_cli.base import paths, shell
from setup_cli.base.errors import MemstoreError
from setup_cli.install import launcher
from setup_cli.install.program import origin, script
from setup_cli.install.program.origin import Origin
from setup_cli.install.program.source_files import DISTRIBUTION


def upgrade(current: Origin, source: str | None, more_extras: list[str]) -> tuple[Path, bool]:
    """Returns the command, and whether it was installed anew."""
    if not (source or current.source):
        raise MemstoreError("There is no record of where this memstore came from. Name a source with --source.")
    if original := paths.locate().move.original_with(str(current.environment)):
        raise MemstoreError(
            f"This home folder is a copy, and still starts the memstore in {original}. Run {shell.INSTALLER} here."
        )
    command = current.bin / launcher.PROGRAM if current.bin else launcher.find()
    extras = ",".join(sorted({*current.extras, *more_extras}))
    choices = {"SOURCE": source} if source else {"SOURCE": current.source, "SHA256": current.sha256}
    if current.installer != shell.INSTALLER:
        _by_tool_manager(current, command, choices | {"EXTRAS": extras})
        return command, True

    text = script.plain()
    if current.server and not source:
        text, choices = script.fetch(current.server), {}
        if f"#sha256={current.sha256}" in text and set(more_extras) <= set(current.extras):
            return command, False
    places = {"INSTALL_DIR": str(command.parent), "PROGRAM_DIR": str(current.environment.parent)}
    script.run(text, choices | places | {"EXTRAS": extras})
    return command, True


def renew_launcher(current: Origin) -> None:
    """Rewrite the launcher that an earlier install.sh wrote. One outside this home folder may be another's."""
    root = current.environment.parent
    is_at_home = current.bin and all(each.is_relative_to(Path.home()) for each in (root, current.bin))
    if current.installer == "install.sh" and is_at_home:
        script.run(script.plain(), {"LAUNCHER_ONLY": "1", "INSTALL_DIR": str(current.bin), "PROGRAM_DIR": str(root)})


def _by_tool_manager(current: Origin, command: Path, choices: dict[str, str]) -> None:
    manager = shutil.which(current.installer)
    if not manager:
        raise MemstoreError(f"{current.installer} installed memstore, but is not on PATH. Add it, then try again.")
    requirement = _trial_install(choices)
    if current.installer == "uv":
        arguments = ["tool", "install", "--compile-bytecode", "--reinstall-package", DISTRIBUTION]
        arguments += [f"--with={package}" for package in current.added]
        places = {"UV_TOOL_DIR": str(current.environment.parent), "UV_TOOL_BIN_DIR": str(command.parent)}
    else:
        arguments = ["install", "--force"]
        places = {"PIPX_HOME": str(current.environment.parents[1]), "PIPX_BIN_DIR": str(command.parent)}
    env = os.environ | places | {"UV_COMPILE_BYTECODE": "1"}
    # The current folder's project could name another index.
    if subprocess.run([manager, *arguments, requirement], env=env, cwd=current.environment.parent).returncode:
        raise MemstoreError(f"{current.installer} failed for the reason above. Fix that, then try again.")


def _trial_install(choices: dict[str, str]) -> str:
    """Install in a temporary folder first, as uv and pipx replace a tool in place. Returns the requirement."""
    with tempfile.TemporaryDirectory() as folder:
        script.run(script.plain(), choices | {"INSTALL_DIR": folder, "PROGRAM_DIR": folder}, quiet=True)
        tried = origin.of_script(next(Path(folder).glob("env.*")))
    address = Path(tried.source).as_uri() if os.path.isabs(tried.source) else tried.source
    extras = f"[{','.join(tried.extras)}]" if tried.extras else ""
    return f"{DISTRIBUTION}{extras} @ {address}" + (f"#sha256={tried.sha256}" if tried.sha256 else "")
