"""`memstore config`."""

import os
from typing import Annotated

import typer

from setup_cli.base import paths, settings
from setup_cli.base.errors import MemstoreError
from setup_cli.base.settings.options import OPTIONS, option_named
from setup_cli.cli.options import AsJson
from setup_cli.cli.terminal import say, short_path, show, show_json, warn, wrapped
from setup_cli.memory.learning import schema

app = typer.Typer()

_WIDEST_COLUMN = 32

Key = Annotated[str, typer.Argument(metavar="KEY", help=f"One of: {', '.join(OPTIONS)}.")]


@app.command()
def get(key: Key, as_json: AsJson = False) -> None:
    """Print the value in force."""
    option_named(key)
    value = getattr(settings.load(paths.locate()), key)
    if as_json:
        show_json(value)
    else:
        show(_spelled(value))


@app.command("set")
def set_value(key: Key, value: Annotated[str, typer.Argument(metavar="VALUE")]) -> None:
    """Write a value to config.toml."""
    from setup_cli.base.settings import config_file

    if key == "semantic":
        from setup_cli.cli.memory import semantic

        semantic.set_model(value)
        return
    if key == "schema" and value:
        value = os.path.abspath(os.path.expanduser(value))
        schema.read(value)
    if key == "insights_root" and value.strip():
        value = os.path.abspath(os.path.expanduser(value.strip()))
    parsed = option_named(key).parse(value, f"The value for {key}")
    folders = paths.locate()
    paths.prepare(folders)
    old_root = settings.load_for_host(folders).insights_root
    if key == "insights_root" and parsed:
        _write_copy(folders, str(parsed))
    config_file.write(folders.config_file, key, parsed)
    say(f"{key} is {_spelled(parsed)} in {short_path(folders.config_file)}.")
    if key == "insights_root" and old_root not in ("", parsed):
        say(f"The copy in {short_path(old_root)} stays as it is. Forgetting no longer reaches it.")
    # This also leaves hooks the values to fall back on, should the file be broken later.
    for problem in settings.load_for_host(folders).problems:
        warn(problem)


@app.command("list")
def list_values(as_json: AsJson = False) -> None:
    """Show every setting, its value and where that comes from."""
    folders = paths.locate()
    chosen = settings.load(folders)
    if as_json:
        values = {name: {"value": getattr(chosen, name), "origin": chosen.origins[name]} for name in OPTIONS}
        show_json({"file": folders.config_file, "settings": values})
        return
    lines = {name: f"{name} = {_spelled(getattr(chosen, name))}" for name in OPTIONS}
    # A long path does not push the other settings' comments off the screen.
    width = max(len(line) for line in lines.values() if len(line) <= _WIDEST_COLUMN)
    for name, option in OPTIONS.items():
        lead = lines[name]
        if len(lead) > width:
            show(lead)
            lead = ""
        for comment in wrapped(f"{option.summary} ({chosen.origins[name]})", width + 4):
            show(lead.ljust(width), (f"  # {comment}", "dim"))
            lead = ""
    say(f"File: {short_path(folders.config_file)}")


def _write_copy(folders: paths.Folders, root: str) -> None:
    from setup_cli.addons.keeper import copy

    try:
        copy.refresh(folders, root, anew=True)
    except (MemstoreError, OSError) as error:
        if not os.path.isdir(root):
            raise MemstoreError(f"{root} cannot be used as a folder ({error}). Choose another.") from error
        warn(str(error))


def _spelled(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)
