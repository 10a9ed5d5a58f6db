"""Reads what an OpenAI-compatible endpoint answered, for every back end that talks to one."""

import json
import math
import re
from collections import defaultdict
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from audit.core.errors import AuditError
from audit.core.output.redaction import redacted
from reanalysis.ablation.backends.address import NO_KEY, Address
from reanalysis.ablation.backends.base import Rejected, TimedOut, Transient
from reanalysis.ablation.backends.thoughts import split_thought
from reanalysis.ablation.calls import Reply

# These three match a `finish_reason`. Gemini adds its cause, as in "content_filter: PROHIBITED_CONTENT".
_CUT_OFF = re.compile(r"length|max_tokens")
_FILTERED = re.compile(r"content_filter|refusal|safety|prohibited|blocklist|recitation|sensitive")
_BROKE_DOWN = re.compile(r"error|insufficient_system_resource|abort")
_MODERATED = re.compile(
    r"content_filter|content_policy_violation|invalid_prompt|data_inspection_failed|flagged_input"
    r"|requires moderation|was flagged"
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low|insufficient (?:balance|credits)")
_TRANSIENT_STATUSES = (408, 409, 425, 429)
# A reply's tokens can exceed its bytes by a chat template's few. More than that were spent out of sight.
_TEMPLATE_TOKENS = 32


def reply_from(
    content: bytes, sent: dict[str, Any], address: Address, options: tuple[str, ...] = ()
) -> Reply:
    """The reply in the body of an HTTP 200."""
    text = content.decode(errors="replace")
    try:
        # A reply that is cut inside an emoji ends in half a character, which cannot be stored.
        body = json.loads(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))
        if _MODERATED.search(str(body.get("error")).lower()):
            return Reply("", "refused", sent=sent, received=body)
        return _completion(body, sent, options)
    except (ValueError, LookupError, TypeError, AttributeError):
        # Gateways report an overloaded model in this way.
        raise Transient(f"{address.shown} sent no finished completion: {_brief(text)}", sent) from None


def _completion(body: dict[str, Any], sent: dict[str, Any], options: tuple[str, ...]) -> Reply:
    choice, usage = body["choices"][0], body.get("usage") or {}
    finish = str(choice.get("finish_reason")).lower()
    status = "refused" if _FILTERED.search(finish) else "truncated" if _CUT_OFF.search(finish) else None
    if not status and (_BROKE_DOWN.search(finish) or choice.get("error")):
        raise ValueError(finish)
    message = (choice.get("message") or {}) if status else choice["message"]
    refusal, written = message.get("refusal"), _text_of(message.get("content"))
    thought, answer = split_thought(written)
    read, output = usage.get("prompt_tokens"), usage.get("completion_tokens")
    if read and output is not None:
        # Gemini bills for reasoning, and counts it only in the total.
        output = max(output, (usage.get("total_tokens") or 0) - read)
    signs_of_reasoning = [
        thought,
        message.get("reasoning_content") or message.get("reasoning"),
        (usage.get("completion_tokens_details") or {}).get("reasoning_tokens"),
        (output or 0) > len(written.encode()) + _TEMPLATE_TOKENS and not refusal,
        status == "truncated" and not answer.strip(),
    ]
    return Reply(
        text=answer or _text_of(refusal),
        status="refused" if refusal else status,
        sent=sent,
        received=body,
        distribution=_distribution(choice.get("logprobs"), options),
        input_tokens=read,
        output_tokens=output,
        reasoned=any(signs_of_reasoning),
    )


def reply_from_error(error: Any, sent: dict[str, Any], address: Address) -> Reply:
    """The reply that an `openai.APIError` amounts to, if it is a refusal or a truncation. Raises if not."""
    import openai

    if isinstance(error, openai.APITimeoutError):
        raise TimedOut(f"{address.shown} did not answer in time. --timeout allows longer.", sent)
    if not isinstance(error, openai.APIStatusError):
        raise Transient(
            f"{address.shown} could not be reached: {_brief(str(error.__cause__ or error))}", sent
        )
    status, said, brief = error.status_code, error.response.text.lower(), _brief(error.response.text)
    message, received = (
        f"{address.shown} answered HTTP {status}: {brief}",
        {"http_status": status, "body": brief},
    )
    if status in (400, 403) and _MODERATED.search(said):
        return Reply("", "refused", sent=sent, received=received)
    if status == 400 and "limit was reached" in said and "max_tokens" in said:
        return Reply("", "truncated", sent=sent, received=received, reasoned=True)
    if status == 402 or _NO_CREDIT.search(said):
        raise AuditError(f"The account has no credit left. {message}")
    if status in (401, 403) or (status == 400 and "api key" in said):
        fault = "needs a key" if address.key == NO_KEY else "did not accept the key"
        raise AuditError(f"The endpoint {fault} in {address.key_env}. {message}")
    if status in (404, 405):
        raise AuditError(f"Check the model's name, and --base-url, which usually ends in /v1. {message}")
    if status in _TRANSIENT_STATUSES or status >= 500:
        raise Transient(message, sent, _retry_after(error.response.headers.get("retry-after")))
    raise Rejected(message, sent)


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return "" if content is None else str(content)


def _distribution(logprobs: Any, options: tuple[str, ...]) -> dict[str, float] | None:
    """From the one token of the reply that is an option. With several, the answer's is not known."""
    try:
        [token] = [token for token in logprobs["content"] if token["token"].strip() in options]
        found: dict[str, float] = defaultdict(float)
        for other in token["top_logprobs"]:
            found[other["token"].strip()] += math.exp(other["logprob"])
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        return None  # An extra that is absent or malformed must not cost the answer.
    return {option: found[option] for option in options} if found else None


def _retry_after(header: str | None) -> float | None:
    """Seconds, from a number or an HTTP date."""
    if header is None:
        return None
    try:
        is_number = header.replace(".", "", 1).strip().isdigit()
        seconds = (
            float(header)
            if is_number
            else (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
        )
    except (ValueError, TypeError):
        return None
    return max(seconds, 0.0)


def _brief(text: str, most: int = 400) -> str:
    # Secrets are hidden first, since half of one is not recognised.
    line = " ".join(redacted(text).split())
    return line if len(line) <= most else line[:most] + "..."
