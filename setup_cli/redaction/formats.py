"""Secrets known by their own shape, or by a fixed place in a URL, a header or a command."""

import re

from setup_cli.redaction import values

# A new provider is one row here and one sample in the tests.
KEYS = {
    "age": r"AGE-SECRET-KEY-1[A-Z0-9]{20,}",
    "atlassian": r"ATATT3[\w=-]{20,}",
    "aws": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16,}",
    "databricks": r"dapi[a-f0-9]{32}",
    "digitalocean": r"do[opr]_v1_[a-f0-9]{32,}",
    "docker": r"dckr_(?:pat|oat)_[\w-]{20,}",
    "doppler": r"dp\.(?:pt|st|sa|ct)\.[\w.-]{20,}",
    "github": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}",
    "gitlab": r"gl(?:pat|ptt|rt|dt|cbt|oas)-[\w-]{16,}(?:\.\w\w\.\w{9})?",
    "google": r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{20,}",
    "grafana": r"gl(?:sa|c)_[\w+/=]{30,}",
    "groq": r"gsk_[A-Za-z0-9]{20,}",
    "hugging face": r"hf_[A-Za-z0-9]{30,}",
    "jwt": r"eyJ[\w-]{8,}+(?:\.[\w-]{2,}+){1,4}",
    "linear": r"lin_api_[A-Za-z0-9]{20,}",
    "mailgun": r"key-[a-f0-9]{32}\b",
    "notion": r"ntn_[A-Za-z0-9]{30,}",
    "npm": r"npm_[A-Za-z0-9]{30,}",
    "openai, anthropic, openrouter": r"sk-(?:(?:ant|proj|or|svcacct|admin|live|test)-[\w-]{12,}|[A-Za-z0-9]{20}[\w-]*)",
    "perplexity": r"pplx-[A-Za-z0-9]{30,}",
    "postman": r"PMAK-[a-f0-9-]{30,}",
    "pypi": r"pypi-Ag[\w-]{30,}",
    "replicate": r"r8_[A-Za-z0-9]{30,}",
    "sendgrid": r"SG\.[\w-]{16,}+\.[\w-]{16,}",
    "sentry": r"sntry[su]_[\w+/=]{30,}",
    "shopify": r"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}",
    "slack": r"(?:xox[abceoprs]|xapp)-[A-Za-z0-9-]{10,}",
    "stripe": r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}",
    "supabase": r"sbp_[a-f0-9]{40}|sb_secret_[\w-]{20,}",
    "tailscale": r"tskey-[a-z]++-[\w-]{16,}",
    "telegram": r"(?:bot)?\d{8,10}:AA[\w-]{30,}",
    "twilio": r"SK[a-f0-9]{32}\b",
    "vault": r"hv[sbr]\.[\w-]{20,}",
    "xai": r"xai-[A-Za-z0-9]{30,}",
}

# A word may start after an escaped line break or a percent-encoded sign too.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0-9A-F]))"
# Every key above begins so. Asking this first halves the time.
_COULD_BE_A_KEY = r"(?=[\w.:+/=-]{15})"
# A near miss is stepped over whole: trying again from each prefix inside it would take quadratic time.
_KEY = rf"(?a){_COULD_BE_A_KEY}{_START}(?:({'|'.join(KEYS.values())})|(?:eyJ|SG\.)[\w-]++)"

_ARMOUR = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_GAP = r"""(?>(?:[\s"'>]|\\++[nr]?)*)"""
_BASE64 = r"[A-Za-z0-9+/=]"
_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,100}+"
_PRIVATE_KEY = (
    rf"-----BEGIN {_ARMOUR}(?:(?>(?:(?!-----)[\s\S])*)-----END {_ARMOUR}"
    rf"|(?>(?:{_GAP}(?:{_HEADER}|{_BASE64}{{16,}}+))+)(?:{_GAP}{_BASE64}++(?! \w))?)"
    # Not from the letter of an escaped line break: each in a long run of them would read the rest of the run.
    rf"|(?<!{_BASE64})(?!(?<=\\)[nr][\s\\]){_BASE64}++(?>(?:\s|\\[nr])+)-----END {_ARMOUR}"
)

_WORD = r"""(?:"(?P<double>[^"\n]++)"|'(?P<single>[^'\n]++)'|(?P<bare>[^\s"'`\\]++))"""
_SAME_COMMAND = r"\b[^\n|;&]{0,200}?[ ]"
# The last group that matched is the secret.
PLACES = {
    "url": r"""://[^\s/:"'`]*+:(?!\d++[/?#,])([^\s"'`/]+|[^\s"'`@:]{1,80}+)@(?=[\w\[$<{])""",
    "url with a token for a user": r"://([A-Za-z0-9_-]{20,}+)(?::[\w-]*+)?@",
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
    "login": rf"\b(?:(?:docker|podman|az|oc) login{_SAME_COMMAND}-p|sshpass -p|redis-cli{_SAME_COMMAND}-a)[ ]++{_WORD}",
    "netrc": r"\bmachine\s++\S{1,200}+\s++login\s++\S{1,200}+\s++password\s++(\S++)",
    "sql": r"(?:(?i:identified by|(?:with|login|encrypted) password)|PASSWORD)[ ]++'([^'\n]++)'",
    "xml": r"(?i)<[\w:-]{0,30}(?:password|passphrase|secret|token|api_?key)>([^<>\n]++)</",
}
# A text without any of these cannot match the place. Looking for them is many times quicker than the pattern.
_CLUES = {
    "authorization": ("authorization",),
    "bearer": ("bearer",),
    "cookie": ("cookie",),
    "curl": ("curl",),
    "login": (" login", "sshpass", "redis-cli"),
    "mysql": ("mysql", "mariadb"),
    "netrc": ("machine",),
    "signed url": ("signature=", "sig=", "key="),
    "sql": ("identified by", "password"),
    "webhook": ("hooks",),
}


def find(text: str) -> list[tuple[int, int]]:
    spans = [key.span(1) for key in re.finditer(_KEY, text) if key[1]]
    if "PRIVATE KEY" in text:
        spans += [key.span() for key in re.finditer(_PRIVATE_KEY, text)]
    folded = text.casefold()
    for name, pattern in PLACES.items():
        if name in _CLUES and not any(clue in folded for clue in _CLUES[name]):
            continue
        for place in re.finditer(pattern, text):
            secret = place.lastindex or 0
            if not values.is_placeholder(place[secret]):
                spans.append(place.span(secret))
    return spans
