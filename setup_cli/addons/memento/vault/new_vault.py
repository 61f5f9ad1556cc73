"""The files of a new vault."""

import json
import os
from datetime import date
from pathlib import Path

from setup_cli.addons.memento.vault import CAP, CONFIG, CONTEXT, DEFAULT_FOLDER, NEXT, finding, session_log, table
from setup_cli.addons.memento.vault.folder import Folder
from setup_cli.addons.memento.vault.locking import locked
from setup_cli.base.errors import MemstoreError


def create(root: Path, folder: Folder, today: date) -> list[Path]:
    """Make whichever files are missing, so that the project at `root` finds the vault. Returns them."""
    wanted = {
        (folder, CONTEXT): _context(root.name, today),
        (folder, session_log.name_in(folder) if folder.path.exists() else "Sessions/SESSION_LOG.md"): "# Session log\n",
    }
    if not os.path.lexists(root / NEXT):
        wanted[folder, NEXT] = f"## Continue\n\n## Decide\n\n## Blocked\n\nUpdated: {today}\n"
    wanted = {**_config(root, folder, today), **wanted}
    missing = {place: text for place, text in wanted.items() if not os.path.lexists(place[0].path / place[1])}
    for place, name in missing:
        place.check_writable(name)
    folder.path.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        for (place, name), text in missing.items():
            place.write(name, text, was=None)
    return [place.path / name for place, name in missing]


def _config(root: Path, folder: Folder, today: date) -> dict[tuple[Folder, str], str]:
    """Return the config file to write, unless the vault is found without one."""
    found = finding.folder_of(str(root))
    configured = root / finding.configured_folder(str(root))
    is_in_sight = folder.path in (root, root / DEFAULT_FOLDER, configured.resolve())
    if found == str(folder.path) or (is_in_sight and not found):
        return {}
    if found:
        raise MemstoreError(f"This project has a vault already, in {found}. Move it, or use it as it is.")
    inside = next((top for top in (root, Path.home()) if folder.path.is_relative_to(top)), None)
    path = ("" if inside == root else "~/") + folder.path.relative_to(inside).as_posix() if inside else str(folder.path)
    if os.path.lexists(root / CONFIG):
        raise MemstoreError(f"{root / CONFIG} does not lead to that folder. Set `memory_path: {path}` there first.")
    path = f'"{Path(path).as_posix()}"' if any(mark in path for mark in "#:'[{&*!%@") else path
    return {(Folder(root), CONFIG): f"memory_path: {path}\nauto_log: true\ncreated: {today}\n"}


def _context(project: str, today: date) -> str:
    header = "\n".join(table.HEADER)
    return f"""\
---
title: {json.dumps(f"{project} memory", ensure_ascii=False)}
type: project-context
project: {json.dumps(project, ensure_ascii=False)}
created: {today}
updated: {today}
status: active
confidence: medium
repo_path: ""
repo_docs_path: ""
summary: ""
---

## Key Numbers

{table.HEADING}

<!-- At most {CAP} rows. The rest are in Decisions/. -->

{header}

## Document Index

## Open Questions

## Related
"""
