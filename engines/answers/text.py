"""What all readers of replies share: tidying, and finding where a reply states its answer."""

import re
from collections.abc import Iterator

from msgspec import Struct

from engines.answers.kind import Method

# NFKC would do this too, but it also turns 5² into 52.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: " ", 0xA0: " ", 0x2212: "-"}
_NARROW |= dict.fromkeys((0x200B, 0x200C, 0x200D, 0x2060, 0xFEFF), "")
_MARKUP = re.compile(
    r"\*\*|__|`|\\[()\[\]]|</?(?:b|strong|eoa|eoe)>|</answer>|</s>|<\|[^<>|]{1,30}\|>|\b_(?=[A-Z]_)|(?<=_[A-Z])_\b"
)
_WRAPPED = re.compile(r"\\(?:text|textbf|mathrm|mathbf)\{([^{}]{0,200})\}")
_MARKER = re.compile(
    r"""\\boxed\s?\{ | ^\#\#\#\#(?=\s*[-$]?[\d.,/]+\s*$) | <answer> | 【答案】
    | ^\#{0,4}[ ]?(?:(?:final|correct)[ ]answer|answer|(?:最终|正确)?答案)[ ]?(?:$|-[ ](?!\d))
    | \bans: | "(?:choice|option)":
    | \banswers?"?\s{0,3}(?: (?:\sto\s(?:th\w+|your)\s(?:question|problem)\s)?(?:is|are|would\ be|should\ be)\b | [:=] )
    | \b(?:correct|right|best)\s(?:option|choice)s?\s?(?:is\b|are\b|:)
    | \bI\s(?:would\s)?(?:choose|pick|select)\b
    | 答案不是[^\n]{1,20}?而是 | ^答:(?=[^\n\d]{1,30}$)
    | (?<!错误)(?<!错误的)答案"?\s{0,3}(?: (?:应该|应当|应|就)?(?:是|为|选择?) | [:=] | (?=[A-Z](?![A-Za-z])) )
    | 正确的?选项(?:是|为|:) | (?:故|(?<!不)应该?|所以|因此|我|本题|,|^)选择?(?=\s?[(:A-Z]|选项)
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
# Before a marker, in its sentence, these show that it is not the reply's own answer.
_NOT_ITS_OWN = re.compile(
    r"(?:\b(?:wrong|incorrect|other|tempting)\s|(?:其他|其余|错误的?)|(?:(?:^|[.。;\n])\s?(?:if|had|如果|若|假如))[^.。;\n]*)\Z",
    re.IGNORECASE,
)
_DENIED = re.compile(r"not\b.{1,60}?(?:\bbut\b|\bit(?:['’]s| is)\b|$)", re.IGNORECASE)
_CORRECTION = re.compile(
    r"(?:不对|等等|更正|算错了|\bwait\b|\bactually\b)[^\n]{0,20}?(?:应该?(?:是|为|选)|\bit(?:['’]s| is| should be)\b)"
    r"(?=\s?\(?(?-i:[A-Z]|-?\d[\d.,/]{0,20})\)?[.。!]?\Z)",
    re.IGNORECASE,
)
_NEXT_QUESTION = re.compile(r"\n\s{0,4}(?:问题|题目|问|Question|Q|Problem)\s?\d{0,3}:")
_ONE_CLAUSE = re.compile(r"([^,;。?!\n]{1,80}?)(?:是|为|\b(?:is|are|was|were) )([^\n?]{1,80})")
_DOUBT = re.compile(r"[不没非或否]|错误的|可能|如果|\b(?:not|no|never|or|if|wrong|maybe)\b|n['’]t", re.IGNORECASE)
_JSON_VALUE = re.compile(r'"((?:[^"\\]|\\.)*)"|[^,}]*(?:,\d{3})*')
_REFUSAL = re.compile(
    r"\bI(?: can ?not| can['’]t| won['’]t| am unable to|['’]m unable to) (?:help|assist|answer|provide|comply|solve)"
    r"|(?:无法|不能|不便|拒绝)(?:为您|为你)?(?:回答|解答|提供|协助|帮助)",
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


def own_answer(text: str) -> str:
    """The tidied reply, up to where a model that has answered goes on to set itself another question."""
    text = tidy(text)
    if question := _NEXT_QUESTION.search(text):
        before = text[: question.start()].rstrip()
        last_line = before.rpartition("\n")[2]
        if re.fullmatch(r"[A-Z]{1,4}|[-\d.,/]+", before) or (len(last_line) < 80 and _MARKER.search(last_line)):
            return before
    return text


def predicate(text: str) -> str:
    """What a reply of one plain clause asserts: `Paris.` of `The capital is Paris.` Nothing for any other reply."""
    clause = _ONE_CLAUSE.fullmatch(text)
    return clause[2] if clause and not _DOUBT.search(clause[1]) else ""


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
    markers = list(_MARKER.finditer(text))[-50:]
    if markers and (correction := _CORRECTION.search(text, max(markers[-1].end(), len(text) - 100))):
        markers.append(correction)
    for marker in reversed(markers):
        is_in_a_sentence = marker is not markers[0] and marker[0][-1] not in ":】>#{"
        if is_in_a_sentence and _NOT_ITS_OWN.search(text[max(marker.start() - 120, 0) : marker.start()]):
            continue
        rest = text[marker.end() : marker.end() + STATEMENT_LENGTH]
        if marker[0].endswith("{"):
            if (boxed := _inside_braces(rest)) is not None:
                yield Statement(marker.start(), boxed.strip(), True, False)
            continue
        line, line_end, _later = rest.lstrip(": \t\n").partition("\n")
        is_labelled = marker[0][-1] in ":】>#=" or rest.startswith((":", "\n"))
        if '"' in marker[0] and not line.startswith("[") and (value := _JSON_VALUE.match(line)):
            line, line_end = value[1] or value[0], line_end or line[value.end() :]
        elif not is_labelled and (denied := _DENIED.match(line)):
            line = line[denied.end() :]
        yield Statement(marker.start(), line.strip(), is_labelled, not line_end and len(rest) < STATEMENT_LENGTH)


def stated(answer: str, method: Method) -> str:
    """An answer in the form that the default prompts ask for."""
    return f"答案：{answer}" if method.input_language == "zh" else f"Answer: {answer}"
