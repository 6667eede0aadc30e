"""Facts in prose, to be written as JSON or XML under a schema. The prose is made from the reference document."""

from random import Random
from typing import Any

from engines.datasets.items import Item, as_text
from engines.datasets.starters.words import CITIES, GOODS, ORGANISATIONS, PEOPLE
from engines.i18n import Bilingual, Language

_ASK = Bilingual(
    "请把下面的信息写成 {format}，名称照原文抄写。\n{facts}",
    "Write these facts as {format}, copying names exactly as they are given.\n{facts}",
)
# A root element's name, and the prose for its fields.
_RECORDS = {
    "employee": Bilingual(
        "{name}今年{age}岁，在{employer}工作。", "{name} is {age} years old and works at {employer}."
    ),
    "shipment": Bilingual(
        "有{quantity}件{goods}要从{origin}运往{destination}。",
        "{quantity} {goods} are to go from {origin} to {destination}.",
    ),
    "meeting": Bilingual(
        "{host}将在{city}主持一场{minutes}分钟的会议。", "{host} will host a meeting of {minutes} minutes in {city}."
    ),
}
_ORDER = Bilingual("{customer}订购了{lines}，{payment}。", "{customer} ordered {lines}, and {payment}.")
_LINE = Bilingual("{goods}{quantity}件", "{quantity} {goods}")
_PAYMENT = {True: Bilingual("货款已付清", "has paid"), False: Bilingual("尚未付款", "has not paid yet")}
_JSON_TYPES = {str: "string", int: "integer", bool: "boolean"}


def _json_schema(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        fields = {name: _json_schema(inner) for name, inner in value.items()}
        return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    if isinstance(value, list):
        return {"type": "array", "items": _json_schema(value[0])}
    return {"type": _JSON_TYPES[type(value)]}


def _as_json(facts: str, document: dict[str, Any], language: Language) -> Item:
    tags = {"format": "json", "schema": as_text(_json_schema(document))}
    return Item("", _ASK.in_language(language).format(format="JSON", facts=facts), document, tags=tags)


def _as_xml(facts: str, root: str, document: dict[str, Any], language: Language) -> Item:
    fields = "".join(
        f'<xs:element name="{name}" type="xs:{_JSON_TYPES[type(value)]}"/>' for name, value in document.items()
    )
    schema = (
        f'<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="{root}">'
        f"<xs:complexType><xs:sequence>{fields}</xs:sequence></xs:complexType></xs:element></xs:schema>"
    )
    reference = f"<{root}>{''.join(f'<{name}>{value}</{name}>' for name, value in document.items())}</{root}>"
    tags = {"format": "xml", "schema": schema}
    return Item("", _ASK.in_language(language).format(format="XML", facts=facts), reference, tags=tags)


def flat_record(chance: Random, language: Language) -> Item:
    person, (city, other_city) = chance.choice(PEOPLE[language]), chance.sample(CITIES[language], 2)
    goods, employer = chance.choice(GOODS[language]), chance.choice(ORGANISATIONS[language])
    documents: dict[str, dict[str, Any]] = {
        "employee": {"name": person, "age": chance.randint(21, 64), "employer": employer},
        "shipment": {"goods": goods, "quantity": chance.randint(2, 900), "origin": city, "destination": other_city},
        "meeting": {"host": person, "city": city, "minutes": chance.randrange(15, 185, 5)},
    }
    root = chance.choice(list(documents))
    facts = _RECORDS[root].in_language(language).format(**documents[root])
    if chance.random() < 0.5:
        return _as_xml(facts, root, documents[root], language)
    return _as_json(facts, documents[root], language)


def nested_order(chance: Random, language: Language) -> Item:
    customer, is_paid = chance.choice(ORGANISATIONS[language]), chance.random() < 0.5
    lines = [
        {"goods": goods, "quantity": chance.randint(2, 99)}
        for goods in chance.sample(GOODS[language], chance.randint(2, 4))
    ]
    listed = ("、" if language == "zh" else ", ").join(_LINE.in_language(language).format(**line) for line in lines)
    facts = _ORDER.in_language(language).format(
        customer=customer, lines=listed, payment=_PAYMENT[is_paid].in_language(language)
    )
    return _as_json(facts, {"customer": customer, "lines": lines, "paid": is_paid}, language)


MAKERS = {"a": flat_record, "b": nested_order}
