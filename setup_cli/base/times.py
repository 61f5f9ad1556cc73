"""A date with its time of day, as people and models write it. One with no zone is UTC."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from setup_cli.base import clock, dates
from setup_cli.base.errors import MemstoreError

_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_APART = r"[-‐‑‒–—−/.]"
PATTERN = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    rf"(?P<day>\d{{4}}{_APART}\d\d?{_APART}\d\d?|\d\d?{_APART}\d\d?{_APART}\d\d(?:\d\d)?|20\d{{6}}"
    rf"|{_DAY}[ -]{dates.MONTH},?[ -]\d\d(?:\d\d)?|{dates.MONTH} {_DAY},? \d{{4}})"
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
            time_of_day = time(hour, int(found["minute"] or 0), int(found["second"] or 0))
            moment = datetime.combine(_day(found["day"]), time_of_day, UTC)
            if offset := found["offset"]:
                moment -= timedelta(hours=int(offset[:3]), minutes=int(offset[0] + offset[-2:]))
            return clock.parse(moment.isoformat())
    raise MemstoreError(f"{text[:40]!r} is not a date. {_REMEDY}")


def written(at: str) -> str:
    return at[:16].replace("T", " ")


def _day(spelled: str) -> date:
    if not re.search(r"\d{4}", spelled):  # A heading can end in a version, such as 3.11.10.
        raise MemstoreError(f"The date {spelled!r} does not say which number is the year. {_REMEDY}")
    try:
        return dates.day_of(spelled)
    except dates.Unclear as error:
        raise MemstoreError(str(error)) from error
