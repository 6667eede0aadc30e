"""Extracted keywords, typed mentions or relations, counted as true and false positives and misses."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from engines.answers.embedded import Container, container, containers_in
from engines.answers.facts import Fact, facts_in, is_mention, record_fields, unwrapped
from engines.answers.kind import NO_ANSWER, Kind, Method, Reply, Tallies, Unread
from engines.answers.phrases import comparable
from engines.answers.sets import is_nothing, listed, set_tallies, without_bullet
from engines.answers.text import sounds_like_refusal, statements, tidy
from engines.datasets.columns import plain_name
from engines.datasets.items import DataSet, Item, as_text
from engines.errors import InputError
from engines.i18n import _
from engines.standards.deviations import Deviation

BLANK = "…"
MOST_LISTED = 60  # types or relations in a prompt
_NONE_FOUND = re.compile(
    r"(?:没有|未)(?:找到|发现|识别|抽取|提取)|不(?:包含|存在)|\bno (?:\w+ )?(?:entit|relation|keyword)", re.I
)
_PARENTHESES = re.compile(r"\(([^()\n]{1,400})\)")


def _reference(item: Item) -> Container:
    value = container(item.reference)
    reference: Container = listed(as_text(item.reference)) if value is None else unwrapped(value)
    return reference


def _shape(reference: Container) -> str:
    first = reference[0] if isinstance(reference, list) and reference else None
    if isinstance(reference, dict) or (isinstance(first, dict) and is_mention(first)):
        return "by type"
    if isinstance(first, dict):
        return " ".join(record_fields(first))
    return str(len(first)) if isinstance(first, list) else "1"


def _form_key(item: Item) -> str:
    """Items of one ability and shape are asked alike. Those with nothing to find are asked as its first shape is."""
    reference = _reference(item)
    return f"{item.ability}/{_shape(reference)}" if reference else f"{item.ability}/"


def _slot(values: list[tuple[str, Item]]) -> str:
    """Names that recur, and that the texts do not hold, are a vocabulary which the model must be told."""
    names = sorted({value for value, _item in values})
    is_vocabulary = len(names) <= min(MOST_LISTED, len(values) / 2)
    return (
        " | ".join(names) if is_vocabulary and sum(v in item.input for v, item in values) * 2 < len(values) else BLANK
    )


def _learnt_form(items: Sequence[Item]) -> Any:
    reference = _reference(items[0])
    facts = [(fact.parts, item) for item in items for fact in facts_in(_reference(item))]
    if _shape(reference) == "by type":
        declared = (name for item in items if isinstance(groups := _reference(item), dict) for name in groups)
        types = sorted({*declared, *(parts[0] for parts, _item in facts)})
        return {name: [BLANK] for name in (types if 0 < len(types) <= MOST_LISTED else [BLANK])}
    width = max((len(parts) for parts, _item in facts), default=1)
    slots = [_slot([(parts[at], item) for parts, item in facts if at < len(parts)]) for at in range(width)]
    if isinstance(reference, list) and reference and isinstance(reference[0], dict):
        return [dict(zip(record_fields(reference[0]), slots, strict=False))]
    return [slots if width > 1 else BLANK]


def prepare(method: Method, dataset: DataSet, items: Sequence[Item]) -> tuple[Method, list[Deviation]]:
    groups: dict[str, list[Item]] = {}
    for item in items:
        if container(item.reference) is None and as_text(item.reference).startswith(("[", "{")):
            raise InputError(_("{where}: the reference is not valid JSON.", where=dataset.locate(item)))
        groups.setdefault(_form_key(item), []).append(item)
    forms = {key: as_text(_learnt_form(group)) for key, group in groups.items()}
    for key, group in groups.items():
        if key.endswith("/"):
            others = sorted(
                groups, key=lambda other: (other.endswith("/"), groups[other][0].ability != group[0].ability)
            )
            forms[key] = forms[others[0]]
    return replace(method, forms=method.forms | forms), []


def _form(item: Item, method: Method) -> str:
    return method.forms.get(_form_key(item)) or as_text(_learnt_form([item]))  # An example may be of another pool.


def _from_json(value: Any, form: Any) -> list[Fact]:
    types = {plain_name(name) for name in form} if isinstance(form, dict) else set()
    if not isinstance(value, dict):
        is_one_tuple = isinstance(form, list) and isinstance(form[0], list) and all(isinstance(p, str) for p in value)
        return facts_in([value] if is_one_tuple else value, types)
    if types & {plain_name(key) for key in value}:
        return facts_in(value)
    inner = [part for part in value.values() if isinstance(part, list | dict)]
    if not types and inner:  # The keys only wrap what was asked for.
        return [fact for part in inner for fact in _from_json(part, form)]
    if len(value) == 1 and inner and (isinstance(inner[0], dict) or not all(isinstance(p, str) for p in inner[0])):
        return _from_json(inner[0], form)
    if form == [BLANK]:
        return facts_in([*value.values()])
    return facts_in(value if types and not is_mention(value) else [value], types)


def _from_prose(text: str, form: Any) -> list[Fact]:
    lines = [line for line in map(without_bullet, text.split("\n")) if line and not line.endswith(":")]
    if isinstance(form, dict):
        types, facts = {plain_name(name) for name in form}, []
        for line in lines:
            for part in re.split(r";(?=[^;:]{1,40}:)", line):
                name, colon, mentions = part.partition(":")
                if colon and plain_name(name) in types:
                    facts += facts_in({name.strip(): listed(mentions)})
                elif (pair := re.fullmatch(r"(.{1,200}?) ?[:(-] ?([^:()]+)\)?", part)) and plain_name(pair[2]) in types:
                    facts.append(Fact((pair[2], pair[1])))
        return facts
    if form != [BLANK]:
        rows = [re.split(r"\s?[,|]\s?", found) for found in _PARENTHESES.findall(text) or lines]
        return facts_in([row for row in rows if len(row) == len(form[0])])
    stated = next((statement.text for statement in statements(text) if statement.text), "")
    body = stated if stated and len(listed(stated)) > 1 else "\n".join(lines) if len(lines) > 1 else stated or text
    return facts_in(listed(re.sub(r"^[^\n:\d]{1,30}:", "", body)))


def read(reply: Reply, item: Item, method: Method) -> list[list[str | int]] | Unread:
    form, text = container(_form(item, method)), tidy(reply.text)
    if values := containers_in(reply.text):
        if reply.is_cut and reply.text.count("[") + reply.text.count("{") > sum(map(reply.text.count, "]}")):
            return NO_ANSWER
        facts = [fact for value in values for fact in _from_json(value, form)]
    elif reply.is_cut or sounds_like_refusal(text) or re.search(r'[\[{]\s*["\[{]', text):
        return NO_ANSWER
    elif is_nothing(text) or (len(text) < 80 and _NONE_FOUND.search(text) and ":" not in text):
        facts = []
    elif not (facts := _from_prose(text, form)):
        return NO_ANSWER
    return [[*fact.parts, *fact.span] for fact in dict.fromkeys(facts)]


def _key(fact: Fact, item: Item) -> Fact:
    """A place counts only if the mention really stands there."""
    is_placed = fact.span and item.input[slice(*fact.span)] == fact.parts[-1]
    return Fact(tuple(comparable(part) or part for part in fact.parts), fact.span if is_placed else ())


def _tallies(item: Item, answer: list[list[str | int]] | None) -> Tallies:
    """Facts are matched by place where both sides give one. A mention without a place stands for all its places."""
    true = {_key(fact, item) for fact in facts_in(_reference(item))}
    places: dict[tuple[str, ...], list[Fact]] = {}
    for fact in true:
        places.setdefault(fact.parts, []).append(fact)
    found: set[Fact] = set()
    for row in answer or []:
        span = tuple(end for end in row if isinstance(end, int))
        fact = _key(Fact(tuple(part for part in row if isinstance(part, str)), span), item)
        same = places.get(fact.parts, [fact])
        found.update([fact] if fact.span and all(each.span for each in same) else same)
    return set_tallies(found, true, is_answered=answer is not None)


def ideal_reply(item: Item, method: Method) -> str:
    reference = _reference(item)
    if isinstance(reference, dict) or (reference and _shape(reference) != "by type"):
        return as_text(reference)
    groups: dict[str, list[str]] = {}
    for fact in facts_in(reference):
        groups.setdefault(fact.parts[0], []).append(fact.parts[-1])
    return as_text(groups) if _form(item, method).startswith("{") else "[]"


def _is_structured(item: Item) -> bool:
    value = container(item.reference)
    return isinstance(value, dict) or any(isinstance(entry, list | dict) for entry in value or [])


KIND = Kind(
    fits=_is_structured,
    prepare=prepare,
    prompt_fields=lambda item, method: {"form": _form(item, method)},
    read=read,
    compare=lambda pairs, method: [_tallies(item, answer) for item, answer in pairs],
    ideal_reply=ideal_reply,
)
