"""Finds the numbers that a text uses as names: task 014, #14, PROJ-14. Counts, versions and times are not."""

# Lower case and without accents. "Step" and "line" are missing on purpose: those count within one list or file.
_NAMING_WORDS = frozenset(
    """
    task issue ticket pr mr pull bug story epic card milestone phase sprint chapter spec adr rfc pep migration
    todo number nr num gh
    tarea incidencia historia fase hito capitulo migracion numero tarefa chamado migracao tache probleme chapitre
    aufgabe fehler meilenstein kapitel nummer attivita compito capitolo taak задача задачу задачи задаче тикет
    """.split()  # noqa: SIM905
)
# These name a number only as abbreviations or before "#": "there are no 14 tests", "request 3 copies".
_ONLY_WITH_A_MARK = {"no": ".", "request": "#"}
_UNSPACED_NAMING_WORDS = (
    *("任务", "任務", "问题", "問題", "工单", "需求", "缺陷", "阶段", "编号"),
    *("タスク", "課題", "チケット", "イシュー", "プルリク", "フェーズ", "작업", "이슈", "태스크", "티켓"),
)
_UNSPACED_NUMBER_SIGNS = ("号", "號", "番", "번")
# What follows a count: "I hit this bug 3 times".
_UNITS = frozenset(
    """
    time times second seconds minute minutes hour hours day days week weeks month months year years ms more
    veces vezes fois mal dias jours tage horas heures stunden
    """.split()  # noqa: SIM905
)
_UNSPACED_UNITS = tuple("个個次条件天年月日回秒分つ개")
# Spelled like a ticket key.
_STANDARDS = frozenset("UTF UCS SHA MD CRC AES RSA ISO IEEE GPT GPL LGPL AGPL BSD TLS HTTP ES UTC GMT CVE TOP".split())  # noqa: SIM905
_LIST_WORDS = frozenset({"", "and", "or", "to", "y", "e", "et", "und", "和", "と"})
_DIGITS_TO_ZEROS = str.maketrans("123456789", "0" * 9)
_MOST_DIGITS = 7
_CONTEXT = 24


def names_in(text: str) -> list[str]:
    """Return them without leading zeros. The text has no accents."""
    found = []
    mask, end = text.translate(_DIGITS_TO_ZEROS), 0
    listed_until = None
    while (start := mask.find("0", end)) >= 0:
        end = start + 1
        while mask[end : end + 1] == "0":
            end += 1
        before, digits, after = text[max(start - _CONTEXT, 0) : start], text[start:end], text[end : end + _CONTEXT]
        if len(digits) > _MOST_DIGITS or _is_part_of_a_value(before, after):
            continue
        # "Tasks 12, 14 and 15".
        is_listed = listed_until is not None and text[listed_until:start].strip(" ,&") in _LIST_WORDS
        if is_listed or _is_name(before, digits, after):
            found.append(plain(digits))
            listed_until = end if is_listed or before.rstrip(" #").endswith(("s", "S")) else None
        else:
            listed_until = None
    return found


def is_naming_word(word: str) -> bool:
    return word in _NAMING_WORDS or word.removesuffix("s") in _NAMING_WORDS or word in _UNSPACED_NAMING_WORDS


def plain(digits: str) -> str:
    return digits.lstrip("0") or "0"


def _is_part_of_a_value(before: str, after: str) -> bool:
    """As in 1.02, 09:30, 2026-01-05, 1,000, 14px and 3f014a."""
    if after[:1] == "%" or (after[:1].isascii() and after[:1].isalpha()):
        return True
    if after[1:2].isdigit() and after[0] in ".:":
        return True
    return before[-2:-1].isdigit() and before[-1] in ".:,-/"


def _is_name(before: str, digits: str, after: str) -> bool:
    if before.endswith("#"):
        is_colour = len(digits) in (3, 6) and (after[:1] == ";" or not digits.strip(digits[0]) or "color" in before)
        return not (is_colour and _last_word(before[:-1].rstrip()) not in _NAMING_WORDS) and before[-2:] != "&#"
    if after.startswith(_UNSPACED_UNITS) or after.lstrip(" ").partition(" ")[0].rstrip(".,?!").lower() in _UNITS:
        return before.endswith("第") and after[1:].startswith(_UNSPACED_NAMING_WORDS)
    lead = before.rstrip(" -_/.")
    word, gap = _last_word(lead), before[len(lead) :]
    if lead.endswith(_UNSPACED_NAMING_WORDS) and len(gap) < 2:
        return True
    if after.startswith(_UNSPACED_NUMBER_SIGNS) and not before.endswith("月"):
        return True
    if _names_a_number(word.lower(), gap, lead):
        return True
    if gap == "-" and len(word) > 1 and word.isupper():
        return word not in _STANDARDS
    return _is_padded(before, digits, after, word if not gap else "")


def _names_a_number(word: str, gap: str, lead: str) -> bool:
    if word in _ONLY_WITH_A_MARK:
        return gap.startswith(_ONLY_WITH_A_MARK[word]) or lead.lower().endswith(("pull request", "merge request"))
    if gap.startswith(".") and word not in ("nr", "num"):
        return False
    return len(gap) < 3 and is_naming_word(word)


def _is_padded(before: str, digits: str, after: str, prefix: str) -> bool:
    """As in 014-add-export.md and T014. `prefix` is the letters that touch the digits."""
    if digits[0] != "0" or not digits.strip("0"):
        return False
    if prefix and not (prefix.isupper() and len(prefix + digits) == 4):  # Not an error's code, as CS0426 is.
        return False
    is_in_a_date = after[1:2].isdigit() and after[0] in "-/"
    is_in_a_word = before[: len(before) - len(prefix)][-1:].isdigit()
    # Two digits are a day or an hour as often as not, unless they start a file's name.
    return not (is_in_a_date or is_in_a_word or before.endswith(":")) and (len(digits) > 2 or after[:1] in ("-", "_"))


def _last_word(text: str) -> str:
    start = len(text)
    while start and text[start - 1].isalpha() and text[start - 1] < "\u0e00":
        start -= 1
    return text[start:]
