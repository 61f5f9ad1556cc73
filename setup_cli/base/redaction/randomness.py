"""Long random strings, told from names and paths by how few of their neighbouring characters could be in a word."""

import re

from setup_cli.base.redaction.clues import SHORTEST_RANDOM as SHORTEST

_ODD_SHARE = 0.5

# For each letter, those that commonly follow it in English and in identifiers.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aeiloruy c:acehiklortu d:adeilorsu e:abcdefgilmnopqrstvwxy f:aefiloru g:aeghilnrsu "
    "h:aeiort i:abcdefglmnoprstvxz j:aeos k:eis l:adefilostuy m:abeimopsu n:acdefgiklnopstuv o:abcdfgiklmnoprstuvw "
    "p:aehiloprstuy q:u r:acdefgimnoprstuvy s:acehilopstuy t:acehiloprstuy u:abcdegilmnprst v:aeio w:aehior x:ept "
    "y:eps z:e"
)
_COMMON_PAIRS = {row[0] + follower for row in _FOLLOWERS.split() for follower in row[2:]}

_RUN = rf"(?<![A-Za-z0-9+/_-])[A-Za-z0-9+/_-]{{{SHORTEST},}}+={{0,2}}"
_DIGEST = r"(?i)(?:sha\d{1,3}|md5|h1)[-:=]"
_HEX = r"(?<![A-Za-z0-9])(?:0x|g)?(?:[0-9a-f]{4,}+|[0-9A-F]{4,}+)(?![A-Za-z0-9])"
_FILE_PATH = r"/(?:Users|Volumes|home|nix|opt|private|root|tmp|usr|var)/"


def find(text: str) -> list[tuple[int, int]]:
    spans = []
    for run in re.finditer(_RUN, text):
        start, end = run.span()
        before = text[max(0, start - 7) : start]
        if re.match(_DIGEST, run[0]) or re.search(_DIGEST + "$", before) or re.match(_FILE_PATH, run[0]):
            continue
        if before.endswith("\\") and run[0][0] in "nrt":
            start += 1
        parts = list(re.compile(r"[^/]++").finditer(text, start, end))
        if _is_random(text[start:end]) and not any(_is_a_word(part[0]) for part in parts[:3]):
            spans.append((start, end))
        else:
            spans += [part.span() for part in parts if _is_random(part[0])]
    return spans


def _is_a_word(part: str) -> bool:
    """As near the start of a path."""
    return re.fullmatch(r"[a-z]{3,}", part) is not None and _odd_share(part) == 0


def _is_random(run: str) -> bool:
    if len(run) < SHORTEST or (run.islower() and set(run).isdisjoint("0123456789")):
        return False
    rest = re.sub(_HEX, "", run)
    kinds = sum(re.search(kind, rest) is not None for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    signs = len(re.findall(r"[/_+=-]", rest))
    is_dense = len(rest) >= SHORTEST and signs * 6 <= len(rest)
    return is_dense and kinds > 1 and _odd_share(rest) >= _ODD_SHARE


def _odd_share(run: str) -> float:
    pairs = re.findall(r"(?=([A-Za-z0-9]{2}))", run)
    return sum(map(_is_odd, pairs)) / max(1, len(pairs))


def _is_odd(pair: str) -> bool:
    first, second = pair[0], pair[1]
    if pair.isdigit() or ord(second) - ord(first) in (0, 1):
        return False
    return pair.lower() not in _COMMON_PAIRS or (first.islower() and second.isupper())
