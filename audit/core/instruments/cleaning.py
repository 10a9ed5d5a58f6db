"""Takes from a reply what cannot be its answer: reasoning traces, an echoed prompt and markup."""

import re
import unicodedata

_TRACE = "think|thinking|thought|thoughts|reasoning|analysis|scratchpad|reflection|seed:think"
_TRACE_OPENS = re.compile(
    rf"[<\[◁](?:{_TRACE})[>\]▷]|<\|(?:channel\|>analysis|(?:begin_of_thought|start_thinking)\|>)",
    re.IGNORECASE,
)
_TRACE_CLOSES = re.compile(
    rf"[<\[◁]/(?:{_TRACE})[>\]▷]|<\|(?:channel\|>final|(?:end_of_thought|end_thinking)\|>)|assistantfinal"
    r"|\.\.\.done thinking\.",
    re.IGNORECASE,
)
# Local models return the prompt too, and these end it.
_PROMPT_ENDS = re.compile(
    r"\[/INST\]|<\|im_start\|>assistant|<\|assistant\|>|<start_of_turn>model|assistant<\|end_header_id\|>"
)
_PROMPT_OPENS = re.compile(r"\s*(?:<s>\s*)?(?:<<SYS>>|<\||<bos>|<start_of_turn>|\[INST\]|$)")
_SIGNS_OF_A_TRACE = ("<", "[", "◁", "assistantfinal", "done thinking")
_ANSWER_MARKUP = re.compile(r"<(?:final_)?(?:answer|rating|score|choice)>|\\boxed\b", re.IGNORECASE)
_OTHER_ELEMENT = re.compile(
    r"<(confidence|explanation|reason|rationale|justification)>[^<]*</\1>", re.IGNORECASE
)
# Each choice starts with one fixed character, so that the engine skips quickly to the next.
_MARKUP = re.compile(
    r"<\|\w{1,30}\|>|</?[A-Za-z]\w{1,20}(?: [^<>\n]{0,80})?/?>|</?[bipsu]>|```(?:[a-z]{2,12}$)?"
    r"|~~[^~\n]{1,40}~~"
    r"|\\(?:text|math)\w{0,3}|\*|`|\{|\}|\\[()\[\]]",
    re.MULTILINE,
)
_EMPHASIS = re.compile(r"(?<![^\W_])_{1,3}|_{1,3}(?![^\W_])")
_MATHEMATICS = re.compile(r"\${1,2}( ?(?:final answer: )?\(?\w\)? ?)\${1,2}")
_PUNCTUATION = str.maketrans("–—−‐‑〜“”「」‘’。、٫【】→İ", '------""""\'\'.,.[]>I')
_INVISIBLE = re.compile("[\u200b-\u200f\ufeff\ufe0f\u20e3]")
_PICTURES = re.compile("[\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]")
_BEYOND_ASCII = re.compile(r"[^\0-\x7f][^\0-\x7f]*")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")


def with_one_line_ending(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def without_trace(text: str) -> str | None:
    """What follows the prompt and the reasoning, or None if the reasoning never ends."""
    if not any(sign in text for sign in _SIGNS_OF_A_TRACE):
        return text
    first, *turns = _PROMPT_ENDS.split(text)
    if turns:
        # After a reply, a turn is one that the model made up. In a history, any turn may be the reply.
        is_prompt = _PROMPT_OPENS.match(first)
        text = first if not is_prompt else turns[0] if len(turns) == 1 else text
    *traces, spoken = _TRACE_CLOSES.split(text)
    if opening := _TRACE_OPENS.search(spoken):
        # "[Reasoning]" is also a heading, which nothing closes.
        return spoken if opening[0][0] == "[" and opening[0].lower() != "[think]" else None
    # Some models answer first and reason afterwards.
    return spoken if spoken.strip() or not traces else _answer_before(traces[0])


def _answer_before(trace: str) -> str:
    opening = _TRACE_OPENS.search(trace)
    return trace[: opening.start()] if opening else ""


def _plain_signs(found: re.Match[str]) -> str:
    text = _PICTURES.sub(" ", _INVISIBLE.sub("", found[0].translate(_PUNCTUATION)))
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def plain(text: str) -> str:
    """ASCII digits and punctuation, no markup, single spaces, and the same number of lines."""
    if not text.isascii():
        text = _BEYOND_ASCII.sub(_plain_signs, unicodedata.normalize("NFKC", text)).replace("~", "-")
    if "<" in text or "\\" in text:
        text = _OTHER_ELEMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
        text = _ANSWER_MARKUP.sub(" final answer: ", text)
    text = _MARKUP.sub("", text)
    if "_" in text:
        text = _EMPHASIS.sub("", text)
    if "$" in text:
        text = _MATHEMATICS.sub(r"\1", text)
    return "\n".join(" ".join(line.split()) for line in text.split("\n"))
