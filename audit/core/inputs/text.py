"""Bytes to text."""

import logging

from bs4.dammit import UnicodeDammit

# Its warning names no file, and would be printed amid a command's output.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def decode(data: bytes) -> str:
    """Read UTF-8, Windows-1252, and anything with a byte order mark."""
    if not data:
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
