"""Secrets known by their own shape."""

import re

# A new provider is one row here, its start in `clues.KEYS`, and one sample in the tests.
KEYS = {
    "memstore": r"memstore-key-[a-z2-7]{52}",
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


def find(text: str) -> list[tuple[int, int]]:
    spans = [key.span(1) for key in re.finditer(_KEY, text) if key[1]]
    if "PRIVATE KEY" in text:
        spans += [key.span() for key in re.finditer(_PRIVATE_KEY, text)]
    return spans
