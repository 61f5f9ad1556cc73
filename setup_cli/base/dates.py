"""Dates as people and models spell them."""

import re
from datetime import date

_MONTHS = "january february march april may june july august september october november december"
_GAP = r"(?:[-/.,‐-―−年月] ?| )"
_ORDINAL = r"(?:st|nd|rd|th)?"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_SPELLING = re.compile(
    rf"""(?<![0-9a-z])(?:
        [0-9]{{4}}{_GAP}(?:[0-9]{{1,2}}|{MONTH}){_GAP}[0-9]{{1,2}}
        | [0-9]{{1,2}}{_ORDINAL}{_GAP}(?:of[ ])?{MONTH},?{_GAP}(?:[0-9]{{4}}|[0-9]{{2}})
        | {MONTH}{_GAP}[0-9]{{1,2}}{_ORDINAL}{_GAP}[0-9]{{4}}
        | [0-9]{{1,2}}{_GAP}[0-9]{{1,2}}{_GAP}(?:[0-9]{{4}}|[0-9]{{2}})
        | 20[0-9]{{6}}
    )(?![0-9])""".replace(_GAP, _GAP.replace(" ", "[ ]")),
    re.IGNORECASE | re.VERBOSE,
)


class Unclear(ValueError):
    """It looks like a date, and names no one day. The message says why."""


def first_in(text: str) -> date | None:
    """Raises Unclear."""
    found = _SPELLING.search(text)
    return day_of(found[0]) if found else None


def meant_by(value: str) -> date | None:
    """For a field that should hold a date. Raises Unclear; None for words such as "never"."""
    if not (day := first_in(value)) and re.search(r"[0-9]{4}|[0-9][-/.][0-9]", value):
        raise Unclear(f"{value.strip()[:40]} is not a whole date. Write it as YYYY-MM-DD.")
    return day


def clear_in(text: str) -> date | None:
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


def day_of(spelled: str) -> date:
    """Raises Unclear."""
    numbers = [spelled[:4], spelled[4:6], spelled[6:]] if spelled.isdecimal() else re.findall("[0-9]+", spelled)
    name = re.search(MONTH, spelled.lower())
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
    days = sorted({day for reading in readings if (day := _real(*map(int, reading)))})
    if not days:
        raise Unclear(f"{spelled} is not a day of the calendar. Write the date as YYYY-MM-DD.")
    if len(days) > 1:
        raise Unclear(f"{spelled} is ambiguous: it could be {' or '.join(map(str, days))}. Write it as YYYY-MM-DD.")
    return days[0]


def _real(year: int, month: int, day: int) -> date | None:
    try:
        return date(year + 2000 if year < 100 else year, month, day) if not 100 <= year < 1970 else None
    except ValueError:
        return None
