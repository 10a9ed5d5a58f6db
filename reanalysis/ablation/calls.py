"""What protocols, the runner and back ends say to each other."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Message = dict[str, str]
Labels = dict[str, str | int | None]

# A protocol asks for reasoning to be ON or OFF, and the runner turns ON into an effort such as "medium".
OFF, ON = "off", "on"


class ParsedReply(NamedTuple):
    """What a reply says, as anything that JSON can hold, and its status."""

    answer: Any
    status: str


def read_text(text: str) -> ParsedReply:
    """For a reply that is wanted as prose."""
    return ParsedReply(None, "ok" if text.strip() else "missing")


@dataclass(frozen=True)
class Call:
    # Unique in the run, and the same each time that the protocol is played: resuming depends on it.
    id: str
    messages: list[Message]
    # Logged with the call, and columns of the frame that the protocol analyses.
    labels: Labels = field(default_factory=dict)
    read: Callable[[str], ParsedReply] = read_text
    # Where the reply is one of a few short options, back ends that can do so record their distribution.
    options: tuple[str, ...] = ()
    # The words before the option. A local back end starts the reply with them.
    lead: str = ""
    # In place of `lead`, where one reply holds many options: the words before each, such as "1. ", "\n2. ".
    blanks: tuple[str, ...] = ()
    temperature: float = 1.0
    max_tokens: int = 512
    # The protocol's own limit, if the runner raised `max_tokens`. A server that refuses the higher one is
    # asked for less, down to this.
    least_tokens: int | None = None
    # None leaves it to the user, and then to the model.
    reasoning: str | None = None
    # A reply of the usual length, which stands in for the model's in a dry run.
    typical_reply: str = ""
    # Set by the runner, from the run's seed and `id`.
    seed: int = 0


@dataclass(frozen=True)
class Reply:
    text: str
    # refused or truncated, where the back end knows it. Otherwise the call's `read` decides.
    status: str | None = None
    # The request's parameters, and the response, as they really were.
    sent: dict[str, Any] = field(default_factory=dict)
    received: dict[str, Any] = field(default_factory=dict)
    # The messages that reached the model, where a framework changed the call's.
    messages: list[Message] | None = None
    # The probability of each option as the next token. They add up to the mass on valid options.
    distribution: dict[str, float] | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    # Whether the model spent tokens on reasoning, shown or not.
    reasoned: bool = False


class Result(NamedTuple):
    """A finished call, as its script sees it. `answer` is None unless `status` is ok."""

    reply: str
    answer: Any
    status: str
    reasoned: bool = False


# A protocol's steps, in order. `result = yield call` asks the model, and `values = yield scripts` plays
# other scripts side by side and gives what each returned. A script is dropped at a call that does not
# finish, as are those that wait for it; the next run plays them again, from the log.
Script = Generator["Call | Iterable[Script]", Any, Any]


@dataclass(frozen=True)
class Unit:
    """A baseline and every call that depends on it. A shard holds whole units, and each has its log file."""

    # Letters, digits, `-` and `_`, distinct even where file names ignore case.
    name: str
    script: Callable[[], Script]
    # Units of one shape make the same number of calls, of about the same length, so a dry run plays only one.
    shape: str | None = None


def part_of(labels: Labels) -> str:
    """The row under which a call is counted: its arm, or else its step or role."""
    return str(labels.get("arm") or labels.get("step") or labels.get("role") or "calls")


def ask(call: Call) -> Script:
    """The script of one call."""
    return (yield call)


def system(content: str) -> Message:
    return {"role": "system", "content": content}


def user(content: str) -> Message:
    return {"role": "user", "content": content}


def assistant(content: str) -> Message:
    return {"role": "assistant", "content": content}
