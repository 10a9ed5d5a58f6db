"""Notices during a run that calls are being wasted: replies are unusable, or prompts are cut."""

import threading
from collections import Counter, deque
from collections.abc import Iterable

from reanalysis.ablation.calls import Message
from reanalysis.ablation.log import prompt_digest

# Until a model has given this many usable replies, few calls are sent at once.
TRIAL_REPLIES = 4
# The run stops when, of the latest replies, under a tenth are usable.
LATEST_REPLIES = 24
USABLE_SHARE = 0.1
# No tokenizer packs prose as tightly as this.
_MOST_BYTES_PER_TOKEN = 9
_REMEMBERED_PROMPTS = 10_000
_CAUSES = {
    "truncated": (
        "hit the token limit. Raise --max-tokens, and the same folder resumes; or try --reasoning off"
    ),
    "refused": "were refusals",
    "missing": "were empty, or held no answer",
}


class ReplyMonitor:
    """Whether one model's new replies can be used."""

    def __init__(self) -> None:
        self._latest: deque[str] = deque(maxlen=LATEST_REPLIES)
        self._usable = 0

    def add(self, status: str) -> None:
        self._latest.append(status)
        self._usable += status == "ok"

    @property
    def has_few_usable(self) -> bool:
        return self._usable < TRIAL_REPLIES

    @property
    def problem(self) -> str | None:
        return unusable(self._latest) if len(self._latest) == LATEST_REPLIES else None


def unusable(statuses: Iterable[str]) -> str | None:
    """Why these replies are of no use, if they are not."""
    counts = Counter(statuses)
    total, usable = counts.total(), counts.pop("ok", 0)
    if usable >= USABLE_SHARE * total:
        return None
    [(status, count)] = counts.most_common(1)
    return (
        f"{usable:,} of {total:,} replies gave an answer, and {count:,} "
        f"{_CAUSES.get(status, 'could not be read')}."
    )


class CutPromptDetector:
    """Ollama drops the oldest turns of a prompt past its context length. Only its token count shows it."""

    def __init__(self) -> None:
        # (Provider, prompt digest) -> tokens. Each provider behind a gateway counts in its own way.
        self._counted: dict[tuple[object, str], int] = {}
        self._first: tuple[int, int] | None = None
        # Some servers give one figure for every prompt, which shows nothing.
        self._counts_grow = False
        self._lock = threading.Lock()

    def was_cut(self, messages: list[Message], digest: str, tokens: int | None, provider: object) -> bool:
        """Also remembers the count, for the conversation's next turn."""
        if not isinstance(tokens, int) or tokens <= 0:
            return False
        size, added = _size(messages), _size(messages[-2:])
        earlier = (provider, prompt_digest(messages[:-2]))
        with self._lock:
            first_size, first_tokens = self._first = self._first or (size, tokens)
            self._counts_grow |= (size - first_size) * (tokens - first_tokens) > 0
            before = self._counted.get(earlier)
            self._counted[provider, digest] = tokens
            if len(self._counted) > _REMEMBERED_PROMPTS:
                del self._counted[next(iter(self._counted))]
        if not self._counts_grow:
            return False
        if size > _MOST_BYTES_PER_TOKEN * tokens:
            return True
        # Chat templates leave out the reasoning of earlier turns.
        if before is None or "</think>" in messages[-2]["content"]:
            return False
        return tokens - before < 0.4 * added * min(before / (size - added), 0.25)


def _size(messages: list[Message]) -> int:
    return sum(len(message["content"].encode()) for message in messages)
