"""What installed the running program, and from where."""

import json
import os
import re
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from setup_cli.base import shell
from setup_cli.install.program.source_files import direct_url


@dataclass(frozen=True)
class Origin:
    # "uv", "pipx", or the name of our own script.
    installer: str
    environment: Path
    # As MEMSTORE_SOURCE takes it. Empty if it is not known.
    source: str
    extras: list[str]
    sha256: str = ""
    server: str = ""
    # The command's folder, where the installer has recorded it.
    bin: Path | None = None
    # The packages that the user added with `uv tool install --with`.
    added: tuple[str, ...] = ()


def find() -> Origin | None:
    """None for an editable checkout, or an environment that is the user's own."""
    environment = Path(sys.prefix)
    if (environment / "receipt").is_file():
        return of_script(environment)
    link = direct_url()
    if link.get("dir_info", {}).get("editable"):
        return None
    source = link.get("url", "")
    if revision := link.get("vcs_info"):
        source = "@".join(filter(None, [f"git+{source}", revision.get("requested_revision")]))
    elif source.startswith("file:"):
        source = url2pathname(urlsplit(source).path)
    elif sha256 := link.get("archive_info", {}).get("hashes", {}).get("sha256"):
        source += f"#sha256={sha256}"
    return _of_uv(environment, source) or _of_pipx(environment, source)


def of_script(environment: Path) -> Origin:
    lines = os.fsdecode((environment / "receipt").read_bytes()).split("\n")
    receipt = {name: value for name, _, value in (line.partition("=") for line in lines)}
    source, extras = os.path.expanduser(receipt.get("source", "")), _names(receipt.get("extras", ""))
    sha256, server = receipt.get("sha256", ""), receipt.get("server", "")
    folder = Path(receipt["bin"]).expanduser() if receipt.get("bin") else None
    return Origin(shell.INSTALLER, environment, source, extras, sha256, server, folder)


def _of_uv(environment: Path, source: str) -> Origin | None:
    receipt = environment / "uv-receipt.toml"
    if not receipt.is_file():
        return None
    tool = tomllib.loads(receipt.read_text(encoding="utf-8"))["tool"]
    ours, *others = tool["requirements"]
    # One that came from a path or a URL must not be looked up by its name.
    added = tuple(each["name"] + each.get("specifier", "") for each in others if each.keys() <= {"name", "specifier"})
    folder = Path(tool["entrypoints"][0]["install-path"]).parent
    return Origin("uv", environment, source, ours.get("extras", []), bin=folder, added=added)


def _of_pipx(environment: Path, source: str) -> Origin | None:
    receipt = environment / "pipx_metadata.json"
    if not receipt.is_file():
        return None
    asked_for = json.loads(receipt.read_bytes())["main_package"]["package_or_url"]
    extras = re.search(r"\[([\w, -]+)\](?= ?@|$)", asked_for)
    return Origin("pipx", environment, source, _names(extras[1]) if extras else [])


def _names(listed: str) -> list[str]:
    return listed.replace(",", " ").split()
