"""What a back end is, and the ways in which a call can fail."""

import importlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import PurePath
from typing import Any

from audit.core.errors import AuditError
from audit.core.output.redaction import without_keys
from reanalysis.ablation.calls import Call, Reply


@dataclass(frozen=True)
class Connection:
    """How to reach the model. The address, key and timeout may change when a run is resumed."""

    base_url: str | None = None
    # The environment variable that holds the key.
    key_env: str = "OPENAI_API_KEY"
    timeout: float = 120.0
    offline: bool = False
    # The model as the user named it, where its stored name hides a path.
    spec: str | None = None
    # Added to each request. It may hold a secret, which the stored settings do not.
    extra_body: dict[str, Any] = field(default_factory=dict)


class Backend(ABC):
    """Built from the name after the colon, at the first call that the log does not hold.

    `complete` makes one try, and is called from several threads unless `parallel` is false. It raises
    `Transient`, `Rejected`, or `AuditError` where no call can succeed, such as for a bad key.
    """

    parallel = True

    def __init__(self, name: str, connection: Connection) -> None:
        self.name = name
        self.connection = connection

    @abstractmethod
    def complete(self, call: Call) -> Reply: ...


class Rejected(Exception):
    """This call failed, and would fail again. The message is logged, so it holds no secret."""

    def __init__(self, message: str, sent: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.sent = sent or {}


class Transient(Rejected):
    """This try failed, and another may not. `wait` is the seconds that the endpoint asked for."""

    def __init__(self, message: str, sent: dict[str, Any] | None = None, wait: float | None = None) -> None:
        super().__init__(message, sent)
        self.wait = wait


class TimedOut(Transient):
    """No reply came in time, though the endpoint may have written one and charged for it."""


def shown_name(name: str) -> str:
    """A model's name, as it is stored.

    A whole path could name the user, so a digest stands for its folders.
    """
    path = PurePath(name)
    if not path.is_absolute():
        return without_keys(name)
    return f"{without_keys(path.name)}#{sha256(str(path).encode()).hexdigest()[:6]}"


def require_extra(extra: str, *modules: str) -> None:
    for module in modules:
        try:
            importlib.import_module(module)
        except ImportError as error:
            raise AuditError(
                f"{extra}: models need {module}, which could not be imported ({error}). "
                f'In a clone of trait-audit, run: pip install ".[{extra}]"'
            ) from None
