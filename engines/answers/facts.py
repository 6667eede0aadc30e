"""Extracted facts, from any of the shapes in which data sets and models write them."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from engines.answers.embedded import Container
from engines.answers.sets import is_nothing
from engines.datasets.columns import plain_name
from engines.datasets.items import as_text

_MENTION_KEYS = ("text", "mention", "entity", "word", "name", "value", "实体", "文本", "名称", "内容")
_TYPE_KEYS = ("type", "label", "entitytype", "category", "role", "tag", "类型", "类别", "实体类型", "角色")
_TRIPLE_KEYS = (
    ("subject", "head", "主体", "主语", "头实体"),
    ("predicate", "relation", "关系", "谓语"),
    ("object", "tail", "客体", "宾语", "尾实体"),
)
_SPAN_KEYS = (("start", "startidx", "startoffset", "begin"), ("end", "endidx", "endoffset"))
_OFFSET_KEYS = {key for keys in _SPAN_KEYS for key in keys}


class Fact(NamedTuple):
    parts: tuple[str, ...]  # a keyword; a type and its mention; a subject, a relation and an object; …
    span: tuple[int, ...] = ()  # its start and end in the text, where they are given


def _pick(record: dict[str, Any], *groups: Sequence[str]) -> list[Any]:
    """One value for each group of key names, or nothing."""
    keys = [next((key for key in group if key in record), None) for group in groups]
    return [record[key] for key in keys if key] if all(keys) else []


def _plain_keys(record: dict[str, Any]) -> dict[str, Any]:
    return {plain_name(key): value for key, value in record.items()}


def is_mention(record: dict[str, Any]) -> bool:
    named = _plain_keys(record)
    return bool(_pick(named, _TYPE_KEYS, _MENTION_KEYS)) and len(named.keys() - _OFFSET_KEYS - {"score", "id"}) == 2


def record_fields(record: dict[str, Any]) -> list[str]:
    """The keys whose values make the fact, in an order that does not depend on how they were written."""
    spelled = {plain_name(key): key for key in record}
    return _pick(spelled, *_TRIPLE_KEYS) or [key for name, key in sorted(spelled.items()) if name not in _OFFSET_KEYS]


def _record(record: dict[str, Any]) -> Fact:
    named = _plain_keys(record)
    span = _pick(named, *_SPAN_KEYS)
    values = _pick(named, _TYPE_KEYS, _MENTION_KEYS) if is_mention(record) else map(record.get, record_fields(record))
    return Fact(tuple(map(as_text, values)), tuple(span) if all(isinstance(end, int) for end in span) else ())


def _in_list(entries: list[Any], types: Collection[str]) -> Iterator[Fact]:
    for entry in entries:
        if isinstance(entry, dict):
            is_by_type = not is_mention(entry) and any(plain_name(key) in types for key in entry)
            yield from _by_type(entry) if is_by_type else [_record(entry)]
        else:
            parts = tuple(map(as_text, entry if isinstance(entry, list) else [entry]))
            is_type_last = len(parts) == 2 and plain_name(parts[1]) in types and plain_name(parts[0]) not in types
            yield Fact(parts[::-1] if is_type_last else parts)


def _by_type(groups: dict[str, Any]) -> Iterator[Fact]:
    for name, value in groups.items():
        if not isinstance(value, dict):
            facts = _in_list(value if isinstance(value, list) else [value], ())
        elif all(isinstance(spans, list) and spans and isinstance(spans[0], list) for spans in value.values()):
            facts = (Fact((mention,)) for mention in value)  # CLUENER: each mention with its places
        else:
            facts = _by_type(value)
        yield from (Fact((name, *fact.parts), fact.span) for fact in facts if not all(map(is_nothing, fact.parts)))


def unwrapped(value: Any) -> Any:
    """`{"entities": [{…}, …]}` is its list."""
    inner = next(iter(value.values())) if isinstance(value, dict) and len(value) == 1 else None
    is_records = isinstance(inner, list) and inner and all(isinstance(entry, dict) for entry in inner)
    return inner if is_records else value


def facts_in(value: Container, types: Collection[str] = ()) -> list[Fact]:
    """An object gives mentions by type, and a list gives one fact an entry. `types` are the known ones' plain names."""
    facts = _by_type(value) if isinstance(value, dict) else _in_list(value, types)
    return [fact for fact in facts if not all(map(is_nothing, fact.parts))]
