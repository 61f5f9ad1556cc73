"""Runs the checks and gathers what they find; for `--fix`, runs the repairs and checks again."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from setup_cli.base import shell
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.doctor import finding_text, host_checks, installed_hosts, memory_checks, probes, sync_checks, team_checks
from setup_cli.hosts import HOSTS, Host, sandbox
from setup_cli.hosts.config import Site
from setup_cli.hosts.finding import Finding, fail
from setup_cli.install import site as sites

# Stores are repaired first, then the queue drains into them, then its writes go to a team.
_LATER_STAGES = {"queue": 1, "unsent": 2}


@dataclass(frozen=True)
class Section:
    """The findings about one host or, with no host, about memstore itself."""

    host: Host | None
    findings: list[Finding]
    subject: str = "Memory"

    @property
    def title(self) -> str:
        return self.host.title if self.host else self.subject

    @property
    def problems(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status != "ok"]


@dataclass(frozen=True)
class Report:
    sections: list[Section]
    # What `--fix` did; None without it.
    changes: list[str] | None = None

    @property
    def ok(self) -> bool:
        return not any(finding.status == "fail" for section in self.sections for finding in section.findings)

    def as_json(self) -> dict[str, Any]:
        checks = [
            {
                "id": finding.id,
                "harness": section.host and section.host.name,
                "status": finding.status,
                "message": finding.message,
                "fix": finding.fix,
            }
            for section in self.sections
            for finding in section.findings
        ]
        return {"ok": self.ok, "checks": checks} | ({} if self.changes is None else {"changes": self.changes})


def check_hosts(folders: Folders, site: Site, hosts: Sequence[Host], *, deep: bool = False) -> Report:
    """Check these hosts, and the memory that they share. A host that is not on this machine is left out."""
    site = replace(site, read=cache(site.read))
    # Before any probe has opened the store: it is then as the last hook left it.
    checks = memory_checks.run(folders, deep=deep)
    if any(installed_hosts.has_lost_its_folder(folders, site, host) for host in hosts):
        checks = [memory_checks.lost_folder(folders) if (f.id, f.status) == ("store", "ok") else f for f in checks]
    with ThreadPoolExecutor() as pool:
        found = list(pool.map(partial(_check_host, folders, site, probes.RoundTrips()), hosts))
    sections = [Section(host, findings) for host, findings in zip(hosts, found, strict=True) if findings]
    return Report([*sections, Section(None, checks)])


def check_machine(folders: Folders, site: Site | None = None, *, deep: bool = False) -> Report:
    if name := sandbox.around(folders):
        message = f"{name} lets memstore read, but not write, so nothing can be checked from here."
        return Report([Section(None, [fail("sandbox", message, sandbox.ASK_THE_USER)])])
    with ThreadPoolExecutor() as pool:
        team = pool.submit(team_checks.run, folders, deep=deep)
        sync = pool.submit(sync_checks.run, folders)
        sections = _check_all_hosts(folders, site, deep)
    sections.append(Section(None, team.result(), "Context"))
    return Report([*sections, *([Section(None, sync.result(), "Sync")] if sync.result() else [])])


def repair_machine(folders: Folders, site: Site | None = None) -> Report:
    report = check_machine(folders, site, deep=True)
    changes: list[str] = []
    failures: list[Finding] = []
    for stage in range(max(_LATER_STAGES.values()) + 1):
        problems = [found for section in report.sections for found in section.problems]
        repairs = {
            found.repair: found.id for found in problems if found.repair and _LATER_STAGES.get(found.id, 0) == stage
        }
        for repair, check in repairs.items():
            try:
                changes += map(finding_text.redacted, repair())
            except (MemstoreError, OSError) as error:
                found = finding_text.from_error("repair", error)
                message = f"The {check} repair failed: {found.message}"
                failures.append(finding_text.for_display(replace(found, message=message)))
        if repairs:
            report = check_machine(folders, site)
    return Report([*report.sections, *([Section(None, failures, "Repair")] if failures else [])], changes)


def _check_all_hosts(folders: Folders, site: Site | None, deep: bool) -> list[Section]:
    try:
        site = site or sites.current(folders)
    except MemstoreError:
        message = "The `memstore` program is missing or not executable, so no agent can start it."
        mode = "" if shell.IS_POWERSHELL else ", or give it back its mode with `chmod +x`"
        lost = fail("launcher", message, f"Run {shell.INSTALLER} again{mode}.")
        return [Section(None, [lost, *memory_checks.run(folders, deep=deep)])]
    *hosts, memory = check_hosts(folders, site, HOSTS, deep=deep).sections
    if all(finding.id == installed_hosts.NOT_SET_UP for section in hosts for finding in section.findings):
        memory.findings.append(fail("setup", "No agent is connected to this memory.", "Run `memstore setup`."))
    return [*hosts, memory]


def _check_host(folders: Folders, site: Site, round_trips: probes.RoundTrips, host: Host) -> list[Finding]:
    def run() -> list[Finding]:
        if installation := installed_hosts.find(folders, site, host):
            return host_checks.run(installation, round_trips)
        return list(installed_hosts.why_not_set_up(folders, site, host))

    return finding_text.run_check("installed", run)
