"""Where an endpoint is, and its key."""

import os
from base64 import b64encode
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qsl, unquote, urlsplit

from audit.core.errors import AuditError
from audit.core.output.redaction import remember_secret, shown_address
from reanalysis.ablation.backends.base import Connection

_OPENAI_URL = "https://api.openai.com/v1"
# The client insists on a key, which a server of one's own does not read.
NO_KEY = "none"
# A shorter key is a placeholder, such as "EMPTY", and hiding it would garble replies.
_SHORTEST_KEY = 8


def base_url_of(connection: Connection) -> str:
    return (connection.base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI_URL).strip()


@dataclass(frozen=True)
class Address:
    """Making one registers its secrets, so that they are hidden wherever a server repeats them."""

    url: str
    # Apart from the URL, since the client appends its path to whatever it is given.
    query: dict[str, str]
    key: str
    key_env: str
    host: str
    # The URL without its secrets.
    shown: str

    @classmethod
    def of(cls, connection: Connection) -> Self:
        url, key = base_url_of(connection), os.environ.get(connection.key_env, "").strip()
        try:
            parts = urlsplit(url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise AuditError("--base-url must be an address such as http://localhost:8000/v1.")
        if not key and url == _OPENAI_URL:
            raise AuditError(
                f"Set {connection.key_env} to your key, or give --base-url for another endpoint."
            )
        if not (key.isascii() and key.isprintable()):
            raise AuditError(f"{connection.key_env} holds a character that no key has. Copy the key again.")
        query = dict(parse_qsl(parts.query))
        for secret in [key, *(query[name] for name in query if "version" not in name)]:
            if len(secret) >= _SHORTEST_KEY:
                remember_secret(secret)
        if parts.password:
            # The client sends a login in this form, so a server may repeat it so.
            login = f"{unquote(parts.username or '')}:{unquote(parts.password)}"
            remember_secret(b64encode(login.encode()).decode())
        shown = shown_address(url).rstrip("/")
        return cls(
            url.partition("?")[0], query, key or NO_KEY, connection.key_env, parts.hostname or "", shown
        )
