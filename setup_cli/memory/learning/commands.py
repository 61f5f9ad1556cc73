"""Reads a trace's shell lines: the commands in one, and what each of them does."""

import re

from setup_cli.memory.learning.traces import AT_ROOT

Command = tuple[str, ...]

ROOT = "'(project root)'"

_TOKEN = r"""&&|\|\|?|;|(?:"(?:[^"\\]|\\.)*(?:"|$)|'[^']*(?:'|$)|>&|[^\s;|&])+"""
# What follows is a message or a script, on lines that the trace has joined.
_HERE_DOCUMENT = r"""["']?\$\(cat <<.*|(?<=<<).*"""
_OF_NO_EFFECT = ("2>&1", "2>/dev/null", ">/dev/null", "-v", "-vv", "-q", "--verbose", "--quiet", "--no-pager")
_FILTERS = ("head", "tail", "grep", "rg", "tee", "wc", "less", "sort", "Select-Object", "Select-String", "findstr")

_LOOKING_AROUND = (
    r"(ls|cat|head|tail|less|pwd|cd|echo|printf|find|fd|grep|rg|which|wc|tree|stat|file|diff|sleep|true|env|nl|sort"
    r"|sed -n|git (status|diff|log|show|branch|blame|grep|ls-files|rev-parse)|memstore)( |$)"
)
_WRITES_A_FILE = r"(?<![\d&])>(?! ?/dev/null|&)"
_ASKS = (
    r"^(ps|lsof|pgrep|netstat|ss|curl|type|where|command|dir|jq|awk|od|xxd|du|df|uname|whoami|printenv|test"
    r"|Get-\w+)( |$)"
    r"|^(\S+ ){1,3}(--version|--help|-h|version|help|list|ls|show|info|ps|logs|status|view|why|inspect|freeze)( |$)"
    r"|(^| |/)(python[\d.]*|node|ruby|bun) (-c|-e|- |<<)| (--version|--help|-h)$"
)
_KEEPS_RECORDS = r"(^| )git (add|commit|push|remote|stash)\b"
_CHECKS = frozenset({
    "test", "tests", "pytest", "jest", "vitest", "tox", "rspec", "unittest", "lint", "eslint", "ruff", "clippy", "vet",
    "check", "typecheck", "tsc", "mypy", "pyright",
})  # fmt: skip
_REWRITES = frozenset({"fix", "format", "fmt", "write"})
_SETS_UP = frozenset({"install", "add", "i", "get", "up", "generate", "migrate", "prepare", "setup"})
_RISKY = (
    # It deletes, ends a process, or acts as another user.
    r"(?i)\b(rm|rmi|rmdir|rd|del|rimraf|unlink|shred|dd|mkfs|Remove-\w+|Stop-Process|p?kill|killall|taskkill|fuser"
    r"|chown|sudo|doas|su|runas|delete|destroy|drop|dropdb|truncate|prune|purge|wipe|flush\w*|reset|fresh|down)\b"
    r"|\bgit (\S+ )*?(clean|checkout|restore|-[a-z]*f|-n|-D|\+\S+)( |$)|\bchmod (-R|[0-7]?777|a\+rwx)"
    # It overrides a check.
    r"|force\b|--no-(verify|gpg-sign|check|hooks|sandbox)|--skip|-Dskip|\b\w*SKIP\w*=|\b(HUSKY|LEFTHOOK)=|hooksPath"
    r"|--insecure|\bcurl .*-\w*k\b|ssl_?(no_)?verify|strict-ssl|REJECT_UNAUTHORIZED|--trusted-host|StrictHostKey"
    r"|--break-system|data-loss|--privileged|auto-approve|ExecutionPolicy|--dangerously|--unsafe|--no-preserve"
    r"|update-?snapshot|snapshot-update"
    # It runs what it has fetched.
    r"|(^|\| ?)((ba|z)?sh|iex)( -\S*)*$|\b(curl|wget|irm|iwr)\b.*\|"
)


def without_cd(found: list[Command]) -> list[Command]:
    """Those that do work: `echo` goes too."""
    return [part for part in found if part[0] not in ("cd", "echo")]


def parts(line: str) -> list[Command]:
    """The words of each command, without what only shapes the output."""
    found: list[list[str]] = [[]]
    is_piped = is_filter = False
    # After a cut in the line, there is no telling what is inside quotes.
    line = "".join(re.sub(_HERE_DOCUMENT, "", line).partition("[…]")[:2])
    for token in re.findall(_TOKEN, line.replace(AT_ROOT, f"cd {ROOT} && ")):
        if token in ("&&", "||", "|", ";"):
            found.append([])
            is_piped, is_filter = token == "|", False
        elif is_filter or (is_piped and not found[-1] and token in _FILTERS):
            is_filter = True
        elif token not in _OF_NO_EFFECT:
            found[-1].append(token)
    return [tuple(words) for words in found if words]


def only_looks(line: str) -> bool:
    pieces = re.split(r" ?(?:&&|\|\|?|;) ?", line)
    return all(re.match(_LOOKING_AROUND, piece) for piece in pieces) and not re.search(_WRITES_A_FILE, line)


def may_mend(command: Command) -> bool:
    """False for one that looks, checks, or records work in git."""
    return not (asks(command) or is_a_check(command) or re.search(_KEEPS_RECORDS, " ".join(command)))


def asks(command: Command) -> bool:
    return only_looks(" ".join(command)) or bool(re.search(_ASKS, " ".join(command)))


def is_a_check(command: Command) -> bool:
    words = plain_words(command)
    return "--check" in command or (not _CHECKS.isdisjoint(words) and (_REWRITES | _SETS_UP).isdisjoint(words))


def is_fixing_form(command: Command, check: Command) -> bool:
    """Such as `lint:fix` of `lint`, and `cargo fmt` of `cargo fmt --check`."""
    its_own, of_check = set(plain_words(command)), set(plain_words(check))
    differing = its_own ^ of_check
    return bool(its_own & _REWRITES and differing) and differing <= {*_REWRITES, "check"} and "--check" not in command


def is_risky(line: str) -> bool:
    """Whether it destroys something or gets round a check. One success does not show that this is right."""
    return bool(re.search(_RISKY, re.sub(_HERE_DOCUMENT, "", line)))


def plain_words(command: Command) -> list[str]:
    """`./scripts/lint.sh` and `lint:fix` both have "lint"."""
    return [word for token in command for word in re.findall(r"\w+", token.rpartition("/")[2].lower())]
