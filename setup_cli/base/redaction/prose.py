"""Secrets that a sentence gives away: "with password x", "my key is x", "the login code is 123456".

Only a few words say so, so the value has to look the part too.
"""

import re

from setup_cli.base.redaction import values

_VALUE = r"""[*"'`“‘]{0,3}+(?P<value>[^\s"'`“”‘’\\，。]{4,200}+)"""
_FOR_SOMETHING = r"(?:[ ](?:for|of|to|on|from|in|they|we|i|you|it)(?:[ ][\w.@'-]{1,40}+){1,4}?)?"
_VERB = r"(?:[ ](?:is|are|was|will[ ]be|should[ ]be)(?:[ ](?:now|still|just|set[ ]to))?|['’]s)"
_IS = rf"(?:{_VERB}[ ]?:?|[ ]?[:=]|[ ][-–—])\s{{0,3}}+"
_SAYS = rf"(?:{_FOR_SOMETHING}{_IS}|[ ])"
_PASSWORD = r"(?:pass(?:word|wd|phrase|code)|pwd?|api[ ]key)"
_OTHER_KEYS = ("cache", "public", "primary", "foreign", "sort", "partition", "idempotency", "object", "row", "lookup")
_KEY = rf"{''.join(f'(?<!{kind}[ ])' for kind in _OTHER_KEYS)}(?:key|token|secret)"
_CODE = (
    r"(?:(?:log[ -]?in|sign[ -]?in|one[ -]time|two[ -]factor|2fa|mfa|t?otp|sms|verification|confirmation|security"
    r"|access|auth|authentication|authenticator|authori[sz]ation|activation|reset|pairing|device|pin)"
    r"[ ](?:code|pin|token)"
    r"|t?otp(?:_code)?|[2m]fa(?:_code)?|(?-i:PIN)|(?:(?<=my[ ])|(?<=the[ ])|(?<=card[ ]))pin)"
)
_NOT_A_MEASURE = r"(?![\w%]|[.,:/-]\d|[ ](?:lines|bytes|char|ms\b|sec|times|users|issue|bug|ticket))"
_DIGITS = (
    r"""[*"'`]{0,3}+"""
    r"""(?P<value>\d{3,4}[ -]\d{3,4}|\d\d[ ]\d\d[ ]\d\d|\d{4,10}+|(?-i:(?=[A-Z-]{0,8}\d)[A-Z\d]{4}-?[A-Z\d]{2,4}))"""
    + _NOT_A_MEASURE
)
_RECOVERY_CODE = r"(?=[a-z-]{0,12}\d)(?:[a-z\d]{4,6}(?:-[a-z\d]{4,6}){1,3}|[a-z\d]{8,16})\b"
_AS_YOUR = r"""["'`]?[ ](?:is|as|for)[ ](?:the|my|your|our)[ ](?:[\w-]{1,20}+[ ]){0,2}?"""

# Each has a pattern, a test of the value, and a row in `clues.PROSE`.
# The patterns ignore case, and `\b` and `\w` know only ASCII.
FORMS = {
    "password": (rf"(?<![\w./$-])(?:{_PASSWORD}{_SAYS}|(?<=and[ ])pass[ ]){_VALUE}", values.looks_chosen),
    "with a password": (
        r"\b(?:(?:with|using)(?:[ ]the)?|(?:user|username|as)[ ]\S{1,60}?(?:,|,?[ ]and))[ ]password[ ]"
        r"""(?:["'“]|(?=[a-z]{4,40}+(?:[.,;)]?(?:[\r\n]|\Z)|[.,;)]\s|[ ](?:and|then|to|on|at)[ ])))"""
        r"""(?P<value>(?<=["'“])[^"'”\n]{4,80}+(?=["'”])|[a-z]++)""",
        values.could_be_a_password,
    ),
    "password first": (rf"(?<!\S){_VALUE}{_AS_YOUR}password\b(?![ ](?:hash|field|manager))", values.looks_chosen),
    "password in a table": (rf"password\*{{0,2}}[ ]{{0,40}}\|[ ]{{1,40}}{_VALUE}", values.looks_chosen),
    "password in another language": (
        r"(?:密码|密碼|パスワード|비밀번호|(?u:пароль)|passwort|contraseña|senha|mot de passe)"
        r"(?:[ ]?(?:是|为|為|は|는|:|：)|[ ](?:ist|es|est|é))?[ ]?[\"'`]?(?P<value>[!#-&(-_a-~]{6,200}+)",
        values.looks_chosen,
    ),
    "user and password": (
        rf"\b(?:creds|credentials|login|(?:log|sign)[ ]in[ ](?:with|as)){_SAYS}"
        rf"`?[\w.@+-]{{1,60}}+`?(?::|[ ]/[ ]|/(?![\w.-]*+/))(?!/){_VALUE}",
        values.looks_chosen,
    ),
    # At the start of a line, `key:` is any entry of a mapping.
    "key": (rf"(?:(?<=\w[ ])|\b(?=key[ ]is)){_KEY}{_SAYS}{_VALUE}", values.looks_issued),
    "key first": (rf"(?<!\S){_VALUE}{_AS_YOUR}{_KEY}(?![\w ]\w)", values.looks_issued),
    "code": (rf"(?:\b{_CODE},?{_SAYS}|验证码[是为:： ]{{0,2}}){_DIGITS}", bool),
    "code of six digits": (
        rf"\b(?:(?:the|my|your|use|enter)[ ]code{_SAYS}|authenticator(?:[ ]app)?[ ](?:shows|says)[ ])"
        rf"[*`]{{0,2}}(?P<value>\d{{3}}[ -]?\d{{3}}){_NOT_A_MEASURE}",
        bool,
    ),
    "code first": (rf"(?<![\w#.]){_DIGITS}{_AS_YOUR}{_CODE}\b", bool),
    "recovery codes": (
        rf"\b(?:recovery|backup)[ ]codes?{_SAYS}(?P<value>{_RECOVERY_CODE}(?:[\s,]{{1,9}}{_RECOVERY_CODE}){{0,20}})",
        bool,
    ),
}


def find(text: str, forms: list[str]) -> list[tuple[int, int]]:
    spans = []
    for pattern, is_secret in (FORMS[name] for name in forms):
        for said in re.finditer(f"(?ai){pattern}", text):
            value = said["value"].rstrip(",.:;?)]}*|")
            if is_secret(value) and not values.is_placeholder(value):
                spans.append((said.start("value"), said.start("value") + len(value)))
    return spans
