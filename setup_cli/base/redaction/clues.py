"""What a text must hold for a rule to match it. Looking for these is many times quicker than the rules' patterns.

A rule runs only where its clue is, so most prompts cost a hook no pattern at all.
"""

import re

SHORTEST_KEY, SHORTEST_RANDOM = 15, 24
# In their own case. The others are looked for in folded text.
KEYS = """
    AGE- ATATT3 AKIA ASIA ABIA ACCA dapi _v1_ dckr_ dp. ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glptt- glrt- gldt-
    glcbt- gloas- AIza GOCSPX- ya29. glsa_ glc_ gsk_ hf_ eyJ lin_api_ key- ntn_ npm_ sk- pplx- PMAK- pypi-Ag r8_ SG.
    sntry shp xox xapp- k_live_ k_test_ whsec_ sbp_ sb_secret_ :AA SK hvs. hvb. hvr. xai-
""".split()  # noqa: SIM905
LABELS = ("pass", "pw", "secret", "token", "key", "cred", "auth")
PLACES = {
    "url": ("://",),
    "url with a token for a user": ("://",),
    "dsn": ("@tcp(", "@unix("),
    "webhook": ("/api/webhooks/", "hooks.slack.com"),
    "signed url": ("signature=", "sig=", "key="),
    "authorization": ("authorization",),
    "bearer": ("bearer",),
    "cookie": ("cookie",),
    "curl": ("curl",),
    "mysql": ("mysql", "mariadb"),
    "login": (" login ", "sshpass", "redis-cli", "mongo", "sqlcmd", "ldap"),
    "oracle": ("sqlplus",),
    "samba": ("smbclient",),
    "openssl": ("pass:",),
    "htpasswd": ("htpasswd",),
    "chpasswd": ("chpasswd",),
    "password hash": ("$1$", "$2", "$5$", "$6$", "$y$", "$apr1$", "$argon2"),
    "netrc": ("password",),
    "redis": ("requirepass", "masterauth"),
    "sql": ("identified by", "password"),
    "xml": ("</",),
}
_CODES = ("code", "token", "pin", "otp", "2fa", "mfa", "验证码")
PROSE = {
    "password": ("password", "passwd", "passphrase", "passcode", "pw", "api key", "and pass "),
    "with a password": ("password",),
    "password first": ("password",),
    "password in a table": ("password",),
    "password in another language": (
        "密码",
        "密碼",
        "パスワード",
        "비밀번호",
        "пароль",
        "passwort",
        "contraseña",
        "senha",
        "mot de passe",
    ),
    "user and password": ("cred", "login", "log in", "sign in"),
    "key": ("key", "token", "secret"),
    "key first": ("key", "token", "secret"),
    "code": _CODES,
    "code of six digits": ("the code", "my code", "your code", "use code", "enter code", "authenticator"),
    "code first": _CODES,
    "recovery codes": ("recovery code", "backup code"),
}
# The ends of the words that make a secret of a "code" or a "token" after them.
_KINDS_OF_CODE = ("in", "time", "tor", "sms", "tion", "security", "access", "auth", "reset", "pairing", "device")

_SIGNS_TO_SPACES = dict.fromkeys(b".,:;()[]{}\"'`", " ")

_ALL = {*LABELS, *(clue for table in (PLACES, PROSE) for row in table.values() for clue in row)}
# Most clues hold one of these, and need not be looked for in a text that does not.
_STEMS = ("pass", "code", "key", "auth", "sql", "log", "sig", "hook", "$", "@")
_WITH_STEM = {stem: [clue for clue in _ALL if stem in clue] for stem in _STEMS}
_WITHOUT_STEM = _ALL.difference(*_WITH_STEM.values())


def found_in(folded: str) -> set[str]:
    found = {clue for clue in _WITHOUT_STEM if clue in folded}
    return found.union([clue for stem in _STEMS if stem in folded for clue in _WITH_STEM[stem] if clue in folded])


def places(found: set[str]) -> list[str]:
    return [name for name, row in PLACES.items() if not found.isdisjoint(row)]


def prose_forms(text: str, found: set[str]) -> list[str]:
    """People often speak of keys and code, but the secret ones have digits."""
    forms = [name for name, row in PROSE.items() if not found.isdisjoint(row)]
    if not _has_digit(text):
        return [name for name in forms if "password" in name]
    if "key" in forms and not _may_have_a_key(text):
        forms = [name for name in forms if name not in ("key", "key first")]
    if "code" in forms and not _names_a_code(text):
        forms = [name for name in forms if name not in ("code", "code first")]
    return forms


def _may_have_a_key(text: str) -> bool:
    runs = re.findall(r"[\w+=-]{16,}", long_words(text))
    return any(_has_digit(run) or run.count("-") > 3 for run in runs)  # Or is a UUID.


def _has_digit(text: str) -> bool:
    return any(map(text.__contains__, "0123456789"))


def _names_a_code(text: str) -> bool:
    folded = text.casefold()
    if "PIN" in text or any(map(folded.__contains__, (" pin", "otp", "2fa", "mfa", "验证码"))):
        return True
    return any(before.endswith(_KINDS_OF_CODE) for noun in (" code", " token") for before in folded.split(noun)[:-1])


def long_words(text: str) -> str:
    """Only these can hold a key or a random string."""
    return " ".join([word for word in text.split() if len(word) >= SHORTEST_KEY])


def has_key(text: str) -> bool:
    return any(map(text.__contains__, KEYS))


def has_long_run(text: str) -> bool:
    """A random string has none of the signs of code and prose."""
    return max(map(len, text.translate(_SIGNS_TO_SPACES).split()), default=0) >= SHORTEST_RANDOM


def has_fields(text: str) -> bool:
    """As a line of `.pgpass` has."""
    return text.count(":") >= 4 and re.search(r":(?:\*|\d{4,5}):", text) is not None
