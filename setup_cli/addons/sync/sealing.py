"""The key, and the form of every file at the location: a line in the clear, and then libsodium's XChaCha20-Poly1305."""

import base64
import hashlib
import json
import re
import zlib
from typing import Any, Self

import nacl.utils
from nacl.exceptions import CryptoError
from nacl.secret import Aead

from setup_cli.base.errors import MemstoreError

FORMAT = 1
KEY_PREFIX = "memstore-key-"

_MAGIC = b"memstore-sync "
_VERSION = re.compile(rb"memstore-sync (\d{1,9}) ")
_HEADER = re.compile(rb"memstore-sync \d+ (?P<key>[0-9a-f]{16}) (?P<length>\d{1,12})\n")
_LONGEST_HEADER = 60
_KEY = re.compile(f"{KEY_PREFIX}([a-z2-7]{{52}})")


class Unreadable(Exception):
    pass


class HalfCopied(Unreadable):
    pass


class Altered(Unreadable):
    pass


class OtherKey(Unreadable):
    pass


class NewerFormat(Unreadable):
    pass


class Key:
    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        # It tells a wrong key from an altered file, and nothing about the key.
        self.id = hashlib.blake2b(b"memstore sync key id", key=secret, digest_size=8).hexdigest()

    @classmethod
    def new(cls) -> Self:
        return cls(nacl.utils.random(Aead.KEY_SIZE))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Case, spaces, line breaks and the quotes of a password manager do not matter."""
        if not (found := _KEY.fullmatch(re.sub(r"[\s\ufeff\"']", "", text).lower())):
            raise MemstoreError(
                f"That is not a sync key. Give the one that `memstore sync init` printed: {KEY_PREFIX} and then 52 "
                "letters and digits."
            )
        return cls(base64.b32decode(found[1].upper() + "===="))

    @property
    def text(self) -> str:
        return KEY_PREFIX + base64.b32encode(self._secret).decode().rstrip("=").lower()

    def seal(self, name: str, content: str) -> bytes:
        """`content` is JSON. The file's name is authenticated too, so that none can stand in for another."""
        packed = zlib.compress(content.encode())
        header = b"%s%d %s %d\n" % (_MAGIC, FORMAT, self.id.encode(), len(packed) + Aead.NONCE_SIZE + Aead.MACBYTES)
        return header + Aead(self._secret).encrypt(packed, header + name.encode())

    def open(self, name: str, sealed: bytes) -> Any:
        if (version := _VERSION.match(sealed)) and int(version[1]) > FORMAT:
            raise NewerFormat
        if not (header := _HEADER.match(sealed)):
            is_a_start = _MAGIC.startswith(sealed[: len(_MAGIC)]) and len(sealed) < _LONGEST_HEADER
            # Some programs give a file its length before they fill it.
            raise HalfCopied if is_a_start or not sealed.strip(b"\0") else Altered
        if header["key"].decode() != self.id:
            raise OtherKey
        if len(body := sealed[header.end() :]) < int(header["length"]) or body.endswith(bytes(Aead.MACBYTES)):
            raise HalfCopied
        try:
            return json.loads(zlib.decompress(Aead(self._secret).decrypt(body, header[0] + name.encode())))
        except CryptoError:
            raise Altered from None
