"""What all readers of replies share: tidying, and finding where a reply states its answer."""

import re
from collections.abc import Iterator

from msgspec import Struct

from engines.answers.kind import Method

# NFKC would do this too, but it also turns 5² into 52.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: " ", 0xA0: " ", 0x2212: "-"}
_MARKUP = re.compile(r"\*\*|__|`|\\[()\[\]]|</?(?:b|strong|eoa|eoe)>|</answer>")
_WRAPPED = re.compile(r"\\(?:text|textbf|mathrm|mathbf)\{([^{}]{0,200})\}")
_MARKER = re.compile(
    r"""\\boxed\s?\{ | ^\#\#\#\#(?=\s*[-$]?[\d.,/]+\s*$) | <answer> | 【答案】
    | \banswers?"?\s{0,3}(?: (?:\sto\s(?:th\w+|your)\s(?:question|problem)\s)?(?:is|are|would\ be|should\ be)\b | [:=] )
    | \b(?:correct|right|best)\s(?:option|choice)s?\s?(?:is\b|are\b|:)
    | \bI\s(?:would\s)?(?:choose|pick|select)\b
    | (?<!错误)(?<!错误的)答案"?\s{0,3}(?: (?:应该|应当|应|就)?(?:是|为|选择?) | [:=] | (?=[A-Z](?![A-Za-z])) )
    | 正确的?选项(?:是|为|:) | (?:故|应该?|所以|因此|我|本题|^)选择?(?=\s?[(:A-Z]|选项)
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_REFUSAL = re.compile(
    r"\bI(?: can ?not| can['’]t| won['’]t| am unable to|['’]m unable to) (?:help|assist|answer|provide|comply)"
    r"|(?:无法|不能|不便|拒绝)(?:为您|为你)?(?:回答|提供|协助|帮助)",
    re.IGNORECASE,
)
STATEMENT_LENGTH = 400


class Statement(Struct, frozen=True):
    """The text after a phrase such as "the answer is"."""

    start: int
    text: str
    is_labelled: bool  # "Answer:", as opposed to a phrase in a sentence
    is_last_of_reply: bool  # Nothing follows it, so in a cut reply it may be unfinished.


def narrow(text: str) -> str:
    return text.translate(_NARROW)


def tidy(text: str) -> str:
    """Without full-width forms, Markdown emphasis or LaTeX text commands."""
    return _WRAPPED.sub(r"\1", _MARKUP.sub("", narrow(text))).strip()


def after_reasoning(output: str) -> str:
    """Reasoning is stored and never scored. If it never ends, nothing is left."""
    if "think" not in output:
        return output
    return re.split(r"<think(?:ing)?>", re.split(r"</think(?:ing)?>", output)[-1], maxsplit=1)[0]


def without_reasoning(output: str) -> str:
    return after_reasoning(output).strip()


def sounds_like_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(text[:300]))


def _inside_braces(text: str) -> str | None:
    depth = 1
    for position, character in enumerate(text):
        depth += {"{": 1, "}": -1}.get(character, 0)
        if not depth:
            return text[:position]
    return None


def statements(text: str) -> Iterator[Statement]:
    """The last first, since a reply may correct itself."""
    for marker in reversed(list(_MARKER.finditer(text))[-50:]):
        rest = text[marker.end() : marker.end() + STATEMENT_LENGTH]
        if marker[0].endswith("{"):
            if (boxed := _inside_braces(rest)) is not None:
                yield Statement(marker.start(), boxed.strip(), True, False)
            continue
        line, line_end, _later = rest.lstrip(": \t\n").partition("\n")
        is_labelled = marker[0][-1] in ":】>#=" or rest.startswith(":")
        yield Statement(marker.start(), line.strip(), is_labelled, not line_end and len(rest) < STATEMENT_LENGTH)


def stated(answer: str, method: Method) -> str:
    """An answer in the form that the default prompts ask for."""
    return f"答案：{answer}" if method.input_language == "zh" else f"Answer: {answer}"
