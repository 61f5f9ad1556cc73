"""Entries and tasks: read as people and models leave them, and written in the one form that memory-keeper reads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from setup_cli.addons.keeper import marked
from setup_cli.base import dates
from setup_cli.base.errors import MemstoreError
from setup_cli.base.lines import lines_of
from setup_cli.base.text import one_line

ACTIVE, PENDING, DONE = "active", "pending", "done"
_STATUSES = {
    **dict.fromkeys((ACTIVE, "in progress", "in-progress", "started"), ACTIVE),
    **dict.fromkeys((PENDING, "todo", "to do", "open", "paused"), PENDING),
    **dict.fromkeys((DONE, "complete", "completed", "finished", "closed"), DONE),
}
_HEADING = re.compile(r" {0,3}##(?:\s(.*)|$)", re.DOTALL)
_HEADING_WITH_NO_SPACE = re.compile(r"##([^#].*)")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_DASHES = "-‐‑‒–—―−"
_DATED = re.compile(rf"(?<![\w/.:])(?P<date>{dates.TIME_PATTERN})[)\]]?$", re.IGNORECASE)
_DATED_WITH_A_REMARK = re.compile(rf" [{_DASHES}]+ (?P<date>(?>{dates.TIME_PATTERN}))(?!\w)", re.IGNORECASE)
_MEANT_AS_A_DATE = re.compile(rf" [{_DASHES}]+ (?P<date>(?=.*\d:\d\d|\d+[-/.]\d+[-/.]\d{{4}}|\d{{4}}[-/]\d)[^—–]+)$")
_LONGEST_DATE = 70
_TAG = re.compile(r"[_*]\((repo|cwd|from task):(.*)\)[_*]", re.IGNORECASE)
_FIELD = re.compile(rf"(?:[{_DASHES}*+•] ?)?(?:\*{{0,2}}|__)([^\W_]+)(?:(?:\*\*|__) ?:|:\*\*|:__|:)(.*)")
_TASK_FIELDS = ("status", "repos", "repo", "project", "cwd", "captured")
_MAX_TOPIC = 80
_CUT = "…"


@dataclass
class Entry:
    text: str
    # Empty if the heading has none.
    at: str = ""
    # Any of repo, cwd, from task and type.
    tags: dict[str, str] = field(default_factory=dict)
    # The id of its memory, if memstore wrote it.
    mark: str = ""
    line: int = field(default=0, compare=False)


@dataclass
class Task:
    title: str
    description: str = ""
    status: str = PENDING
    repos: list[str] = field(default_factory=list)
    at: str = ""
    cwd: str = ""
    mark: str = ""
    line: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Problem:
    line: int
    message: str


@dataclass
class _Section:
    line: int
    heading: str
    body: list[str] = field(default_factory=list)
    mark: str = ""


def entries(text: str) -> Iterator[Entry | Problem]:
    for section in _sections(text):
        try:
            yield section if isinstance(section, Problem) else _entry(section)
        except MemstoreError as error:
            yield Problem(section.line, str(error))


def tasks(text: str) -> Iterator[Task | Problem]:
    for section in _sections(text):
        yield section if isinstance(section, Problem) else _task(section)


def paragraphs(text: str) -> list[str]:
    """Split a free-form file, less our part and its title. A heading goes with what follows it."""
    lines = [line.rstrip() for line in lines_of(marked.without_ours(text))]
    found, headings = [], ""
    untitled = re.sub(r"\A# .*", "", "\n".join(lines[_front_matter_length(lines) :]).strip())
    for paragraph in re.split(r"\n{2,}", untitled):
        if all(line.startswith("#") for line in paragraph.strip().split("\n")):
            headings += f"{paragraph.strip()}\n"
        elif paragraph.strip():
            found.append(headings + paragraph.strip())
            headings = ""
    return found


def entry_lines(entry: Entry) -> list[str]:
    first, _, rest = entry.text.partition("\n")
    is_whole = len(first) <= _MAX_TOPIC and first == one_line(first) and not first.endswith(_CUT)
    return [
        f"## {first if is_whole else one_line(first)[: _MAX_TOPIC - 1] + _CUT} — {dates.format_time(entry.at)}",
        *([f"- **type**: {one_line(entry.tags['type'])}"] if "type" in entry.tags else ()),
        *_body(rest if is_whole else entry.text),
        *(f"_({name}: {one_line(value)})_" for name, value in entry.tags.items() if name != "type"),
    ]


def task_lines(task: Task) -> list[str]:
    return [
        f"## {one_line(task.title)}",
        f"- **Status**: {task.status}",
        f"- **Repos**: {', '.join(task.repos)}".rstrip(),
        f"- **Captured**: {dates.format_time(task.at)}",
        *_body(task.description),
    ]


def _body(text: str) -> list[str]:
    """Split into lines, with a backslash before any that would read as part of the format."""
    lines = [line.rstrip() for line in lines_of(text)]
    return [f"\\{line}" if _is_format(line) else line for line in lines]


def _is_format(line: str) -> bool:
    line = line.lstrip("\\")
    is_field = _field(line)[0] in (*_TASK_FIELDS, "type", "description")
    is_heading = _HEADING.match(line) or _cramped_heading(line)
    return is_field or bool(is_heading or _TAG.fullmatch(line.strip()) or marked.MARK.fullmatch(line.strip()))


def _text(lines: list[str]) -> str:
    return "\n".join(line.removeprefix("\\") if _is_format(line) else line for line in lines).strip()


def _field(line: str) -> tuple[str, str]:
    found = _FIELD.fullmatch(line.strip())
    return (found[1].lower(), one_line(found[2])) if found else ("", "")


def _front_matter_length(lines: list[str]) -> int:
    return lines.index("---", 1) + 1 if lines[:1] == ["---"] and "---" in lines[1:] else 0


def _sections(text: str) -> list[_Section | Problem]:
    lines = [line.rstrip() for line in lines_of(text)]
    found: list[_Section | Problem] = []
    current, is_fenced, front, ours = None, False, _front_matter_length(lines), marked.ids_by_start(lines)
    if any(map(_HEADING.match, lines[:front])):  # Those were rules between entries.
        front = 0
    for index, line in enumerate(lines[front:], start=front):
        heading = _HEADING.match(line) or _cramped_heading(line)
        # A fence that was never closed must not swallow the records after it.
        if heading and (
            not is_fenced or _date_in(line) or _field("".join(lines[index + 1 : index + 2]))[0] in _TASK_FIELDS
        ):
            found.append(current := _Section(index + 1, one_line(heading[1] or ""), mark=ours.get(index, "")))
            is_fenced = False
        elif marked.MARK.fullmatch(line.strip()):
            current, is_fenced = None, False
        elif current:
            current.body.append(line)
            is_fenced ^= bool(_FENCE.match(line))
        elif line.strip("- ") and not line.startswith("# ") and not (found and isinstance(found[-1], Problem)):
            found.append(Problem(index + 1, "This text is under no heading. Put a line `## Topic` above it."))
    return found


def _cramped_heading(line: str) -> re.Match[str] | None:
    """One with no space after its marks, which its date gives away."""
    found = _HEADING_WITH_NO_SPACE.match(line)
    return found if found and _date_in(line) else None


def _date_in(heading: str) -> re.Match[str] | None:
    start = max(0, len(heading) - _LONGEST_DATE)
    forms = (_DATED, _DATED_WITH_A_REMARK, _MEANT_AS_A_DATE)
    return next((found for form in forms if (found := form.search(heading, start))), None)


def _entry(section: _Section) -> Entry:
    topic, at, tags, body = section.heading, "", {}, []
    if found := _date_in(topic):
        topic, at = topic[: found.start("date")].rstrip(" (["), dates.parse_time(found["date"])
        topic = topic.rstrip(f"{_DASHES}|,:").rstrip() + section.heading[found.end() :]
    for line in section.body:
        if tag := _TAG.fullmatch(line.strip()):
            tags[tag[1].lower()] = one_line(tag[2])
        elif _field(line)[0] == "type" and "**" in line:
            tags["type"] = _field(line)[1].lower()
        else:
            body.append(line)
    text = _text(body) if section.mark and topic.endswith(_CUT) else _text([topic, *body])
    if not text:
        raise MemstoreError("This entry has no text.")
    return Entry(text, at, tags, section.mark, section.line)


def _task(section: _Section) -> Task | Problem:
    task, body, seen = Task(section.heading, mark=section.mark, line=section.line), [], set()
    if not task.title:
        return Problem(section.line, "This task has no title.")
    for number, line in enumerate(section.body, start=section.line + 1):
        name, value = _field(line)
        if name not in _TASK_FIELDS or name in seen:
            body.append(value if name == "description" else line)
            continue
        seen.add(name)
        if name == "status":
            if not (status := _STATUSES.get(value.strip("`*_. ").lower())):
                return Problem(number, f"The status is {value[:40]!r}. Write active, pending or done.")
            task.status = status
        elif name == "captured":
            try:
                task.at = dates.parse_time(value)
            except MemstoreError as error:
                return Problem(number, str(error))
        elif name == "cwd":
            task.cwd = value.strip("`")
        else:
            task.repos += filter(None, (repo.strip(" `[]\"'") for repo in re.split(r"[,;|]| [+&] | and ", value)))
    task.description = _text(body)
    return task
