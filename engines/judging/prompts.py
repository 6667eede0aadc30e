"""From a case and a rubric's scale to a judge's request."""

import hashlib
import re
from collections.abc import Sequence
from functools import cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from engines.errors import InputError
from engines.i18n import Bilingual, _, using_language
from engines.judging.cases import Case, Exhibit
from engines.judging.verdicts import TIE
from engines.models.interface import Message, Request
from engines.rating.rubrics import SCORES, Scale
from resources import merged_tables

FIELDS = ("task", "question", "levels", "material")
_FIELD = re.compile(r"\{(\w+)\}")
# A tokeniser would take these for the end of the user's turn: <|im_end|>, <end_of_turn>, </s>, [/INST].
_CONTROL_TOKEN = re.compile(r"<(?=[|｜]|/?s>|\w{1,10}_of_turn>)|\[(?=/?(?:INST|gMASK)\])")
_SHOWN_AGAIN = 1000  # characters of an unreadable verdict


class Prompt(Struct, frozen=True, forbid_unknown_fields=True):
    version: int
    template: Bilingual
    reminder: Bilingual  # after a verdict that could not be read


@cache
def bundled_prompts() -> dict[str, Prompt]:
    return merged_tables("judge_prompts", Prompt)


def check_prompt(prompt: Prompt) -> None:
    for template in (prompt.template.zh, prompt.template.en):
        used = _FIELD.findall(template)
        if unknown := [name for name in used if name not in FIELDS]:
            raise InputError(_("“{text}” is none of: {known}.", text=unknown[0], known=", ".join(FIELDS)))
        if missing := [field for field in ("{levels}", "{material}") if field not in template]:
            raise InputError(_("The template must contain {field}.", field=missing[0]))
    if not (prompt.reminder.zh.strip() and prompt.reminder.en.strip()):
        raise InputError(_("The reminder is needed in both languages."))


def top_of(case: Case) -> int:
    return TIE if len(case.tests) > 1 else max(SCORES)


def allows_not_applicable(case: Case, scale: Scale) -> bool:
    return scale.optional and len(case.tests) == 1


def _material(exhibits: Sequence[Exhibit]) -> str:
    """The fence's mark is a hash of what it holds, so no reply can contain it and close the fence."""
    mark = hashlib.sha256("\0".join(each.text for each in exhibits).encode()).hexdigest()[:12]
    parts, files = [], 0
    for each in exhibits:
        files += bool(each.file)
        body = _("[attached file {number}]", number=files) if each.file else _CONTROL_TOKEN.sub(r"\g<0> ", each.text)
        parts.append(f"<<<DATA {mark} {each.title}\n{body}\n<<<END {mark}")
    return "\n".join(parts)


@cache
def _schema(top: int, optional: bool) -> str:
    score = {"enum": [*range(1, top + 1), "N/A"]} if optional else {"type": "integer", "enum": [*range(1, top + 1)]}
    fields = {"reason": {"type": "string"}, "score": score}
    schema = {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}
    return msgspec.json.encode(schema).decode()


def request_for(case: Case, scale: Scale, prompt: Prompt, unread: Sequence[str] = ()) -> Request:
    """`unread` are the judge's earlier replies. They go back with a reminder, or greedy decoding would repeat them."""
    optional = allows_not_applicable(case, scale)
    with using_language(case.language):
        levels = [f"{score}: {level}" for score, level in zip(SCORES, scale.levels, strict=True)]
        levels += ["N/A: " + _("Not applicable")] * optional
        fields = {
            "task": str(case.task),
            "question": str(scale.question),
            "levels": "\n".join(levels),
            "material": _material(case.exhibits),
        }
        # One pass over the template, so that braces in a reply stay text.
        text = _FIELD.sub(lambda field: fields[field[1]], str(prompt.template))
        files = tuple(replace(each.file, is_reference=False) for each in case.exhibits if each.file)
        messages = [Message("user", text, files)]
        for reply in unread:
            messages += [Message("assistant", reply[:_SHOWN_AGAIN] or "…"), Message("user", str(prompt.reminder))]
    return Request(tuple(messages), len(unread), case.item, parameters={"json_schema": _schema(top_of(case), optional)})
