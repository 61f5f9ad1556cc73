"""What the scripted model does in one turn, and what a host module is told about the run."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Shell:
    """Call the host's own shell tool."""

    command: str


@dataclass(frozen=True)
class NewFile:
    """Create a file of one line with the host's own editing tool."""

    path: Path
    line: str


@dataclass(frozen=True)
class PlanFile:
    """In Claude Code's plan mode, write the plan to the file that the host has named."""

    text: str


@dataclass(frozen=True)
class McpCall:
    """Call an MCP tool, named without the prefix that the host gives it."""

    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Answer:
    """End the turn with this text."""

    text: str


Step = Shell | NewFile | PlanFile | McpCall | Answer


@dataclass(frozen=True)
class Run:
    home: Path
    cwd: Path
    model_url: str
    prompt: str
    resume: bool
