"""What calls cost, and the limit on it."""

import math
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from audit.core.errors import AuditError
from audit.core.output.redaction import shown_address
from reanalysis.ablation.backends.address import base_url_of
from reanalysis.ablation.backends.base import Connection
from reanalysis.ablation.backends.registry import is_local
from reanalysis.ablation.calls import Call
from reanalysis.ablation.log import Record

_MILLION = 1e6
# Short enough to be in a list's lowest tier of prompt lengths.
_QUOTED_TOKENS = 1000


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float
    source: str

    @classmethod
    def parse(cls, text: str) -> Self:
        with suppress(ValueError):
            given, written = (float(part.strip().lstrip("$")) for part in text.split(","))
            if 0 <= given < math.inf and 0 <= written < math.inf:
                return cls(given, written, "your price")
        raise AuditError(
            f"--price {text!r} is not IN,OUT in dollars for a million tokens, such as 0.15,0.60."
        )

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / _MILLION


FREE = Price(0, 0, "a local model")


def listed_price(spec: str, connection: Connection) -> Price | None:
    """From the copy of genai-prices that is installed: at this address, or else from the model's maker."""
    if is_local(spec):
        return FREE
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=_QUOTED_TOKENS, output_tokens=_QUOTED_TOKENS)
    for address in shown_address(base_url_of(connection)), None:
        with suppress(LookupError):
            quote = calc_price(usage, spec.partition(":")[2], provider_api_url=address)
            given, written = (
                float(part) * _MILLION / _QUOTED_TOKENS for part in (quote.input_price, quote.output_price)
            )
            return Price(given, written, f"{quote.provider.name}'s list price")
    return None


def dollars(amount: float) -> str:
    if amount >= 0.1 or not amount:
        return f"${amount:,.2f}"
    return f"${amount:.2g}" if amount >= 1e-4 else "under $0.0001"


def most_input_tokens(call: Call) -> int:
    """Prose has four bytes to a token, and figures or other scripts about two."""
    return sum(len(message["content"].encode()) // 2 + 8 for message in call.messages)


class Budget:
    """Holds back the most that each call in flight can cost, so that the limit is not passed."""

    def __init__(self, limit: float, price: Price, spent: float = 0.0) -> None:
        self.limit, self.spent, self._price = limit, spent, price
        self._held = 0.0
        self._lock = threading.Lock()

    def hold(self, call: Call) -> bool:
        with self._lock:
            fits = self.spent + self._held + self._most(call) <= self.limit
            self._held += fits * self._most(call)
        return fits

    def write_off(self, call: Call) -> bool:
        """Assumes the most for a try whose reply was lost. True if there is room for another try."""
        with self._lock:
            self.spent += self._most(call)
            return self.spent + self._held <= self.limit

    def settle(self, call: Call, record: Record | None) -> None:
        """`record` is None for a call that gave no reply. With no token counts, the most is assumed."""
        with self._lock:
            self._held -= self._most(call)
            if record:
                read, written = record["input_tokens"], record["output_tokens"]
                self.spent += self._price.of(read or most_input_tokens(call), written or call.max_tokens)

    def _most(self, call: Call) -> float:
        return self._price.of(most_input_tokens(call), call.max_tokens)
