"""Tells who wrote a Claude Code prompt, and strips what editors and the host put around it."""

from setup_cli.base.text import without_spans
from setup_cli.hosts import events

# `-p`, and the other ways to run it that no editor uses. Editors use `sdk-ts`, or a name of their own.
_SCRIPTS = ("sdk-cli", "sdk-py", "claude-code-github-action")
# A script that is started from these inherits the name.
_OWN_EDITORS = ("claude-vscode", "claude-desktop")
_WRAPPERS = ("system-reminder", "system_instruction", "browser_instruction")
_PLAN = "Implement the following plan:\n"
_PLAN_FOOTER = "\n\nIf you need specific details from before exiting plan mode"
# The host runs these itself. A transcript also marks the others, which fire no hook.
_LOCAL_COMMANDS = """
    /add-dir /clear /compact /config /context /cost /effort /exit /help /hooks /ide /login /logout /mcp /memory /model
    /output-style /permissions /plugin /quit /rename /resume /rewind /status /theme /usage /vim
"""


def speaker(prompt: str, entrypoint: str, *, is_unattended: bool = False) -> str:
    if entrypoint in _SCRIPTS or (is_unattended and entrypoint in _OWN_EDITORS):
        return events.SCRIPT
    return events.AGENT if prompt.startswith(_PLAN) else events.PERSON if entrypoint else ""


def unwrapped(prompt: str) -> str:
    if "<" in prompt:
        for tag in (*_WRAPPERS, *_editor_tags(prompt)):
            prompt = without_spans(prompt, f"<{tag}>", f"</{tag}>")
        prompt = without_spans(prompt, '<context ref="', "</context>")  # Zed's copy of a file that was mentioned.
    prompt = prompt.strip()
    if prompt.startswith(_PLAN):
        plan, _, footer = prompt.partition(_PLAN_FOOTER)
        return "\n\n".join([plan.strip(), *footer.split("\n\n", 1)[1:]])
    return prompt


def is_local_command(prompt: str) -> bool:
    return prompt == "/plan" or (prompt.startswith("/") and prompt.split(maxsplit=1)[0] in _LOCAL_COMMANDS.split())


def _editor_tags(prompt: str) -> list[str]:
    """`ide_opened_file`, `ide_selection` and whatever the editor adds next."""
    names = ("ide_" + piece[:40].partition(">")[0] for piece in prompt.split("<ide_")[1:])
    return list(dict.fromkeys(filter(str.isidentifier, names)))[:10]
