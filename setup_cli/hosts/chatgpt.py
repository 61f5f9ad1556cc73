"""ChatGPT runs nothing on the user's machine, so its plugin is the portable manifest with a team's /mcp address."""

import json
from pathlib import Path

from setup_cli.hosts import templates
from setup_cli.hosts.codex import plugin as codex
from setup_cli.hosts.wanted_files import OwnFile
from setup_cli.net import addresses

FOLDER = "chatgpt"


def added_to(files: list[OwnFile], marketplace: Path, server: str) -> list[OwnFile]:
    """Return a marketplace's files with this plugin added. ChatGPT reads Codex's listing."""
    folder = marketplace / "plugins" / FOLDER
    manifest = templates.manifest(folder / "plugin.json", "chatgpt/plugin.json")
    (ours,) = codex.listing(marketplace, f"plugins/{FOLDER}")
    (offer,) = json.loads(ours.content)["plugins"]
    listing = json.loads(next(file.content for file in files if file.path == ours.path))
    listing["plugins"].append(offer | {"name": json.loads(manifest.content)["name"]})
    return [
        *(file for file in files if file.path != ours.path),
        templates.document_file(ours.path, ours.purpose, listing),
        manifest,
        templates.own_file(folder / "mcp.json", "plugin", "chatgpt/mcp.json", url=addresses.resource(server)),
        *templates.skills(folder / "skills"),
    ]
