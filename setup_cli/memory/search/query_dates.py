"""The days and months that a query names, as in "what did we decide on 7 March?"."""

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name: f"{number:02}" for number, name in enumerate(_MONTHS.split(), 1)}
_PUNCTUATION_TO_SPACES = str.maketrans(",.?!;:()'\"", " " * 10)
_SAME_MONTH = 0.7
_SAME_DAY = 1.0


class QueryDates:
    def __init__(self, query: str) -> None:
        # Year, month and day as a stored time spells them. A year or day that was not given is empty.
        self._dates: set[tuple[str, str, str]] = set()
        words = ["", *query.lower().translate(_PUNCTUATION_TO_SPACES).split(), "", ""]
        for position, word in enumerate(words):
            if word in _MONTH_NUMBERS:
                self._take_month(word, words[position - 1], words[position + 1 : position + 3])
            elif len(word) == 10 and word[4] == word[7] == "-":
                self._dates.add((word[:4], word[5:7], word[8:]))

    def weight(self, time: str) -> float:
        """Return the score for a memory from that time. The rarest word scores 1."""
        days = [day for year, month, day in self._dates if month == time[5:7] and year in ("", time[:4])]
        return _SAME_DAY if time[8:10] in days else _SAME_MONTH if days else 0

    def _take_month(self, name: str, before: str, after: list[str]) -> None:
        year = next((word for word in after if len(word) == 4 and word.isdigit()), "")
        day = _day(before) or _day(after[0])
        if year or day or before in ("in", "of", "last", "during"):  # Otherwise "may" is a verb, and "April" a name.
            self._dates.add((year, _MONTH_NUMBERS[name], day))


def _day(word: str) -> str:
    digits = word[:-2] if word.endswith(("st", "nd", "rd", "th")) else word
    return digits.zfill(2) if digits.isdigit() and len(digits) <= 2 else ""
