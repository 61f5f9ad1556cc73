"""`memstore rollout`: each host's managed settings, for an admin to deploy. It contacts and writes nothing."""

import re
import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from setup_cli import hosts
from setup_cli.auth import account
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.cli.options import AsJson, harness_option, named_hosts
from setup_cli.cli.terminal import say, show, show_json
from setup_cli.hosts import rollout as rollouts
from setup_cli.hosts import templates
from setup_cli.net import addresses

_MARKETPLACE = re.compile(r"/.*|[\w.-]+/[\w.-]+|https://[^@?\s]+|(ssh://)?[\w.-]+@[\w.-]+[:/][^@\s]+")


def rollout(
    server: Annotated[str, typer.Option(metavar="URL", help="Your team's server.")],
    org: Annotated[str, typer.Option("--org", metavar="ORG", help="The org that people join.")],
    harness: Annotated[list[str] | None, harness_option("Only this agent")] = None,
    system: Annotated[Literal["linux", "macos"], typer.Option("--os", help="What the machines run.")] = "linux",
    marketplace: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="Enable the plugin from this folder, git URL or GitHub owner/name."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print each agent's managed settings, for an admin to deploy."""
    if marketplace is not None and not _MARKETPLACE.fullmatch(marketplace):
        raise UsageError("--marketplace takes an absolute folder, owner/name, or a git URL without credentials.")
    platform = "darwin" if system == "macos" else "linux"
    fleet = rollouts.Fleet(addresses.of_server(server), account.org_named(org), platform, marketplace)
    files = []
    for host in named_hosts(harness) if harness else hosts.HOSTS:
        if not (managed := rollouts.of(host)) and harness:
            raise MemstoreError(f"memstore has no managed settings for {host.title}. `memstore setup` covers it.")
        for file in managed.managed(fleet) if managed else ():
            content = templates.document_file(Path(file.path), "", file.document).content.decode()
            files.append({"harness": host.name, "path": str(file.path), "content": content, "note": file.note})
    script = shlex.quote(f"{fleet.server}/install.sh")
    join = f"curl -fsSL {script} | sh -s -- --org {fleet.org}"
    if as_json:
        show_json({"server": fleet.server, "org": fleet.org, "files": files, "join": join})
        return
    for each in files:
        show((f"# {hosts.named(each['harness']).title}: {each['path']}", "bold"))
        show((f"# {each['note']}", "dim"))
        show(each["content"])
    say("Where a file exists already, merge these entries into it. They hold no secret, and sign nobody in.")
    say(f"Each person installs the program and signs in once:\n  {join}")
