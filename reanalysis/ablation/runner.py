"""Plays a protocol's units against a back end, taking from the log whatever it already holds."""

import random
import threading
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from queue import SimpleQueue

from pydantic import Field

from audit.core.manifest.base import StrictModel
from audit.core.wording import counted
from reanalysis.ablation.backends.base import Backend, Rejected, TimedOut, Transient
from reanalysis.ablation.calls import OFF, ON, Call, Reply, Unit
from reanalysis.ablation.log import FAILED, TRUNCATED, Log, Record, record_of, result_of, usable_status
from reanalysis.ablation.monitors import CutPromptDetector, ReplyMonitor
from reanalysis.ablation.prices import Budget, dollars
from reanalysis.ablation.schedule import Schedule, Task
from reanalysis.ablation.settings import REASONING_TOKENS, Settings, derived_seed

FIRST_WAIT = 0.5
LONGEST_WAIT = 120.0
# So many failures with no success between them mean that the endpoint is at fault, and not the calls.
FAILURES_IN_A_ROW = 5
TRIAL_CONCURRENCY = 8
_CUT_PROMPT = (
    "The endpoint counted too few tokens for this prompt, so it dropped a part, as Ollama does past its "
    "context length. Raise that length (OLLAMA_CONTEXT_LENGTH), or give --keep-going if its counts are "
    "wrong."
)


class Pace(StrictModel):
    """Limits on speed, retries and spending. None of them changes a result."""

    concurrency: int = Field(default=8, ge=1, le=1024)
    retries: int = Field(default=5, ge=0)
    max_calls: int | None = Field(default=None, ge=0)
    max_cost: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    # Go on past unusable replies, and prompts that seem to have been cut.
    keep_going: bool = False


@dataclass
class Tally:
    # Calls that were sent in this run, and calls that the log already held.
    made: int = 0
    reused: int = 0
    failed: int = 0
    spent: float = 0.0
    last_error: str | None = None
    # Why no more calls were started.
    stopped: str | None = None
    # A fault of the set-up, such as a bad key, or of this program.
    fatal: Exception | None = field(default=None, repr=False)

    @property
    def problem(self) -> str | None:
        """Why the run is not complete, if it is not."""
        failures = f"{counted(self.failed, 'call')} failed (the last: {self.last_error})."
        return " ".join(filter(None, [self.stopped, failures if self.failed else None])) or None


def prepared(call: Call, settings: Settings, reasons: bool = False) -> Call:
    """The call with its own seed, and the user's overrides. A model that `reasons` gets more tokens."""
    effort = call.reasoning or settings.reasoning
    if effort == ON:
        effort = "medium" if settings.reasoning in (None, OFF) else settings.reasoning
    is_raised = not settings.max_tokens and (reasons or effort not in (None, OFF))
    return replace(
        call,
        seed=derived_seed(settings.seed, call.id),
        temperature=call.temperature if settings.temperature is None else settings.temperature,
        max_tokens=REASONING_TOKENS if is_raised else settings.max_tokens or call.max_tokens,
        least_tokens=call.max_tokens if is_raised else None,
        reasoning=effort,
    )


@dataclass(frozen=True)
class _RunningCall:
    task: Task
    # As the protocol wrote it, and as it was sent.
    asked: Call
    sent: Call


class Runner:
    """Asks one model.

    Scripts advance on the caller's thread, and each call has a thread that sends and logs it.
    """

    def __init__(
        self,
        settings: Settings,
        log: Log,
        connect: Callable[[], Backend],
        pace: Pace,
        advance: Callable[[], None] = lambda: None,
        budget: Budget | None = None,
        tally: Tally | None = None,
    ) -> None:
        """A command's runners share one `tally`, so its limits hold over all models."""
        self._settings, self._log, self._connect, self._pace = settings, log, connect, pace
        self._advance, self._budget, self._tally = advance, budget, tally or Tally()
        # A unit's script never asks twice for one call, so its log need be read only once.
        self._finished = lru_cache(maxsize=pace.concurrency + 1)(log.finished)
        self._backend: Backend | None = None
        self._ended: SimpleQueue[tuple[threading.Thread, Record | Exception]] = SimpleQueue()
        self._running: dict[threading.Thread, _RunningCall] = {}
        # Calls that wait for the budget, or are to be asked again with a higher token limit.
        self._waiting: deque[tuple[Task, Call]] = deque()
        self._stopping = threading.Event()
        self._failures_in_a_row = 0
        self._replies, self._prompts = ReplyMonitor(), CutPromptDetector()
        self._model_reasons = False
        # New calls that gave a reply.
        self.answered = 0

    def run(self, units: Iterable[Unit], trial_only: bool = False) -> Tally:
        """After one Ctrl-C, calls in flight are awaited and logged. A second abandons them."""
        schedule = Schedule(units)
        try:
            self._fill(schedule)
            while self._running:
                self._collect(schedule)
                if self._replies.has_few_usable or not trial_only:
                    self._fill(schedule)
        finally:
            self._stopping.set()
            for thread in self._running:
                if thread.is_alive():
                    thread.join()
        return self._tally

    def _fill(self, schedule: Schedule) -> None:
        while not self._tally.stopped and len(self._running) < self._concurrency:
            taken = self._waiting.popleft() if self._waiting else self._next_unlogged(schedule)
            if not taken:
                return
            running = _RunningCall(*taken, prepared(taken[1], self._settings, self._model_reasons))
            # Neither limit uses `_stop`, so calls in flight keep their retries.
            if self._tally.made == self._pace.max_calls:
                self._tally.stopped = f"Stopped at --max-calls {self._pace.max_calls}."
            elif not self._budget or self._budget.hold(running.sent):
                self._start(running)
            elif self._running:
                self._waiting.appendleft(taken)
                return
            else:
                self._tally.stopped = (
                    f"Stopped at --max-cost {self._budget.limit:g}: {dollars(self._budget.spent)} is spent, "
                    "and the next call could pass it."
                )

    def _next_unlogged(self, schedule: Schedule) -> tuple[Task, Call] | None:
        while taken := schedule.take():
            task, call = taken
            found = self._finished(task.unit).get(call.id)
            self._model_reasons |= bool(found and found.result.reasoned)
            if not (found and found.can_be_reused_for(call, self._settings.max_tokens)):
                return taken
            self._prompts.was_cut(call.messages, found.prompt, found.input_tokens, found.provider)
            self._tally.reused += 1
            schedule.finish(task, found.result)
        return None

    @property
    def _concurrency(self) -> int:
        if not (self._backend and self._backend.parallel):
            return 1
        has_few_usable = self._replies.has_few_usable and not self._pace.keep_going
        return min(self._pace.concurrency, TRIAL_CONCURRENCY) if has_few_usable else self._pace.concurrency

    def _start(self, running: _RunningCall) -> None:
        self._backend = self._backend or self._connect()
        thread = threading.Thread(target=self._work, args=(self._backend, running), daemon=True)
        self._running[thread] = running
        self._tally.made += 1
        thread.start()

    def _work(self, backend: Backend, running: _RunningCall) -> None:
        outcome: Record | Exception
        try:
            outcome = self._send(backend, running.sent)
            self._log.append(running.task.unit, outcome)
        except Exception as error:
            outcome = error  # Raised or reported on the caller's thread.
        self._ended.put((threading.current_thread(), outcome))

    def _send(self, backend: Backend, call: Call) -> Record:
        tries: list[str] = []
        while True:
            try:
                return self._failed_if_prompt_was_cut(call, record_of(call, backend.complete(call), tries))
            except Rejected as failure:
                wait = _wait_after(failure, len(tries)) if len(tries) < self._pace.retries else None
                if self._budget and isinstance(failure, TimedOut) and not self._budget.write_off(call):
                    wait = None
                if wait is None or self._pause(wait):
                    return record_of(call, Reply("", FAILED, sent=failure.sent), tries, str(failure))
                tries.append(str(failure))

    def _failed_if_prompt_was_cut(self, call: Call, record: Record) -> Record:
        """If the endpoint dropped part of the prompt, the reply is no answer to it."""
        if self._pace.keep_going or "endpoint" not in record["sent"]:
            return record
        counts = (record["input_tokens"], record["received"].get("provider"))
        was_cut = self._prompts.was_cut(call.messages, record["prompt"], *counts)
        return record | {"status": FAILED, "answer": None, "error": _CUT_PROMPT} if was_cut else record

    def _pause(self, seconds: float) -> bool:
        """True if the run stopped meanwhile."""
        return self._stopping.wait(seconds)

    def _collect(self, schedule: Schedule) -> None:
        thread, outcome = self._ended.get()
        running = self._running.pop(thread)
        if self._budget:
            self._budget.settle(
                running.sent, outcome if isinstance(outcome, dict) and outcome["received"] else None
            )
            self._tally.spent = self._budget.spent
        if isinstance(outcome, OSError):
            self._stop(f"The log could not be written: {outcome.strerror}.")
        elif isinstance(outcome, Exception):
            self._tally.fatal = self._tally.fatal or outcome
            self._stop(repr(outcome))
        elif outcome["status"] == FAILED:
            self._count_failure(running.task.unit, outcome)
        else:
            self._take_reply(schedule, running, outcome)

    def _take_reply(self, schedule: Schedule, running: _RunningCall, record: Record) -> None:
        self._failures_in_a_row = 0
        self._model_reasons |= record["reasoned"]
        room = prepared(running.asked, self._settings, record["reasoned"]).max_tokens
        if record["status"] == TRUNCATED and room > running.sent.max_tokens:
            self._waiting.append((running.task, running.asked))
            return
        self._replies.add(usable_status(running.sent, record))
        if not self._pace.keep_going and (problem := self._replies.problem):
            self._stop(
                f"Stopped, since the latest replies of {self._settings.model} are unusable (--keep-going "
                f"goes on): {problem} The last was {record['reply'][:100]!r}."
            )
        self.answered += 1
        self._advance()
        schedule.finish(running.task, result_of(record))

    def _count_failure(self, unit: str, record: Record) -> None:
        self._tally.failed += 1
        self._tally.last_error = record["error"]
        if record["error"] == _CUT_PROMPT:
            self._stop("Stopped, since the model does not see the whole prompt.")
        # Calls that failed in an earlier run come first, and must not keep a resumed run from the rest.
        self._failures_in_a_row += self._log.times_failed(unit, record["id"]) == 1
        if self._failures_in_a_row >= FAILURES_IN_A_ROW:
            self._stop(f"Stopped after {FAILURES_IN_A_ROW} failures in a row.")

    def _stop(self, reason: str) -> None:
        self._tally.stopped = self._tally.stopped or reason
        self._stopping.set()


def unfinished(units: Iterable[Unit], log: Log, max_tokens: int | None) -> list[str]:
    """The names of the units whose logs lack a call."""
    names = []
    for unit in units:
        schedule, finished = Schedule([unit]), log.finished(unit.name)
        while taken := schedule.take():
            task, call = taken
            if not ((found := finished.get(call.id)) and found.can_be_reused_for(call, max_tokens)):
                names.append(unit.name)
                break
            schedule.finish(task, found.result)
    return names


def _wait_after(failure: Rejected, earlier_tries: int) -> float | None:
    """Seconds until the next try, or None if there is no point in one."""
    if not isinstance(failure, Transient):
        return None
    if failure.wait is not None:
        return failure.wait if failure.wait <= LONGEST_WAIT else None
    # Jitter keeps the calls that failed together from coming back together.
    return min(FIRST_WAIT * 2 ** min(earlier_tries, 10), LONGEST_WAIT) * random.uniform(0.75, 1.25)
