"""Shows that redaction is linear: four times the text costs about four times the CPU, whatever the text is."""

import argparse
import inspect
import random
import string
import sys
import time

from setup_cli.base.redaction import redact

SMALL, GROWTH = 100_000, 4
# Linear work gives 4 and quadratic work 16.
WORST_ACCEPTED = 8
BEGIN = "-----BEGIN " + "PRIVATE KEY-----"

# Each is repeated to fill the text. Most start a secret that never ends.
UNITS = {
    "source code": inspect.getsource(argparse),
    "random letters": "".join(random.Random(0).choices(string.ascii_letters + "/", k=5000)),
    **{
        repr(unit): unit
        for unit in [
            *["a", " ", "\\", "\n", "a-", "0", "password", "password=", "token=f(", "token: ", 'token="', 'token=\\"'],
            *["secret: |\n", "password is ", "--token ", "auth='''", "key=$", "a://a:", "://", "eyJ-", "SG.", "sk-"],
            *["tskey-a", "curl ", "mysql -p", "Bearer ", "cookie:", "<private>", "<private a=", "<token>", BEGIN],
            *[BEGIN + "A" * 20 + "\n", "password=[REDACTED] ", "password: a1b b ", "auth=a1", "\\n"],
            *["a:5432:a:", "a:", "password ", "with password '", "my key ", "login a/", "OTP A", "the code for "],
            *["as a password", "backup code a1a1-", "a:a@tcp", "htpasswd -b ", "a:$6$", "密码", "1 is the code "],
        ]
    },
    "deeply indented blocks": " " * 102 + "auth: |\n",
    "blocks that hold a reference": " " * 102 + "${" + "x " * 100 + "password: |\n",
}


def seconds(unit, size):
    # The rule for private keys runs only on a text that has these words.
    text = (unit * (size // len(unit) + 1))[:size] + ". PRIVATE KEY"
    times = []
    for more in range(3):
        started = time.process_time()
        redact(text + " " * more)  # The same text would be answered from a cache.
        times.append(time.process_time() - started)
    return min(times)


def main():
    print(f"{'Text':<60}{'ms per 100 KB':>14}{f'{GROWTH}x the text':>14}")
    worst = 0
    for name, unit in UNITS.items():
        small, large = seconds(unit, SMALL), seconds(unit, SMALL * GROWTH)
        worst = max(worst, large / small)
        print(f"{name:<60}{small * 1000:>14.0f}{large / small:>13.1f}x", flush=True)
    sys.exit(worst > WORST_ACCEPTED)


if __name__ == "__main__":
    main()
