"""Secrets known by their label: `password=x`, `"token": "x"`, `--api-key x`, "the password is x"."""

import re

from setup_cli.base.redaction import clues, values

# How sure a label is. A token is also a piece of source code, and a key also a place in a mapping.
_SURE, _LIKELY, _POSSIBLE = "sure", "likely", "possible"
_VARIANT = "prod|production|dev|staging|test|live|old|new|base|value|b64|base64"
SUFFIX = rf"(?:_?\d+|_(?:{_VARIANT}))?$"
NAMES = {
    _SURE: (
        r"(?:passw(?:or)?d|pass_?phrase|passcode|secret|sshpass|_pwd|(?<!first)(?<!second)(?<!next)(?<!num)_pass"
        r"|(?:api|access|secret|private|signing|encryption|master|license|account|subscription|auth)_?key"
        r"|(?:api|access|auth|refresh|bearer|bot|private|session|github|gh|npm)_?token)"
    ),
    _LIKELY: r"(?:token|^pwd|^pw)",
    _POSSIBLE: r"(?:(?<!public)(?<!cache)(?<!primary)(?<!idempotency)_key|credentials?|auth|authorization|^pass)",
}
# How each of those ends, in lower case. Looking for this is many times quicker than trying a label at every word.
NAME_END = (
    r"(?:pass(?:w(?:or)?d|[_-]?phrase|code)?|pwd?|secret|key|token|credentials?|auth(?:orization)?)"
    rf"(?:[_-]?(?:\d++|{_VARIANT}))?(?![\w-])"
)

_QUOTE = r"""(?:\\{0,7}+["'`])"""
# One word or one quoted string, alone on the next line. A nested key, a list or a sentence is not a value.
_VALUE_BELOW = r"""(?: (?:\#[ ].{0,200}+)? \r?\n (?P<indent>[ ]{1,100}+)
    (?= (?:"[^"\n]*+"|'[^'\n]*+'|[^\s\#"']\S*+(?<!:)) ,?[ ]*+(?:[\#\r\n]|\Z) ) )"""
_LABEL = rf"""(?x)
    (?<![\w-]) (?=[\w-]{{0,80}}?(?i:{"|".join(clues.LABELS)})) (?P<name>[\w-]{{2,100}}+)
    (?: (?P<closer>{_QUOTE}\]?|\*\*)?
        (?: (?P<pair> ,?(?>(?:\s|\\n){{1,40}}){_QUOTE}?value{_QUOTE}?:[ ]*+ )
          | (?P<equals> (?::[ ]?&?[A-Za-z][\w\[\]| ]{{1,30}}(?=[ ]=[ ]))? [ \t]*+(?:=>|[:?]?=(?![=~]))[ \t]*+ )
          | (?P<colon> [ ]?:(?![:/])(?:\*\*(?=[ ]))?[ \t]*+ ) {_VALUE_BELOW}?
          | (?P<comma> ,[ ]*+(?={_QUOTE}) )
          | (?P<prose> (?:[ ](?:for|of|to|on)(?:[ ][\w.@-]{{1,40}}+){{1,4}}?)?
                       [ ](?:is[ ]now|is|was|to):?[ ]++ | [ ]is:\s++ )
          | (?P<space> [ ]++ ) ) )
"""
_BARE = r"""(?:[^\s"'`\\&;<]|<(?!/)|[&;](?![\w ]{1,30}=|[&\s]|$)|\\(?![\\nrt"'])|["'](?=\w))+"""
_LONGEST_CODE = 200

Span = tuple[int, int]


def find(text: str) -> list[Span]:
    spans, position = [], 0
    for start in _starts_of_names(text):
        label = re.compile(_LABEL).match(text, start) if start >= position else None
        if label and (certainty := _certainty(label)) and (span := _secret_after(label, certainty)):
            spans.append(span)
            position = span[1]
    return spans


def _starts_of_names(text: str) -> list[int]:
    lowered = text.replace("İ", "i").lower()  # No other letter grows, so places stay the same.
    ends = (found.start() for found in re.finditer(NAME_END, lowered))
    return [end - len(re.split(r"[^\w-]", text[max(0, end - 100) : end][::-1], maxsplit=1)[0]) for end in ends]


def _certainty(label: re.Match[str]) -> str | None:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", label["name"].lstrip("-")).lower()
    before = _before(label)
    if name == "key" and re.search(r"(?i)\b(?:api|access|secret|license) $", before):
        name = "api_key"
    if label["indent"] and (before.strip(" -\"'") or len(label["indent"]) <= len(before.rstrip("\"'"))):
        return None
    is_flag = label["name"].startswith("-") and not name.startswith(("no_", "ask_", "with_"))
    if label["comma"] and not (is_flag or re.search(r"""(?i)(?:setenv|putenv|define|setdefault)\(["']$""", before)):
        return None
    if label["space"] and (
        label["closer"] or not (is_flag or re.search(r"(?:\bENV|setenv|setx| set|set -g?x) $", before))
    ):
        return None
    certainty = next((level for level, names in NAMES.items() if re.search(names + SUFFIX, name)), None)
    is_variable = re.fullmatch(r"[A-Z0-9_]+_TOKEN", label["name"]) and label["equals"] == "="
    return _SURE if is_variable else certainty


def _secret_after(label: re.Match[str], certainty: str) -> Span | None:
    text, start = label.string, label.end()
    if opening := re.compile(rf"""[bfru]?("{{3}}|'{{3}}|{_QUOTE})""").match(text, start):
        end = _closing_quote(text, opening[1], opening.end())
        span = opening.end(), end
        return span if _is_quoted_secret(label, certainty, text[opening.end() : end], opening[1]) else None
    # A verdict needs only the start. Reading every rejected value to its end would take quadratic time.
    if label["colon"] and (block := _yaml_block(label, most=_LONGEST_CODE)):
        is_secret = certainty != _POSSIBLE and not values.is_placeholder(text[slice(*block)])
        return _yaml_block(label, most=len(text)) if is_secret else None
    bare = re.compile(_BARE)
    sample = bare.match(text, start, start + _LONGEST_CODE)
    if not sample or not _is_bare_secret(label, certainty, _trimmed(sample[0])):
        return None
    whole = bare.match(text, start) or sample
    end = start + len(_trimmed(whole[0]))
    if certainty == _SURE and label["colon"] and not _before(label).strip(" \t-"):
        more_words = re.compile(r"(?>(?:[ ][^\s#,;=:|]++)+)(?=[ ]#|\r?\n|\Z)").match(text, end)
        end = more_words.end() if more_words else end
    return start, end


def _before(label: re.Match[str]) -> str:
    """The nearer part of the label's line."""
    return label.string[max(0, label.start() - 100) : label.start()].rpartition("\n")[2]


def _trimmed(value: str) -> str:
    """Without the punctuation of the sentence or the code around it."""
    return value if value.endswith(("...", "[REDACTED]")) else value.rstrip(",.:)]}")


def _closing_quote(text: str, quote: str, start: int) -> int:
    mark = re.escape(quote)
    if quote in ('"""', "'''"):
        inside = rf"(?:(?!{mark})[\s\S])*"
    elif len(quote) > 1:
        inside = rf"(?:(?!{mark})(?:\\++.|.))*"
    else:
        inside = rf"(?:\\.|{mark}{mark}(?=\w)|(?!{mark})[^\r\n])*"
    found = re.compile(inside).match(text, start)
    return found.end() if found else start


def _yaml_block(label: re.Match[str], *, most: int) -> Span | None:
    header = re.compile(r"[|>][+\d-]{0,2}[ ]*+(?:#.{0,200}+)?\r?\n( *+)").match(label.string, label.end())
    if not header:
        return None
    deeper = len(_before(label)) + 1
    block = re.compile(rf"[ ]{{{deeper},}}+([^\r\n]++(?:(?>(?:[ ]*+\r?\n)+)[ ]{{{deeper},}}+[^\r\n]++)*)")
    lines = block.match(label.string, header.start(1), header.end() + most)
    return lines.span(1) if lines else None


def _is_quoted_secret(label: re.Match[str], certainty: str, value: str, quote: str) -> bool:
    ends_a_string = _before(label).count(quote) % 2 and not label["closer"] and not value[:1].isalnum()
    if ends_a_string or values.is_placeholder(value):
        return False
    if label["prose"] and quote == "`":
        return _is_bare_secret(label, certainty, value)
    if certainty == _POSSIBLE or (label["prose"] and certainty == _LIKELY):
        return values.is_opaque(value)
    return certainty == _SURE or (len(value) > 5 and " " not in value and not values.is_keyword(value))


def _is_bare_secret(label: re.Match[str], certainty: str, value: str) -> bool:
    if values.is_placeholder(value) or values.is_keyword(value) or (label["space"] and value.startswith("-")):
        return False
    end = label.end() + len(value)
    after = label.string[end : end + 20]
    if _is_code(label, value, after):
        return False
    if certainty == _POSSIBLE:
        return values.is_opaque(value)
    if label["prose"] and _is_stated_password(label, value, after):
        return True
    if label["prose"] or label["name"] == "key" or (label["colon"] == ":" and certainty == _LIKELY):
        # "The password is wrong" and "the token is base64-encoded" hold none.
        shape = r"(?!(?i:base|sha|utf|md|aes|argon|pbkdf)-?\d)(?=.*\d|.*\w[!@#$%^*]\w).{6,}"
        return re.fullmatch(shape, value) is not None and not re.fullmatch(r"\d++-[a-z-]++", value)
    if values.is_identifier(value):
        return _is_word_secret(label, certainty, value, after)
    return len(value) > (2 if certainty == _SURE else 5)


def _is_stated_password(label: re.Match[str], word: str, after: str) -> bool:
    """As in "my password is swordfish": one word that ends the clause, and does not describe a password."""
    was_changed = re.search(r"(?i)\bchanged (?:\w+ ){1,3}$", _before(label))
    return bool(
        re.search(r"(?i)pass(?:w(?:or)?d|_?phrase|code)$", label["name"])
        and (was_changed or not label["prose"].rstrip(": ").endswith(" to"))
        and re.match(r"""[.,;)"']*+[ ]*+(?:[\r\n]|\\n|\Z)|[.,;)"']++\s|[ ](?:and|but|so|btw|-)\s""", after)
        and word.rstrip("!").isalpha()
        and not values.is_description(word.rstrip("!"))
    )


def _is_code(label: re.Match[str], value: str, after: str) -> bool:
    is_shell = label["equals"] == "=" and not after.startswith((",", ")"))
    if value.startswith(("(", "[", "{")):
        return not is_shell or after.startswith((")", "]", "}"))
    closed = value + after[:1] if after.startswith((")", "]")) else value
    is_chained = label["equals"] == " = " and re.match(r" = |, ", after) and values.is_identifier(value)
    return bool(is_chained) or values.is_call(closed) or values.is_attribute(value, in_code=not is_shell)


def _is_word_secret(label: re.Match[str], certainty: str, word: str, after: str) -> bool:
    """A bare word is a secret in settings and on a command line, but a variable or a type in code."""
    if label["space"]:
        return not word.isupper()
    if label["equals"] == "=":
        is_argument = after.startswith((",", ")")) and re.search(r"(?:[(,]|^\s)\s*$", _before(label))
        in_code = bool(is_argument) or word == label["name"]
    else:
        is_type = re.fullmatch(r"(?:[A-Z][a-z]+)*(?:Token|Key|Str|String|Type|Password|Secret)", word)
        in_code = bool(label["equals"] or is_type or re.match(r"[,;)]| ?[=|}]", after)) or word == label["name"]
    if certainty == _SURE:
        return not (in_code and values.reads_as_variable(word))
    return not in_code and len(word) > 5 and not (label["colon"] and re.match(r" \w", after))
