"""Tells a secret from what else follows a name such as `password`: a reference, a type, code or prose."""

import re

_PLACEHOLDER = r"""(?x)
    \[REDACTED\]\W* | [\W_]* | [xX]+ | (?:%[sr]\W?)+ | %\w+% | %\(\w+\)s
  | [$\#]\{.* | \$\(.* | \{\{.* | \{[\w.\[\]()'"!:]*\}? | <[A-Za-z][\w\ .-]*>?
  | \$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*|\d)(?:->.*)?
  | (?i:your[-_\ ][a-z_\ -]+|(?:access_|api_|my_)?token) | (?:[A-Z]+_)+(?:KEY|TOKEN|SECRET|PASSWORD) | [\w-]{0,12}\.\.\.
  | (?:~|\.\.?)?(?:/[a-z_.][a-z0-9_.-]*){2,} | (?:op|vault|https?|file)://[^@?]*
"""
_NEVER_SECRET = """
    none null nil undefined true false yes no on off read write include omit same-origin inherit
    str string bytes int integer float number bool boolean any object dict list text char varchar unknown void
    secretstr optional required await new lambda function async yield typeof not if this self
    value val data input result default empty unset set missing invalid expired hidden redacted
    the a an your my our its their to is are was be in of for and or with from as that when which by at will can must
    flag option argument parameter instead here see use used name should
"""
# What is said about a password, apart from words that their ending gives away.
_DESCRIPTIONS = """
    wrong right correct incorrect valid weak strong good fine okay safe unsafe secure insecure blank absent present
    short long shorter longer weaker stronger simple complex easy hard random unique same different similar identical
    stale fresh current temporary permanent mandatory necessary unnecessary important public private secret plain
    plaintext cleartext clear known unknown shown given chosen taken stolen broken forgotten written overwritten
    lost gone sent kept left reset found built made held there above below elsewhere somewhere nowhere everywhere
    ready done mine yours ours theirs what something nothing anything whatever static dynamic numeric alphanumeric
    lowercase uppercase ascii unicode bcrypt scrypt common constant global local enough again then also still too
    falsy truthy redundant irrelevant obsolete corrupt bogus fake dummy real standard
"""
# What "password" is the first half of.
_COMPOUNDS = """
    auth login logins input inputs field fields form forms prompt prompts hash hashes manager managers policy policies
    rule rules change changes check checks strength length expiry recovery history support entry file files storage
    grant flow page screen dialog box sign signin access mode method option options update updates reuse hint hints
    only alone enabled instead again first plus
"""
_NAME = r"[A-Za-z_$][\w$]*+"
_PATH = rf"[!&*@]?{_NAME}(?:(?:\??\.|::|->){_NAME})*"
# Past this length a value is data, whatever it looks like.
_LONGEST_HARMLESS = 200


def is_placeholder(value: str) -> bool:
    """Whether it stands in for a secret, or says where one is kept."""
    return re.fullmatch(_PLACEHOLDER, value[:_LONGEST_HARMLESS]) is not None


def is_keyword(value: str) -> bool:
    return value.lower() in _NEVER_SECRET.split()


def is_description(word: str) -> bool:
    """Whether "the password is WORD" says what it is like, rather than what it is."""
    word = word.lower()
    has_ending = word.endswith(("ed", "ing", "ly", "able", "ible", "less", "ive", "ous", "ful"))
    return len(word) < 4 or has_ending or is_keyword(word) or word in _DESCRIPTIONS.split()


def is_call(value: str) -> bool:
    """Whether it starts a call, an index or a generic type."""
    return re.fullmatch(rf"""{_PATH}!?[(\[<](?:.*[)\]>="'].*|[\w.$*\[({{-]*+)""", value) is not None


def is_attribute(value: str, *, in_code: bool) -> bool:
    owner = r"[!&*]?(?:self|this|cls|args|opts|options|config|conf|cfg|settings|os|process|env|var|req|request|user)\b"
    is_dotted = re.fullmatch(rf"{_PATH}!?", value) and re.search(r"\.|::|->", value)
    return bool(is_dotted and (re.match(owner, value) or (in_code and not re.search(r"\d", value))))


def is_identifier(value: str) -> bool:
    return re.fullmatch(r"[!&*]?[A-Za-z_]++", value) is not None


def reads_as_variable(value: str) -> bool:
    """Whether an identifier is spelt as programmers name things, rather than as one plain word."""
    return (
        len(value) < 4
        or re.search(r"_|[a-z][A-Z]|^(?i:(?:new|old|db)?(?:pass|tok|cred|auth|secret$))", value) is not None
    )


def is_opaque(value: str) -> bool:
    """Whether it has a stretch of letters and digits that no one would choose as a name."""
    return any(
        len(re.findall(r"\d++", stretch)) > 1 and not stretch.isdigit()
        for stretch in re.findall(r"[A-Za-z0-9+/]{12,}+", value)
    )


def looks_chosen(value: str) -> bool:
    """Whether it mixes letters with digits or signs as a password does, and a name, a path or a version does not."""
    is_mixed = re.search(r"[A-Za-z]", value) and re.search(r"\d|\w[!@#$%^&*+]++\w", value)
    is_technical = re.search(
        r"(?i)^(?:base|sha|utf|md|aes|argon|pbkdf|oauth|rfc|v|#)-?\d|^\d++(?:-?[a-z-]++|\+.*)$|\.[a-z]{1,4}(?::\d+)*$"
        r"|^[-./~(\[<]|[=(\[/]|^[bs]crypt|(?-i:^[a-z\d]++(?:[_-][a-z\d]++)+$)",
        value,
    )
    return len(value) > 5 and value.isascii() and (value.isdigit() or bool(is_mixed and not is_technical))


def could_be_a_password(word: str) -> bool:
    """Whether "with password WORD" names one, unlike "with password authentication"."""
    is_noun = word.lower().endswith(("tion", "tions", "ment", "ity", "ness")) or word.lower() in _COMPOUNDS.split()
    return not (is_noun or is_description(word))


def looks_issued(value: str) -> bool:
    """Whether it could be a service's key: a UUID, or a long stretch of letters and digits."""
    is_uuid = re.fullmatch(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", value)
    return bool(is_uuid or (re.fullmatch(r"[\w+=-]{16,}+", value) and is_opaque(value)))
