"""Small operations on prose."""


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters. The end is kept too, since that is where a question or a conclusion stands."""
    if len(text) <= limit:
        return text
    gap = " […] "
    tail = (limit - len(gap)) // 3
    return text[: limit - len(gap) - tail].rstrip() + gap + text[len(text) - tail :].lstrip()


def condensed(text: str, limit: int) -> str:
    return shorten(one_line(text), limit)


def without_spans(text: str, opening: str, closing: str) -> str:
    """Remove everything from each `opening` to the next `closing`, both included."""
    kept = []
    position = 0
    while (start := text.find(opening, position)) != -1 and (end := text.find(closing, start + len(opening))) != -1:
        kept.append(text[position:start])
        position = end + len(closing)
    return "".join(kept) + text[position:]


def storable(text: str) -> str:
    """Without NUL and lone surrogates, which JSON can carry and databases refuse."""
    return text.replace("\0", "").encode(errors="replace").decode()


def counted(number: int, singular: str, plural: str | None = None) -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"
