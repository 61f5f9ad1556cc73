"""Runs the checks and gathers what they find."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from setup_cli.doctor import host_checks, memory_checks, team_checks
from setup_cli.hosts import HOSTS, Host
from setup_cli.hosts.config import Site
from setup_cli.hosts.finding import Finding, fail, warn
from setup_cli.install import site as sites
from setup_cli.paths import Folders


@dataclass(frozen=True)
class Section:
    """The findings about one host or, with no host, about memstore itself."""

    host: Host | None
    findings: list[Finding]
    subject: str = "Memory"

    @property
    def problems(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status != "ok"]


@dataclass(frozen=True)
class Report:
    sections: list[Section]

    @property
    def ok(self) -> bool:
        return not any(finding.status == "fail" for section in self.sections for finding in section.findings)

    def as_json(self) -> dict[str, Any]:
        checks = [
            {"id": finding.id, "harness": section.host and section.host.name, **vars(finding)}
            for section in self.sections
            for finding in section.findings
        ]
        return {"ok": self.ok, "checks": checks}


def examine(folders: Folders, site: Site, hosts: Sequence[Host]) -> Report:
    """Check hosts that memstore is installed in, and the memory that they share."""
    with ThreadPoolExecutor() as pool:
        found = pool.map(host_checks.run, [host_checks.Patient(folders, site, host) for host in hosts])
        sections = [Section(host, findings) for host, findings in zip(hosts, found, strict=True)]
    return Report([*sections, Section(None, memory_checks.run(folders))])


def examine_machine(folders: Folders) -> Report:
    site = sites.current(folders)
    installed = [host for host in HOSTS if sites.is_installed(folders, site, host)]
    *checked, memory = examine(folders, site, installed).sections
    left_out = [_not_set_up(host) for host in HOSTS if host not in installed and host.config.signs().found()]
    if not installed:
        memory.findings.append(fail("setup", "No agent is connected to this memory.", "Run `memstore setup`."))
    return Report([*checked, *left_out, memory, Section(None, team_checks.run(folders), "Context")])


def _not_set_up(host: Host) -> Section:
    fix = f"Run `memstore setup --harness {host.name}`."
    return Section(host, [warn("installed", "Found on this machine, but not set up.", fix)])
