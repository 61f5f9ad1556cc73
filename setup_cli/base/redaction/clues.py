"""What a text must hold for a rule to match it. Looking for these is many times quicker than the rules' patterns.

A rule runs only where its clue is, so most prompts cost a hook no pattern at all.
"""

import re

SHORTEST_RANDOM = 24
# In their own case. The others are looked for in folded text.
KEYS = """
    AGE- ATATT3 AKIA ASIA ABIA ACCA dapi _v1_ dckr_ dp. ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glptt- glrt- gldt-
    glcbt- gloas- AIza GOCSPX- ya29. glsa_ glc_ gsk_ hf_ eyJ lin_api_ key- ntn_ npm_ sk- pplx- PMAK- pypi-Ag r8_ SG.
    sntry shp xox xapp- k_live_ k_test_ whsec_ sbp_ sb_secret_ :AA SK hvs. hvb. hvr. xai- PRIVATE
"""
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
PROSE = {
    "password": ("pass", "pw", "api key"),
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
        "passe",
    ),
    "user and password": ("cred", "login", "log in", "sign in"),
    "key": ("key", "token", "secret"),
    "key first": ("key", "token", "secret"),
    "code": ("code", "otp", "2fa", "mfa", "pin", "验证码"),
    "code of six digits": ("code", "authenticator"),
    "code first": ("code", "otp"),
    "recovery codes": ("code",),
}


def found(clues: tuple[str, ...], folded: str) -> bool:
    return any(map(folded.__contains__, clues))


def prose_forms(folded: str) -> list[str]:
    """People often speak of keys and code, but the secret ones have a digit."""
    has_digit = found(tuple("0123456789"), folded)
    return [name for name, words in PROSE.items() if (has_digit or "password" in name) and found(words, folded)]


def has_key(text: str) -> bool:
    return any(map(text.__contains__, KEYS.split()))


def has_long_word(text: str) -> bool:
    return max(map(len, text.split()), default=0) >= SHORTEST_RANDOM


def has_fields(text: str) -> bool:
    """As a line of `.pgpass` has."""
    return text.count(":") >= 4 and re.search(r":(?:\*|\d{4,5}):", text) is not None
