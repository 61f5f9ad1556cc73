"""Lines as an editor shows them. They keep their ends, so joining them gives the same text."""

import io

BOM = "\ufeff"


def lines_of(text: str) -> list[str]:
    """Unlike `str.splitlines`, it does not split at a form feed or at U+2028."""
    return io.StringIO(text, newline="").readlines()
