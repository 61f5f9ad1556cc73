"""The contract of each `hosts/<name>/rollout.py`: the managed settings that an admin deploys."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Protocol, cast

from setup_cli.hosts import Host, commands, templates


@dataclass(frozen=True)
class Fleet:
    """The machines that the settings are for."""

    server: str
    org: str
    # As in `sys.platform`: linux or darwin.
    platform: str
    # Where the team's marketplace is: an absolute folder, a git URL or GitHub's `owner/name`.
    marketplace: str | None = None

    @property
    def env(self) -> dict[str, str]:
        """Among the teams that a person has joined, these choose this one."""
        return {"MEMSTORE_URL": self.server, "MEMSTORE_ORG": self.org}


@dataclass(frozen=True)
class ManagedFile:
    path: PurePath
    document: dict[str, Any]
    note: str


class HostRollout(Protocol):
    def managed(self, fleet: Fleet) -> list[ManagedFile]: ...


def of(host: Host) -> HostRollout | None:
    return cast(HostRollout | None, host.load_optional("rollout"))


def hooks(fleet: Fleet, template: str, **values: Any) -> dict[str, Any]:
    # Without the scheme, and with any other pair of slashes broken up: Cursor takes // for a comment.
    address = commands.quote(fleet.server.partition("://")[2]).replace("//", "/''/")
    variables = f"MEMSTORE_URL={address} MEMSTORE_ORG={commands.quote(fleet.org)}"
    return templates.render(template, launcher=f"{variables} {commands.ANY_LAUNCHER}", **values)
