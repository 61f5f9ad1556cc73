"""Fake keys are assembled at run time, so that no secret scanner finds one in this file."""

import base64
import hashlib
import json
import random
import re
import string
import subprocess
import uuid
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from setup_cli.base.redaction import clues, drop_private, formats, labelled, places, prose, redact
from tests.fuzzing import fuzz

ALPHANUMERIC = string.ascii_letters + string.digits


def noise(length, alphabet=ALPHANUMERIC, seed=0):
    return "".join(random.Random(seed).choices(alphabet, k=length))


# The tails are not random, so each sample is caught by its own row or not at all.
KEY_SAMPLES = {
    "memstore": ["memstore-" + "key-" + "q" * 52],
    "age": ["AGE-SECRET-" + "KEY-1" + "Q" * 58],
    "atlassian": ["ATATT3" + "a" * 60 + "=AAAA"],
    "aws": ["AKIA" + "A" * 16, "ASIA" + "2" * 16],
    "databricks": ["dapi" + "a" * 32],
    "digitalocean": ["dop_v1_" + "a" * 64],
    "docker": ["dckr_pat_" + "a" * 27],
    "doppler": ["dp.st.dev." + "a" * 40],
    "github": ["ghp_" + "a" * 36, "ghs_" + "a" * 36, "github_pat_" + "A" * 22 + "_" + "a" * 59],
    "gitlab": ["glpat-" + "a" * 20, "glpat-" + "a" * 27 + ".01." + "a" * 9],
    "google": ["AIza" + "a" * 35, "GOCSPX-" + "a" * 28, "ya29." + "a" * 90],
    "grafana": ["glsa_" + "a" * 32 + "_" + "a" * 8],
    "groq": ["gsk_" + "a" * 52],
    "hugging face": ["hf_" + "a" * 34],
    "jwt": ["eyJ" + "a" * 20 + ".eyJ" + "a" * 30 + "." + "a-" * 20 + "a", "eyJ" + "a" * 20 + ".eyJaa"],
    "linear": ["lin_api_" + "a" * 40],
    "mailgun": ["key-" + "a" * 32],
    "notion": ["ntn_" + "a" * 46],
    "npm": ["npm_" + "a" * 36],
    "openai, anthropic, openrouter": [
        "sk-" + "a" * 48,
        "sk-proj-" + "a_" * 40,
        "sk-ant-" + "api03-" + "a" * 95,
        "sk-or-" + "v1-" + "a" * 64,
    ],
    "perplexity": ["pplx-" + "a" * 48],
    "postman": ["PMAK-" + "a" * 24 + "-" + "a" * 34],
    "pypi": ["pypi-Ag" + "a" * 80],
    "replicate": ["r8_" + "a" * 37],
    "sendgrid": ["SG." + "a" * 22 + "." + "a" * 43],
    "sentry": ["sntryu_" + "a" * 64],
    "shopify": ["shpat_" + "a" * 32],
    "slack": ["xoxb-" + "1" * 12 + "-" + "a" * 24, "xapp-" + "1-" + "A" * 30],
    "stripe": ["sk_live_" + "a" * 24, "rk_test_" + "a" * 24, "whsec_" + "a" * 32],
    "supabase": ["sbp_" + "a" * 40, "sb_secret_" + "a" * 31],
    "tailscale": ["tskey-auth-" + "a" * 12 + "-" + "a" * 30],
    "telegram": ["1" * 10 + ":AA" + "a" * 33],
    "twilio": ["SK" + "a" * 32],
    "vault": ["hvs." + "a" * 24],
    "xai": ["xai-" + "a" * 80],
}

# The secret stands between « and ».
PLACE_SAMPLES = {
    "url": [
        "postgres://app:«hunter2»@db.example.com:5432/app",
        "redis://:«swordfish»@cache:6379",
        "https://dev@example.com:«p@ss:w0rd»@example.com/a@b",
        "mysql://root:«ab/cd+ef»@localhost/app",
    ],
    "url with a token for a user": ["https://«" + "ab12" * 10 + "»@example.com/repo.git"],
    "webhook": ["https://hooks.slack.com/services/«T000/B000/" + "a" * 24 + "»"],
    "signed url": ["https://example.com/a.zip?X-Amz-Signature=«" + "ab12" * 16 + "»&x=1"],
    "authorization": [
        "curl -H 'Authorization: Bearer «abcdef»' https://example.com",
        '{"Authorization": "Basic «ZGV2OnB3»"}',
        "authorization: token «" + "ab12" * 10 + "»",
    ],
    "bearer": ["send Bearer «abc123def456ghi» with it"],
    "cookie": ["Cookie: session=«abcdef123456; theme=dark»\nHost: example.com"],
    "curl": ["curl -s -u admin:«swordfish» https://example.com"],
    "mysql": ["mysql -u root -p«swordfish» app", "mysqldump -p'«two words»' app"],
    "dsn": ['sql.Open("mysql", "app:«swordfish»@tcp(db:3306)/shop")'],
    "login": [
        "docker login -u dev -p «swordfish» example.com",
        "sshpass -p «swordfish» ssh box",
        "mongosh -u app -p «swordfish»",
        "sqlcmd -U sa -P '«swordfish»'",
        "ldapsearch -D cn=admin -w «swordfish»",
    ],
    "oracle": ["sqlplus -s scott/«swordfish»@orders"],
    "samba": ["smbclient //nas/share -U dev%«swordfish»"],
    "openssl": ["openssl rsa -in a.pem -passin pass:«swordfish»"],
    "htpasswd": ["htpasswd -bc users dev «swordfish»", "htpasswd -nb dev «swordfish» > users"],
    "chpasswd": ["echo 'root:«swordfish»' | sudo chpasswd"],
    "password hash": ["dev:«$apr1$aaaaaaaa$" + "b" * 22 + "»", "root:«$6$salt$" + "b" * 40 + "»:19000:0:99999:7:::"],
    "netrc": ["machine example.com login dev password «swordfish»", "default\n  login dev\n  password «swordfish»"],
    "redis": ["port 6379\nrequirepass «swordfish»", "redis-server --requirepass «swordfish»"],
    "sql": ["CREATE USER app WITH PASSWORD '«swordfish»';", "alter user app identified by '«swordfish»';"],
    "xml": ["<password>«swordfish»</password>"],
}

PGPASS = [
    "localhost:5432:orders:reporter:«swordfish»",
    "*:*:*:postgres:«a\\:b»\n10.0.0.7:6432:*:app:«Otter77»",
    "echo 'db:5432:app:app:«swordfish»' >> ~/.pgpass",
    "     1\t/var/run/postgresql:5432:app:app:«swordfish»",
    "/home/dev/.pgpass:db.example.com:5432:app:app:«swordfish»",
]

HEX = "9f3b" * 8
PROSE_SAMPLES = {
    "password": [
        "sign in as root with password «Autumn2031!» and look around",
        "Use the password `«otter77x»`.",
        "call it with api key «abc123def456»",
        "user dev and pass «Otter77x»",
        "the admin password's «Otter77x», I think",
        "The password in staging should be «Otter77x».",
        "wifi password - «20481632»",
        "try password **«Otter77x»**",
    ],
    "with a password": [
        "connect using password «swordfish» and list the tables",
        "username ann, password «swordfish»",
        'unzip it with the password "«correct horse»"',
    ],
    "password first": ["«Otter77x» is the root password", "use `«Otter77x»` as the password"],
    "password in a table": ["| Password | «Otter77x» |"],
    "password in another language": ["密码是«Otter77x»，请登录", "Das Passwort ist «Otter77x».", "Пароль: «Otter77x»"],
    "user and password": [
        "the credentials are ann / «Otter77x»",
        "log in with ann@example.com:«Otter77x»",
        "creds: admin/«Otter77x»",
    ],
    "key": [
        f"our Datadog key is «{HEX}».",
        f"Key is «{HEX}»",
        f"Here's the key: «{HEX}»",
        f"call it with token «{HEX}» please",
        f"the key for the weather service is `«{uuid.UUID(int=7**45)}»`",
    ],
    "key first": [f"«{HEX}» is my Algolia key."],
    "code": [
        "my 2FA code is «402 917»",
        "Verification code: «4029»",
        "enter the one-time code «402917» now",
        "OTP=«402917»",
        "here is the OTP, «40 29 17»",
        "the device code is «WDJB-4JHT»",
        "my pin is «4029», the PIN for the card is «9204»",
        "验证码是«402917»",
    ],
    "code of six digits": [
        "the code they texted me is «402917»",
        "use code «402917»",
        "my authenticator shows «402917»",
    ],
    "code first": ["«402917» is your Acme verification code"],
    "recovery codes": ["Recovery codes:\n«a1b2c-3d4e5\nf6a7b-8c9d0»\nKeep them safe."],
}

LABELLED = [
    "password=«hunter2»",
    "password=«swordfish», then log in",
    "export DB_PASSWORD=«supersecret» && make",
    "PGPASSWORD=«postgres» psql",
    "DB_PASS='«two words»' ./run",
    "POSTGRES_PASSWORD=«my_secret_password»\r\nPORT=5432",
    "PASSWORD=«p&ss;w0rd!»",
    "PASSWORD=«Tr0ub4dor&3»",
    "PASSWORD=«$2b$12$abcdefgh»",
    "PASSWORD=«correct.horse.battery»",
    "password=«(hunter2»",
    "password=«pässwörd»",
    "<td>DB_PASS=«hunter2»</td>",
    "SECRET_KEY_BASE=«" + "ab12" * 16 + "»",
    "MAPS_KEY=«" + "ab12" * 8 + "»",
    "CI_JOB_TOKEN=«abcde»",
    "ENV API_KEY «abc123»",
    "aws configure set aws_secret_access_key «abc123»",
    "//example.com/:_authToken=«0b7e7dee-87b3-4c5a-9a3e-5f6d2c1b0a99»",
    "Server=db;Password=«swordfish»;Database=app",
    "https://example.com/cb?access_token=«abc123»&state=1",
    "[db]\npassword = «swordfish»\n",
    'password = "«two words»"  # TOML',
    'secret = """«one\ntwo»"""',
    'password: str = "«swordfish»"',
    'os.environ["API_KEY"] = "«abc»"',
    'os.environ.setdefault("API_KEY", "«abc123»")',
    "connect(user='app', password='«swordfish»')",
    "'password' => '«swordfish»',",
    'token := "«abc123def»"',
    '{"user": "dev", "password": "«a \\"quoted\\" one»", "port": 1}',
    '{"clientSecret":"«abc»","password":«123456»}',
    '{"password": "«cut off he»',
    "token: «abc123def456»",
    "token: «abcdefghij»",
    "db:\n  password: «correct horse battery» # ours\n  port: 1",
    "password: '«it''s mine»'",
    "{user: dev, password: «swordfish»}",
    "db:\n  secret: |\n    «one\n\n    two»\n  port: 1",
    "- api_key: >-\r\n    «one»\r\n  port: 1",
    "- name: DB_PASSWORD\n  value: «swordfish»",
    '{"name": "DB_PASSWORD", "value": "«swordfish»"}',
    "db:\n  password:\n    «swordfish»\n  port: 1",
    "- api_key: # ours\r\n    '«two words»' # old\r\n  port: 1",
    "token:\n  «abc123def456»",
    '{\n  "password":\n    "«swordfish»",\n  "port": 1\n}',
    "X-Api-Key: «abc123»",
    "API key: «abc123def»",
    "**Password:** «hunter2»",
    "Password: `«swordfish»`",
    "deploy --password «swordfish» --verbose",
    "deploy --token=«abc123» --api-key '«a b»'",
    '["deploy", "--password", "«swordfish»"]',
    "my password is «hunter2!»",
    "my password is «swordfish»",
    "The wifi password is «Swordfish», the user is dev.",
    "The passphrase for the staging key was «swordfish» and it works.",
    "I changed my password to «swordfish». Try again.",
    "The password for the staging database is «hunter2». Use it.",
    "I changed the password to «Tr0ub4dor&3»",
    'the passphrase is "«correct horse»"',
    "the API key is «abc123def456»",
]

HARMLESS = [
    hashlib.sha1(b"a").hexdigest(),
    "commit " + hashlib.sha1(b"b").hexdigest().upper(),
    "image@sha256:" + hashlib.sha256(b"a").hexdigest(),
    '"integrity": "sha512-' + base64.b64encode(hashlib.sha512(b"a").digest()).decode() + '"',
    "cache_key=" + hashlib.md5(b"a").hexdigest(),
    f"session_id: {uuid.UUID(int=7**45)}",
    f"/home/dev/.codex/sessions/rollout-2026-01-02T10-11-12-{uuid.UUID(int=7**45)}.jsonl",
    "/var/folders/zz/" + noise(30, string.ascii_lowercase + string.digits) + "/T/build",
    "src/main/java/com/example/auth/OAuth2TokenServiceImpl.java",
    "C:\\Users\\dev\\AppData\\Local\\Temp\\build_x86_64_v2",
    "https://example.com/acme/app/commit/" + hashlib.sha1(b"c").hexdigest() + "?diff=split#L10",
    "http://localhost:8080/users/dev@example.com",
    "ssh://git@example.com:2222/acme/app.git git@example.com:acme/app.git",
    "postgres://app:${DB_PASSWORD}@db/app",
    "AbstractSingletonProxyFactoryBean test_utf8_to_base64_v2_round_trip TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
    "numpy-2.1.0-cp311-cp311-manylinux_2_17_x86_64.whl",
    "task-runner-for-the-long-nightly-build sk-learn-is-not-the-package-name npm_config_registry",
    string.ascii_letters + string.digits,
    "token = get_token()",
    "token = tokens[0]",
    "token = lexer.current",
    "secret = await vault.read(path)",
    "self.password = password",
    "password = None",
    "password: str",
    "def login(password: str | None = None, token: Optional[str] = None): ...",
    "interface Login { password: string; token: AccessToken }",
    "connect(user=user, password=db_password, api_key=settings.api_key)",
    "Client(api_key=key)",
    "if password == other or token != expected:",
    "max_tokens=4096 token_count: 123456 tokenizer=bert-base password_file=secrets.txt",
    'api_key = os.environ["API_KEY"]',
    'API_KEY=os.getenv("API_KEY")',
    "apiKey: process.env.API_KEY,",
    "TOKEN=${TOKEN} PASSWORD=$PASSWORD SECRET=$(cat secret)",
    "token: ${{ secrets.GITHUB_TOKEN }}\nid-token: write",
    'password="" api_key="<your key>" secret="..." token=YOUR_TOKEN_HERE',
    'getpass("Password: ") + "token=" + token',
    'headers = {"Authorization": f"Bearer {token}"}',
    'fields = ["password", "username"]',
    "PWD=/home/dev/app",
    "Pass the --password flag, or --password-stdin, or --token TOKEN.",
    "secret:\n  secretName: tls\npassword:\n  valueFrom:\n    file: a\napi_key:\n  - first",
    'db:\n  password:\n  swordfish\nsecret:\n  "name": "tls"\npassword:\n  ${DB_PASSWORD}',
    "if not password:\n    raise\nwhile token != secret:\n    continue",
    "Args:\n    password:\n        What the person typed.",
    "mysql -u root -p app",
    "password: The password for the account.",
    "The password is wrong, the token is base64-encoded and the secret is rotated monthly.",
    "My password is incorrect. The password is hashed, the passphrase is unreadable and the password was reset.",
    "Enter your password to continue. Check whether the password is blank, or the password is too short.",
    "The password is part of the URL. The secret is patience. What if the password is weak?",
    "Unexpected token: identifier at line 3",
    "tests/test_login.py::test_password PASSED\n--- PASS: TestLogin (0.01s)",
    "It starts with -----BEGIN " + "PRIVATE KEY----- and has more lines.",
    f"The key commit is {HEX}, the cache key is {HEX} and the public key is {HEX}.",
    f"steps:\n  key: {HEX}",
    "The exit code is 137, the error code is 402917, the status code 4040 and the zip code is 94103.",
    "The login code is in auth.py, the auth code is 1500 lines, and the code is 250000 lines. See the 2FA issue 4029.",
    "Pin 2024.1 for now, and pin 1234 to the board. The login port is 8443. Fix password reset in #4029.",
    "Log in with password authentication, or with password login. It fails with password expired.",
    "Check the password min_length_8 rule, the password i18n-keys and the login code 4029 issue.",
    "Make the password 12-character, hash the password sha256 first, and see password reset2.py or password v2.1.",
    "The login is src/auth2.py, the credentials are in config/prod1 and login: http://localhost:8080",
    "2001:4860:4860:0:0:0:0:8888 fe80:1234:abcd:ef:1 aa:bb:cc:dd:ee:ff 12:30:45:10:02",
    "app.py:1204:error:name:undefined arn:aws:iam::123456789012:role/app root:x:0:0:root:/root:/bin/bash",
    "hostname:port:database:username:password\ndb:5432:app:app:$PASSWORD org.example:core:jar:1.2:compile",
    "密码策略见 docs/安全.md, café",
]


def plain(sample):
    return sample.replace("«", "").replace("»", "")


def expected(sample):
    first, *rest = sample.split("«")
    return first + "".join("[REDACTED]" + part.partition("»")[2] for part in rest)


def flattened(samples):
    return [sample for group in samples.values() for sample in group]


MARKED = [*flattened(PLACE_SAMPLES), *PGPASS, *flattened(PROSE_SAMPLES), *LABELLED]


def test_every_row_of_the_tables_has_a_sample():
    assert KEY_SAMPLES.keys() == formats.KEYS.keys()
    assert PLACE_SAMPLES.keys() == places.PLACES.keys() == clues.PLACES.keys()
    assert PROSE_SAMPLES.keys() == prose.FORMS.keys() == clues.PROSE.keys()


@pytest.mark.parametrize("provider", KEY_SAMPLES)
@pytest.mark.parametrize("frame", ["{}", "use {} here", '"one\\n{}"', "用{}吧"])
def test_known_keys_go_whole(provider, frame):
    for key in KEY_SAMPLES[provider]:
        assert redact(frame.format(key)) == frame.format("[REDACTED]")


@pytest.mark.parametrize("pattern", formats.KEYS.values())
@fuzz(20)
@given(st.data())
def test_every_key_has_its_clue(pattern, data):
    greedy = pattern.replace("++", "+").replace("}+", "}")
    assert clues.has_key(data.draw(st.from_regex(f"(?a){greedy}", fullmatch=True)))


@pytest.mark.parametrize("names", labelled.NAMES.values())
@fuzz(100)
@given(st.data())
def test_every_label_is_found_by_its_end(names, data):
    name = data.draw(st.from_regex(f"(?a){names}{labelled.SUFFIX}", fullmatch=True))
    assert re.search(labelled.NAME_END, name)


@pytest.mark.parametrize(
    "sample", ["«4821» is my pin", "«482913» is the 2fa", "sms token, «482913»", "İß pw=«x7k2m9q»"]
)
def test_a_secret_goes_whatever_else_the_text_holds(sample):
    assert redact(plain(sample)) == expected(sample)


@pytest.mark.parametrize("sample", MARKED)
def test_only_the_secret_goes(sample):
    assert redact(plain(sample)) == expected(sample)


@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize(
    "sample", ['{"password": "«a \\"b\\" c»", "port": 1}', "A=1\npassword=«swordfish»\nB=2", 'TOKEN="«abc123»" make']
)
def test_secrets_inside_json_strings(sample, depth):
    for _ in range(depth):
        sample = json.dumps({"command": sample}, ensure_ascii=False)
    assert redact(plain(sample)) == expected(sample)


@pytest.mark.parametrize("kind", ["", "RSA ", "OPENSSH ", "ENCRYPTED "])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n", "\n    "])
def test_private_keys_go_even_when_cut_off(kind, newline):
    begin, end = (f"-----{edge} {kind}PRIVATE KEY-----" for edge in ("BEGIN", "END"))
    lines = [noise(64, seed=1), noise(64, seed=2), "QUJD"]
    assert redact(f"See {newline.join([begin, *lines, end])} there") == "See [REDACTED] there"
    assert redact(f"See {newline.join([begin, *lines])}") == "See [REDACTED]"
    without_start = redact(newline.join([*lines, end]))
    assert not any(line in without_start for line in lines)


@pytest.mark.parametrize("alphabet", [ALPHANUMERIC, ALPHANUMERIC + "+/", ALPHANUMERIC + "-_", string.ascii_letters])
def test_nearly_all_random_strings_go(alphabet):
    missed = [seed for seed in range(1000) if redact(f"try {noise(40, alphabet, seed)} now") != "try [REDACTED] now"]
    assert len(missed) <= 10


def test_a_random_part_of_a_url_goes_and_the_rest_stays():
    assert redact(f"https://example.com/hooks/{noise(32)}/run") == "https://example.com/hooks/[REDACTED]/run"


@pytest.mark.parametrize("text", HARMLESS)
def test_ordinary_text_survives(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("a <private>b</private> c", "a  c"),
        ("a<PRIVATE>b\nb</Private >c<private>d</private>e", "ace"),
        ("a<private>b<private>c</private>d</private>e", "ae"),
        ("a<private>b<private>c</private>d", "a"),
        ('a<private reason="pay">b', "a"),
        ("a</private>b", "a</private>b"),
        ("ssh -i <private key> <private-ip> <privateer>", "ssh -i <private key> <private-ip> <privateer>"),
    ],
)
def test_private_passages_are_dropped(text, left):
    assert drop_private(text) == redact(text) == left


PIECES = [
    *map(plain, MARKED),
    *flattened(KEY_SAMPLES),
    *HARMLESS,
    *"\"'\\\n :=,",
    *["<private>", "</private>", "password", "[REDACTED]"],
]


@fuzz(100)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join))
def test_a_second_pass_changes_nothing(text):
    once = redact(text)
    assert redact(once) == once


@pytest.mark.real
def test_the_systems_python_agrees():
    """Debian 12's has a faulty regular-expression engine."""
    key = "-----BEGIN " + f"PRIVATE KEY-----\n{noise(64)}\nQUJD"
    texts = [*PIECES, *map(json.dumps, PIECES), key, key + "\n-----END " + "PRIVATE KEY-----"]
    program = (
        "import json, sys; from setup_cli.base.redaction import redact;"
        "json.dump([redact(text) for text in json.load(sys.stdin)], sys.stdout)"
    )
    answer = subprocess.check_output(
        ["/usr/bin/python3", "-Bc", program], input=json.dumps(texts), text=True, cwd=Path(__file__).parents[2]
    )
    assert json.loads(answer) == [redact(text) for text in texts]
