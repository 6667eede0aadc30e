"""A conversation: the user's turns are put one by one, and the model sees its own replies."""

import re
from collections.abc import Sequence
from typing import Any

from engines.answers.embedded import container
from engines.answers.kind import NO_ANSWER, Kind, Method, Reply, Unread
from engines.datasets.items import DataSet, Item, as_text, references_of
from engines.errors import InputError
from engines.i18n import _
from engines.models.interface import Message, Response
from engines.standards.deviations import Deviation

_SPEAKERS = {
    "system": "system developer 系统",
    "user": "user human question prompt q 用户 问 问题",
    "assistant": "assistant gpt bot model ai answer response a 助手 模型 答 回答",
}
_ROLES = {name: role for role, names in _SPEAKERS.items() for name in names.split()}
_SPEAKER_LINE = re.compile(rf"^[ \t]*({'|'.join(_ROLES)})\d{{0,2}}[ \t]*[:：]", re.MULTILINE | re.IGNORECASE)

Said = tuple[str, str]  # a role, which is "" if it is not understood, and the words


def _content(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(part, dict) and "text" in part for part in value):
        return "\n".join(as_text(part["text"]) for part in value)
    return value if isinstance(value, str) else ""


def _entry(entry: Any, plain_role: str) -> list[Said]:
    if isinstance(entry, list):  # a question with its answer
        return list(zip(("user", "assistant"), map(_content, entry), strict=False)) if len(entry) <= 2 else [("", "")]
    if not isinstance(entry, dict):
        return [(plain_role, as_text(entry))]
    fields = {name.casefold(): value for name, value in entry.items()}
    if speaker := next((fields[name] for name in ("role", "from", "speaker") if name in fields), None):
        words = next((fields[name] for name in ("content", "value", "text") if name in fields), "")
        return [(_ROLES.get(as_text(speaker).casefold(), ""), _content(words))]
    return [(_ROLES[name], _content(value)) for name, value in fields.items() if name in _ROLES] or [("", "")]


def _script(text: str, plain_role: str) -> list[Said]:
    value = container(text)
    if isinstance(value, dict):
        value = next((part for part in value.values() if isinstance(part, list)), [value])
    if value is not None:
        return [said for entry in value for said in _entry(entry, plain_role)]
    before, *parts = _SPEAKER_LINE.split(text)
    if before.strip() or not parts:
        return [(plain_role, text)]
    return [(_ROLES[name.casefold()], words.strip()) for name, words in zip(parts[::2], parts[1::2], strict=True)]


def _said_by(role: str, item: Item) -> list[str]:
    return [words for speaker, words in _script(item.input, "user") if speaker == role]


def turns_of(item: Item) -> list[str]:
    """The user's turns. Replies that the data holds are never sent."""
    return _said_by("user", item)


def _replies(outputs: Sequence[str], item: Item) -> list[str]:
    """An output made elsewhere may hold all of a conversation's replies, as a JSON list or as chat messages."""
    if len(outputs) > 1 or len(turns_of(item)) == 1 or container(outputs[0]) is None:
        return list(outputs)
    return [words for speaker, words in _script(outputs[0], "assistant") if speaker == "assistant"] or list(outputs)


def conversation(item: Item, outputs: Sequence[str]) -> tuple[Message, ...]:
    messages = [Message("system", words) for words in _said_by("system", item)]
    for turn, reply in zip(turns_of(item), _replies(outputs, item), strict=False):
        messages += [Message("user", turn), Message("assistant", reply)]
    return tuple(messages)


def follow_up(item: Item, method: Method, responses: Sequence[Response]) -> Message | None:
    turns, is_imported = turns_of(item), not method.templates
    return None if is_imported or len(responses) >= len(turns) else Message("user", turns[len(responses)])


def read(reply: Reply, item: Item, method: Method) -> list[str] | Unread:
    replies = _replies([*reply.earlier, reply.text], item)
    return NO_ANSWER if reply.is_cut or len(replies) != len(turns_of(item)) else replies


def prepare(method: Method, dataset: DataSet, items: Sequence[Item]) -> tuple[Method, list[Deviation]]:
    single = 0
    for item in items:
        turns, is_broken_json = turns_of(item), re.match(r'\s*\[\s*["{]', item.input) and not container(item.input)
        if is_broken_json or not turns or not all(map(str.strip, turns)) or _said_by("", item):
            message = _(
                "{where}: a dialogue must be a JSON list of the user's turns, or of messages with a role and text.",
                where=dataset.locate(item),
            )
            raise InputError(message)
        single += len(turns) == 1
    return method, [Deviation("single_turn", {"count": single})] if single else []


KIND = Kind(
    prepare=prepare,
    prompt_fields=lambda item, method: {"input": turns_of(item)[0], "system": "\n\n".join(_said_by("system", item))},
    follow_up=follow_up,
    read=read,
    compare=lambda pairs, method: [{} for _pair in pairs],
    ideal_reply=lambda item, method: "\n\n".join(
        references_of(item) if item.reference else _said_by("assistant", item)
    ),
    needs_reference=False,
    is_excerpt=True,
)
