"""Secrets known by a fixed place in a URL, a header, a command or a file of passwords."""

import re

from setup_cli.base.redaction import clues, values

_WORD = r"""(?:"(?P<double>[^"\n]++)"|'(?P<single>[^'\n]++)'|(?P<bare>[^\s"'`\\]++))"""
_SAME_COMMAND = r"\b[^\n|;&]{0,200}?[ ]"
# The last group that matched is the secret. Each has a row in `clues.PLACES`.
PLACES = {
    "url": r"""://[^\s/:"'`]*+:(?!\d++[/?#,])([^\s"'`/]+|[^\s"'`@:]{1,80}+)@(?=[\w\[$<{])""",
    "url with a token for a user": r"://([A-Za-z0-9_-]{20,}+)(?::[\w-]*+)?@",
    "dsn": r"""(?<![^\s"'`=(])[\w.-]{1,64}+:([^\s"'`]{1,100}?)@(?:tcp|unix)\(""",
    "webhook": r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})",
    "signed url": r"(?i)[?&](?:x-amz-signature|x-goog-signature|signature|sig|key)=([\w%+/=-]{20,})",
    "authorization": (
        r"""(?i)authorization[\\"'\]]*+[ ]*+[:=,][ ]*+[\\"'`]*+(?:basic|bearer|token|bot|apikey|negotiate)[ ]++"""
        r"""([\w.~+/=:|-]++)"""
    ),
    "bearer": r"\b[Bb]earer[ ]++(?=[\w.~+/-]{0,40}\d)([\w.~+/=|-]{12,}+)",
    "cookie": r"""(?i)\bcookie[\\"']*+:[ ]*+[\\"']*+[\w.-]++=([^\n"'`\\]{8,}+)""",
    "curl": rf"""\bcurl{_SAME_COMMAND}(?:-u|--user)[ =]?["']?[^\s:"']{{0,100}}+:([^\s"'`\\]++)""",
    "mysql": rf"\b(?:mysql|mariadb)(?:dump|admin)?{_SAME_COMMAND}-p{_WORD}",
    "login": (
        rf"\b(?:(?:(?:docker|podman|az|oc) login|mongo(?:sh|dump|restore)){_SAME_COMMAND}-p|sshpass -p"
        rf"|redis-cli{_SAME_COMMAND}-a|sqlcmd{_SAME_COMMAND}-P|ldap(?:search|add|modify){_SAME_COMMAND}-w)[ ]++{_WORD}"
    ),
    "oracle": r"""\bsqlplus(?:[ ]-\w{1,10}){0,3}[ ]\w{1,64}+/([^\s@"'`]++)""",
    "samba": rf"""\bsmbclient{_SAME_COMMAND}-U[ ]?["']?[^\s%]{{1,100}}+%([^\s"'`]++)""",
    "openssl": r"""-pass(?:in|out|word)?[ ]["']?pass:([^\s"'`\\]++)""",
    "htpasswd": (
        r"\bhtpasswd[ ]-(?:(?=\w{0,5}n)\w{0,5}b\w{0,5}|\w{0,5}b\w{0,5}[ ]\S{1,200}+)"
        rf"[ ]\S{{1,64}}+[ ]{_WORD}"
    ),
    "chpasswd": r"""\becho[ ]["']?[\w.-]{1,64}+:([^\s"'|]{1,200}+)["']?[ ]?\|[ ]?(?:sudo[ ])?chpasswd""",
    "password hash": r"\w:(\$(?:[156y]|2[aby]|apr1|argon2i?d?)\$[\w./$=,+]{20,}+)",
    "netrc": r"\b(?:machine\s++\S{1,200}+|default)\s++login\s++\S{1,200}+\s++password\s++(\S++)",
    "redis": rf"(?m)(?:^[ ]{{0,20}}|--|(?i:config set ))(?:requirepass|masterauth)[ ]++{_WORD}",
    "sql": r"(?:(?i:identified by|(?:with|login|encrypted) password)|PASSWORD)[ ]++'([^'\n]++)'",
    "xml": r"(?i)<[\w:-]{0,30}(?:password|passphrase|secret|token|api_?key)>([^<>\n]++)</",
}
# host:port:database:user:password. Not an IPv6 address, nor a source file's line as grep shows it.
_PGPASS = (
    r"(?a)(?:(?<![\w.:*/\\-])|(?<=\\n)|(?<=pgpass:))(?![\da-fA-F:]{9,39}+(?![^\s/%,.\]]))[\w.*/-]{1,200}+"
    r"(?<!\.py)(?<!\.[jt]s)(?<!\.go)(?<!\.rs)(?<!\.[ch])(?<!\.md)(?<!\.log)"
    r""":(?:\*|\d{4,5}):(?!\d++:)[\w.*$-]{1,64}+:(?!\d++:)[\w.*$@-]{1,64}+:((?:[^\s"'`\\]|\\[:\\])+)"""
)


def find(text: str, names: list[str]) -> list[tuple[int, int]]:
    patterns = [PLACES[name] for name in names]
    if clues.has_fields(text):
        patterns.append(_PGPASS)
    spans = []
    for pattern in patterns:
        for place in re.finditer(pattern, text):
            secret = place.lastindex or 0
            if not values.is_placeholder(place[secret]):
                spans.append(place.span(secret))
    return spans
