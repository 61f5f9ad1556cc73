"""Dates as people and models write them. One with no zone is UTC, as memory-keeper's worker writes it."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from setup_cli import clock
from setup_cli.errors import MemstoreError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_APART = r"[-‐‑‒–—−/.]"
PATTERN = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    rf"(?P<day>\d{{4}}{_APART}\d\d?{_APART}\d\d?|\d\d?{_APART}\d\d?{_APART}\d\d(?:\d\d)?|20\d{{6}}"
    rf"|{_DAY}[ -]{_MONTH},?[ -]\d\d(?:\d\d)?|{_MONTH} {_DAY},? \d{{4}})"
    r"(?:(?:T|,? | at )(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d{1,9})?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
    r"(?: ?(?:Z|UTC|GMT)| (?P<zone>(?-i:[A-Z]{1,2}[SDE]T))\b)?(?: ?(?P<offset>[+-]\d\d:?\d\d))?)?",
    re.IGNORECASE,
)
_REMEDY = "Write it as YYYY-MM-DD HH:MM."


def read(text: str) -> str:
    """The time as stored."""
    if found := PATTERN.fullmatch(" ".join(text.split())):
        if found["zone"]:  # IST alone is three of them.
            raise MemstoreError(f"The time zone {found['zone']} needs to be an offset, such as +01:00.")
        with suppress(ValueError, OverflowError):
            hour = int(found["hour"] or 0)
            if found["half"]:
                hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
            moment = datetime(*_day(found["day"]), hour, int(found["minute"] or 0), int(found["second"] or 0), 0, UTC)
            if offset := found["offset"]:
                moment -= timedelta(hours=int(offset[:3]), minutes=int(offset[0] + offset[-2:]))
            return clock.parse(moment.isoformat())
    raise MemstoreError(f"{text[:40]!r} is not a date. {_REMEDY}")


def written(at: str) -> str:
    return at[:16].replace("T", " ")


def _day(text: str) -> tuple[int, int, int]:
    numbers = re.findall(r"\d+", text)
    if len(numbers) == 1:
        return int(text[:4]), int(text[4:6]), int(text[6:])
    if len(numbers[0]) == 4:
        return int(numbers[0]), int(numbers[1]), int(numbers[2])
    if len(numbers[-1]) != 4:
        raise MemstoreError(f"The date {text!r} does not say which number is the year. {_REMEDY}")
    year, first, second = int(numbers[-1]), int(numbers[0]), int(numbers[1])
    if month := re.search(_MONTH, text, re.IGNORECASE):
        return year, _MONTHS.index(month[0][:3].lower()) + 1, first
    if "." in text or first > 12 or first == second:  # Whoever writes dots puts the day first.
        return year, second, first
    if second > 12:
        return year, first, second
    raise MemstoreError(f"The date {text!r} could have the day or the month first. {_REMEDY}")
