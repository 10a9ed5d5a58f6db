"""Characters that a release may hold and no output may pass on as they are."""

import re

# Whatever acts on a display instead of being displayed: control characters other than tab and line feed,
# bidirectional controls, line separators, and code points that neither UTF-8 nor XML can hold.
UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def visible(text: object) -> str:
    """Spell out each unprintable character, as `\\x1b` or `\\u202e`, so that it is seen and does nothing."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text).replace("\r\n", "\n"))


def escaped(document: str) -> str:
    """JSON or TOML with the same meaning, and nothing that acts on a terminal when the file is printed."""
    return UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", document)
