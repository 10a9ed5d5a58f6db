"""The failures that are shown to a user as one line, with no traceback."""

from audit.core.output.redaction import redacted


class AuditError(Exception):
    """A wrong call or unusable input. Commands exit with status 2."""

    def __init__(self, *message: object) -> None:
        super().__init__(*redacted(message))


class SourceUnavailable(AuditError):
    """A remote could not be reached and is not in the cache. Commands exit with status 3."""


class Undefined(Exception):
    """A statistic has no value for these data. The message is the reason."""
