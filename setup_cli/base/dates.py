"""Parses dates and times as people and models spell them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from setup_cli.base import clock
from setup_cli.base.errors import MemstoreError

_MONTHS = "january february march april may june july august september october november december"
_GAP = r"(?:[-/.,‐-―−年月] ?| )"
_ORDINAL = r"(?:st|nd|rd|th)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_SPELLING = re.compile(
    rf"""(?<![0-9a-z])(?:
        [0-9]{{4}}{_GAP}(?:[0-9]{{1,2}}|{_MONTH}){_GAP}[0-9]{{1,2}}
        | [0-9]{{1,2}}{_ORDINAL}{_GAP}(?:of[ ])?{_MONTH},?{_GAP}(?:[0-9]{{4}}|[0-9]{{2}})
        | {_MONTH}{_GAP}[0-9]{{1,2}}{_ORDINAL}{_GAP}[0-9]{{4}}
        | [0-9]{{1,2}}{_GAP}[0-9]{{1,2}}{_GAP}(?:[0-9]{{4}}|[0-9]{{2}})
        | 20[0-9]{{6}}
    )(?![0-9])""".replace(_GAP, _GAP.replace(" ", "[ ]")),
    re.IGNORECASE | re.VERBOSE,
)
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_APART = r"[-‐‑‒–—−/.]"
# Left uncompiled, since hooks import this module and read no times. Match it ignoring case.
TIME_PATTERN = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    rf"(?P<day>\d{{4}}{_APART}\d\d?{_APART}\d\d?|\d\d?{_APART}\d\d?{_APART}\d\d(?:\d\d)?|20\d{{6}}"
    rf"|{_DAY}[ -]{_MONTH},?[ -]\d\d(?:\d\d)?|{_MONTH} {_DAY},? \d{{4}})"
    r"(?:(?:T|,? | at )(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d{1,9})?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
    r"(?: ?(?:Z|UTC|GMT)| (?P<zone>(?-i:[A-Z]{1,2}[SDE]T))\b)?(?: ?(?P<offset>[+-]\d\d:?\d\d))?)?"
)
_TIME_REMEDY = "Write it as YYYY-MM-DD HH:MM."


class Unclear(MemstoreError):
    """The text looks like a date, but names no single day. The message says why."""


def first_in(text: str) -> date | None:
    """Return the first date in the text. Raises Unclear."""
    found = _SPELLING.search(text)
    return _parse_day(found[0]) if found else None


def meant_by(value: str) -> date | None:
    """Parse a field that should hold a date; None for words such as "never". Raises Unclear."""
    if not (day := first_in(value)) and re.search(r"[0-9]{4}|[0-9][-/.][0-9]", value):
        raise Unclear(f"{value.strip()[:40]} is not a whole date. Write it as YYYY-MM-DD.")
    return day


def clear_in(text: str) -> date | None:
    """Return the first date in the text, or None if it is unclear."""
    try:
        return first_in(text)
    except Unclear:
        return None


def occurs_in(text: str) -> bool:
    return bool(_SPELLING.search(text))


def is_date(text: str) -> bool:
    """Whether a date, possible or not, is most of the text. The rest can be a weekday or a time."""
    found = _SPELLING.search(text)
    return bool(found and not re.search(r"[a-z]{4}", re.sub(r"(?i)\b\w{3,6}day\b", "", text.replace(found[0], ""))))


def parse_time(text: str) -> str:
    """Return a date, with or without a time of day, as a stored time. One with no zone is UTC."""
    if found := re.fullmatch(TIME_PATTERN, " ".join(text.split()), re.IGNORECASE):
        if found["zone"]:  # IST alone names three zones.
            raise MemstoreError(f"The time zone {found['zone']} needs to be an offset, such as +01:00.")
        with suppress(ValueError, OverflowError):
            hour = int(found["hour"] or 0)
            if found["half"]:
                hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
            time_of_day = time(hour, int(found["minute"] or 0), int(found["second"] or 0))
            if not re.search(r"\d{4}", day := found["day"]):  # A heading can end in a version, such as 3.11.10.
                raise Unclear(f"The date {day!r} does not say which number is the year. {_TIME_REMEDY}")
            moment = datetime.combine(_parse_day(day), time_of_day, UTC)
            if offset := found["offset"]:
                moment -= timedelta(hours=int(offset[:3]), minutes=int(offset[0] + offset[-2:]))
            return clock.parse(moment.isoformat())
    raise MemstoreError(f"{text[:40]!r} is not a date. {_TIME_REMEDY}")


def format_time(at: str) -> str:
    return at[:16].replace("T", " ")


def _parse_day(spelled: str) -> date:
    numbers = [spelled[:4], spelled[4:6], spelled[6:]] if spelled.isdecimal() else re.findall("[0-9]+", spelled)
    name = re.search(_MONTH, spelled.lower())
    if name:
        months = [n for n, month in enumerate(_MONTHS.split(), 1) if month.startswith(name[0].rstrip("."))]
        year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
        readings = [(year, str(month), day) for month in months]
    elif len(numbers[0]) == 4:
        readings = [(numbers[0], numbers[1], numbers[2])]
    else:
        first, second, year = numbers
        # With dots, the day comes first everywhere.
        readings = [(year, second, first), *([] if "." in spelled else [(year, first, second)])]
        if len(year) == 2 and len(first) == 2 and "." not in spelled and "/" not in spelled:
            readings.append((first, second, year))
    days = sorted({day for reading in readings if (day := _calendar_day(*map(int, reading)))})
    if not days:
        raise Unclear(f"{spelled} is not a day of the calendar. Write the date as YYYY-MM-DD.")
    if len(days) > 1:
        raise Unclear(f"{spelled} is ambiguous: it could be {' or '.join(map(str, days))}. Write it as YYYY-MM-DD.")
    return days[0]


def _calendar_day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year + 2000 if year < 100 else year, month, day) if not 100 <= year < 1970 else None
    except ValueError:
        return None


def local(moment: str) -> datetime:
    """A stored time in the user's zone. One that the system cannot convert, such as the year 1, stays in UTC."""
    stored = datetime.fromisoformat(moment)
    try:
        return stored.astimezone()
    except (ValueError, OverflowError, OSError):
        return stored


def start_of_day(day: str, *, days_later: int = 0) -> str:
    """The user's own midnight, as stored. Raises ValueError."""
    try:
        return clock.parse((datetime.fromisoformat(day) + timedelta(days_later)).astimezone().isoformat())
    except (OverflowError, OSError) as error:
        raise ValueError(day) from error
