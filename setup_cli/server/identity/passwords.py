"""Password rules and argon2id hashes."""

import base64
import unicodedata

import argon2

SHORTEST = 10
LONGEST = 256

# 19 MiB a hash: many sign-ins at once must fit in a small server's memory.
_HASHER = argon2.PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


def problem(password: str) -> str | None:
    """Why this cannot be a new password, as a sentence for the form."""
    if len(password) < SHORTEST:
        return f"Use at least {SHORTEST} characters. A few unrelated words work well."
    if len(password) > LONGEST:
        return f"Use at most {LONGEST} characters."
    return None


def hashed(password: str, like: str | None = None) -> str:
    """Hash a password. With `like`, reuse that hash's salt and costs, so that the two can be compared."""
    # Keyboards differ in how they spell an accented letter.
    text = unicodedata.normalize("NFKC", password)
    if like is None:
        return _HASHER.hash(text)
    salt = base64.b64decode(like.split("$")[-2] + "==")
    return argon2.PasswordHasher.from_parameters(argon2.extract_parameters(like)).hash(text, salt=salt)
