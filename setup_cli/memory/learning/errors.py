"""Finds the line of a command's output that says what went wrong, and the part of it that stays the same.

Hooks import this.
"""

from functools import lru_cache
from itertools import chain

MAX_LENGTH = 200
MAX_OUTPUT = 40_000
SOURCE_ENDINGS = (
    ".py", ".pyi", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".vue", ".svelte", ".go", ".rs", ".java", ".kt",
    ".scala", ".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".fs", ".rb", ".php", ".swift", ".dart", ".ex", ".exs", ".css",
)  # fmt: skip
SETTING_ENDINGS = (".json", ".toml", ".yaml", ".yml", ".ini", ".cfg", ".conf", ".env", ".xml", ".mod", ".gradle")

_FEWEST_WORDS = 3
_MOST_WORDS = 12
_MOST_LINES = 1_000
_ABSENT = (
    "not found", "no such", "not find", "'t find", "not exist", "missing", "no module", "no required", "not installed",
    "not recognized", "not resolve", "'t resolve", "not open", "'t open", "unable to", "denied", "refused", "not set",
)  # fmt: skip
_MISUSED = ("unrecognized", "unrecognised", "unknown", "unexpected argument", "illegal", "invalid", "unsupported")
_CAUSES = (*_ABSENT, *_MISUSED, "cannot ", "can't ", "could not ", "couldn't ", "failed to ")
_LABELS = ("error:", "error[", ": error ", "npm error ", "exception:", "fatal:", "panic:", "err! ")
# Linters and test runners put these before a finding.
_MARKS = ("× ", "✖ ")
_RED = ("assert", "--- fail", "(fail)", "failed ", "fail ")
# That something failed, and not why.
_SUMMARIES = (
    "exit code", "exit status", "exited with", "task failed", "command failed", "traceback (", "] error ",
    "error collecting", "error at setup", "error while importing", "a complete log", "usage:", "hint:", "warning:",
    " warn ", "note:", "help:", "for more info",
)  # fmt: skip
# Shells and runners word these differently for one error.
_NOISE = frozenset({"e", "err", "errno", "fatal", "command", "bash", "zsh", "sh", "eval", "line", "npm", "output"})
_PUNCTUATION = str.maketrans(dict.fromkeys("'\"`‘’“”()[]{}<>,;=!?*#|×✖", " "))


def gist(output: str) -> str:
    """The first line that gives a cause, or else names a red test, or else the first that says anything."""
    lines = _lines(output)
    if len(lines) > _MOST_LINES:
        del lines[_MOST_LINES // 2 : -_MOST_LINES // 2]
    lowered = [(at, line.lower()) for at, line in enumerate(lines)]
    plain = [(at, line) for at, line in lowered if not (_has(line, _SUMMARIES) or _is_code(lines, at))]
    ranked = chain(
        (at for at, line in plain if (gives_a_cause(line) or _has(line, _MARKS)) and signature(line)),
        (at for at, line in plain if _has(line, _RED)),
        (at for at, line in plain if signature(line)),
        (at for at, line in lowered if signature(line)),
    )
    if (at := next(ranked, None)) is None:
        return _cut(" ".join(lines))
    # A path, or the command to run, can follow a colon.
    following = lines[at + 1] if lines[at].endswith(":") and at + 1 < len(lines) and not _is_code(lines, at + 1) else ""
    return _cut(f"{lines[at]} {following if ' ' not in following or following[0].isspace() else ''}")


def signature(error: str) -> list[str]:
    """The words by which the error is known again. Empty if they are too few to tell it from others."""
    for gap in ("[REDACTED]", "[forgotten]"):
        error = error.partition(gap)[0]
    words = stable_words(error)[:_MOST_WORDS]
    is_unspaced = any(len(word) > 5 and word[-1] >= "\u3040" for word in words)
    return words if len(words) >= _FEWEST_WORDS or is_unspaced else []


def stable_words(text: str) -> list[str]:
    """Its words without places, numbers and labels. A file's name stays if that file is what is missing."""
    return list(_stable_words(text))


@lru_cache(32)  # Each failure is compared with the same few calls after it.
def _stable_words(text: str) -> tuple[str, ...]:
    words = []
    for line in _lines(text.lower()):
        is_about_a_file, previous = _has(line, _ABSENT), ""
        for token in line.translate(_PUNCTUATION).split():
            word = token.strip(".:") if token[0] != "." else token.rstrip(".:")
            if port := _port(word, previous):
                words.append(port)
            elif _is_path(word):
                if is_about_a_file and previous not in ("from", "in", "at") and not _is_place(word, line):
                    words += _telling(word.replace("\\", "/").rstrip("/").rpartition("/")[2])
            else:
                words += _telling(word)
            previous = word
    return tuple(words)


def occurs(wanted: list[str], words: list[str]) -> bool:
    """Whether a signature's words stand together among these. Their order differs from shell to shell."""
    size, ordered = len(wanted), sorted(wanted)
    starts = (at for at, word in enumerate(words) if word in wanted)
    return bool(wanted) and set(wanted) <= set(words) and any(sorted(words[at : at + size]) == ordered for at in starts)


def says_absent(error: str) -> bool:
    return _has(error.lower(), _ABSENT)


def gives_a_cause(error: str) -> bool:
    return _has(error.lower(), _LABELS) or _has(error.lower(), _CAUSES)


def says_misused(error: str) -> bool:
    return _has(error.lower(), _MISUSED)


def has_a_place(error: str) -> bool:
    """Whether it points at a line of a source file, as compilers, linters and tests do."""
    line = error.lower()
    return any(_is_place(word, line) for word in line.translate(_PUNCTUATION).split())


def is_hidden_by_a_pipe(command: str, output: str) -> bool:
    """`make 2>&1 | tail` exits as `tail` does, so only its output shows that it failed."""
    if not _has(command, ("2>&1 | tail", "2>&1 | head")) or "log" in command:
        return False
    starts = [line.lower().strip().removeprefix("e ").split()[:2] for line in _lines(output[-4_000:])]
    return "command not found" in output[-4_000:] or any(
        words and (words[0].endswith(("error:", "fatal:")) or words in (["npm", "error"], ["make:", "***"]))
        for words in starts
    )


def without_exit_notice(line: str) -> str:
    """Hosts put "Exit code 1" before the output."""
    rest = line.removeprefix("Error: ")
    return rest[9:].lstrip(": ").lstrip("-0123456789").lstrip() if rest[:9].lower() == "exit code" else line


def _lines(text: str) -> list[str]:
    first, *coloured = text[:MAX_OUTPUT].split("\x1b[")
    text = first + "".join(piece.lstrip("0123456789;?")[1:] for piece in coloured)
    return [kept for line in text.splitlines() if (kept := without_exit_notice(line[:1_000].rstrip()))]


def _is_code(lines: list[str], at: int) -> bool:
    """Whether it is a frame of a stack, or a line of source that is shown with the error."""
    line = lines[at].lstrip()
    is_framed = at > 0 and lines[at - 1].lstrip().startswith('File "') and line != lines[at]
    is_numbered = line.lstrip("> 0123456789").startswith(("│", "| ")) and "error" not in line[:12].lower()
    return is_framed or is_numbered or line.startswith(("at ", 'File "', "> ", "$ ", "raise ", "throw ", "except "))


def _is_path(word: str) -> bool:
    is_scoped_package = word.startswith("@")
    has_ending = word.partition(":")[0].endswith((*SOURCE_ENDINGS, *SETTING_ENDINGS))
    return not is_scoped_package and ("/" in word or "\\" in word or has_ending)


def _is_place(word: str, line: str) -> bool:
    path = word.rstrip("0123456789:")
    after = line.partition(path)[2][:2] if path.endswith(SOURCE_ENDINGS) else ""
    return after[:1] in (":", "(") and after[1:].isdigit()


def _port(word: str, previous: str) -> str:
    """It tells one server from another."""
    host, _, number = word.rpartition(":")
    return number if number.isdigit() and (previous == "port" or host in ("localhost", "127.0.0.1", "1")) else ""


def _telling(word: str) -> list[str]:
    return [
        part
        for part in word.split(":")
        if part.strip("-._")[:1].isalpha() or part.startswith("@")
        if not (part in _NOISE or part.endswith(("error", "exception")) or _is_random(part))
    ]


def _is_random(word: str) -> bool:
    """Such as a commit, or the name of a temporary folder. `psycopg2` and `TS2307` are not."""
    return not word.isalpha() and any(map(str.isdigit, word.rstrip("0123456789.")[2:])) and len(word) > 6


def _has(text: str, phrases: tuple[str, ...]) -> bool:
    return any(phrase in text for phrase in phrases)


def _cut(line: str) -> str:
    line = " ".join(line.split())
    return line if len(line) <= MAX_LENGTH else line[:MAX_LENGTH].rsplit(" ", 1)[0]
