"""Lines, checksums and the proof of a key. docs/node-protocol.md is the specification."""

import os
from binascii import crc32, hexlify
from hashlib import sha256

VERSION = 1
MAX_LINE = 512


def write_line(body: str) -> bytes:
    data = body.encode()
    return data + f" *{crc32(data):08x}\r\n".encode()  # A terminal needs the \r.


def read_line(line: bytes) -> tuple[str, dict[str, str]]:
    """Raises ValueError unless the line is intact."""
    body, checksum = line.rstrip().rsplit(b" *", 1)
    if int(checksum.decode(), 16) != crc32(body):
        raise ValueError
    words = body.decode().split(" ")
    pairs = [word.split("=", 1) for word in words[1:]]
    return words[0], {pair[0]: pair[-1] for pair in pairs}


def numbers(text: str, separator: str = ",") -> list[int]:
    return [int(item) for item in text.split(separator) if item]


def random_hex(size: int) -> str:
    return hexlify(os.urandom(size)).decode()


def proves(proof: str, key: str, challenge: str) -> bool:
    """Check an HMAC-SHA256, which MicroPython's own library lacks."""
    secret = key.encode()
    if len(secret) > 64:
        secret = sha256(secret).digest()
    secret += bytes(64 - len(secret))
    inner = sha256(bytes(byte ^ 0x36 for byte in secret) + challenge.encode()).digest()
    wanted = hexlify(sha256(bytes(byte ^ 0x5C for byte in secret) + inner).digest())
    # Comparing hashes, the time taken says nothing of how much of a guess was right.
    return bool(sha256(proof.encode()).digest() == sha256(wanted).digest())
