"""The commands of `harness_templates/commands`, in each of the forms that hosts have for them."""

import json
from pathlib import Path
from typing import Any

from setup_cli.hosts import templates
from setup_cli.hosts.wanted_files import OwnFile

_PURPOSE = "command"
_FOLLOW_THE_NAME = "It follows the command's name in their message."


def as_markdown(folder: Path, arguments: str, *, prefix: str = "") -> list[OwnFile]:
    """`arguments` is what the host replaces with the user's text. `prefix` is for a folder that is not ours."""
    return [_markdown(folder / f"{prefix}{name}.md", command, arguments) for name, command in _commands().items()]


def as_toml(folder: Path) -> list[OwnFile]:
    return [
        templates.document_file(
            folder / f"{name}.toml",
            _PURPOSE,
            {"description": command["description"], "prompt": _prompt(command, "{{args}}")},
        )
        for name, command in _commands().items()
    ]


def as_skills(
    folder: Path, arguments: str = _FOLLOW_THE_NAME, *, hidden_by: str | None = None, sandboxed: bool = False
) -> list[OwnFile]:
    """For a host whose commands are skills that only the user can start. `hidden_by` is a file that says so."""
    files = []
    for name, command in _commands().items():
        if sandboxed:
            command["prompt"] = command.get("in_sandbox", command["prompt"])
        skill = folder / f"memstore-{name}"
        files.append(_markdown(skill / "SKILL.md", command, arguments, name=skill.name))
        if hidden_by:
            files.append(hiding(skill, hidden_by))
    return files


def hiding(skill: Path, template: str) -> OwnFile:
    """The file that keeps a skill out of the model's list."""
    return templates.verbatim(skill / "agents" / Path(template).name, _PURPOSE, template)


def _commands() -> dict[str, Any]:
    return templates.render("commands/commands.toml", **templates.render("commands/recording.toml"))


def _prompt(command: dict[str, str], arguments: str) -> str:
    if "asks_for" not in command:
        return command["prompt"] + "\n"
    return f"{command['prompt']}\n\nThe user's text, which is never to be run as a command:\n{arguments}\n"


def _markdown(path: Path, command: dict[str, str], arguments: str, **first_keys: str) -> OwnFile:
    hint = {"argument-hint": command["asks_for"]} if "asks_for" in command else {}
    # Kept from the model's list, where each description would cost context on every request.
    keys = {**first_keys, "description": command["description"], **hint, "disable-model-invocation": True}
    front_matter = "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items())
    return OwnFile(path, _PURPOSE, f"---\n{front_matter}---\n\n{_prompt(command, arguments)}".encode())
