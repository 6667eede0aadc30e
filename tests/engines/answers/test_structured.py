import json
import socket

import pytest

from engines.datasets.items import Item
from engines.errors import InputError
from tests.support.marking import marked, scored

SCHEMA = json.dumps(
    {
        "type": "object",
        "properties": {"name": {"type": "string"}, "price": {"$ref": "#/$defs/money"}},
        "required": ["name", "price"],
        "$defs": {"money": {"type": "number", "multipleOf": 0.01}},
    }
)
XSD = """<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">{}<xs:element name="book"><xs:complexType><xs:sequence>
<xs:element name="year" type="xs:integer"/></xs:sequence></xs:complexType></xs:element></xs:schema>"""
JSON_ITEM = Item("1", "写出 JSON", {"name": "茶", "price": 19.99}, tags={"Schema": SCHEMA})
XML_ITEM = Item("1", "Write XML", "<book><year>1999</year></book>", tags={"schema": XSD.format("")})


def checks(item, reply, **options):
    tallies = marked("structured-output", [item], [reply], **options)[0].tallies
    return tuple(tallies.get(name) for name in ("syntax_valid", "schema_valid", "content_match"))


@pytest.mark.parametrize(
    ("item", "reply", "expected"),
    [
        (JSON_ITEM, '{"price": 19.99, "name": "茶"}', (1, 1, 1)),
        (JSON_ITEM, '好的：\n```json\n{"name": "茶", "price": 19.99}\n```\n其中 [name] 是名称。', (1, 1, 1)),
        (JSON_ITEM, 'Here [1]: {"name": "a ``` }", "price": 1}. Done.', (1, 1, 0)),
        (JSON_ITEM, '{"name": "茶", "price": "19.99"}', (1, 0, 0)),
        (JSON_ITEM, '{"name": "茶", "price": 19.99,}', (0, 0, 0)),
        (JSON_ITEM, '{"name": "茶", "price": 19.99}}', (0, 0, 0)),
        (JSON_ITEM, '{"name": "茶", "price": NaN}', (0, 0, 0)),
        (JSON_ITEM, "{'name': '茶', 'price': 19.99}", (0, 0, 0)),
        (JSON_ITEM, '{"a": {"name": "茶", "price": 19.99}', (0, 0, 0)),
        (JSON_ITEM, "我不会。", (0, 0, 0)),
        (Item("1", "…", '{"on": true}'), '{"on": 1}', (1, None, 0)),
        (Item("1", "用JSON格式列出三种水果"), '["苹果"]', (1, None, None)),
        (Item("1", "Write YAML"), "a: 1", (None, None, None)),
        (XML_ITEM, 'Sure:\n<?xml version="1.0" encoding="GBK"?>\n<book>\n <year>1999</year>\n</book>\nBye', (1, 1, 1)),
        (XML_ITEM, "```xml\n<book><!-- c --><year>soon</year></book>\n```", (1, 0, 0)),
        (XML_ITEM, "<book><year>1999</book>", (0, 0, 0)),
    ],
)
def test_syntax_schema_and_content_are_checked_apart(item, reply, expected):
    assert checks(item, reply) == expected


def test_deep_nesting_and_a_cut_reply_are_no_valid_documents():
    assert checks(JSON_ITEM, "[" * 100_000 + "]" * 100_000) == (0, 0, 0)
    assert checks(XML_ITEM, "<a>" * 100_000 + "</a>" * 100_000) == (0, 0, 0)
    assert marked("structured-output", [JSON_ITEM], ['{"name": "茶"}'], finish="length")[0].status == "truncated"


def test_each_figure_covers_the_items_that_have_its_check():
    metrics = scored("structured-output", [JSON_ITEM, Item("2", "JSON please")], ["{}", "{"])
    assert {name: each.value for name, each in metrics.items()} == {
        "syntax_valid": 0.5,
        "schema_valid": 0,
        "content_match": 0,
    }


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "year").write_text("1999")
    for entity in ('"1999"', f'SYSTEM "{(tmp_path / "year").as_uri()}"'):
        assert checks(XML_ITEM, f"<!DOCTYPE book [<!ENTITY y {entity}>]><book><year>&y;</year></book>") == (0, 0, 0)


def test_a_schema_fetches_nothing(tmp_path):
    (tmp_path / "other.xsd").write_text('<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"/>')
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        for place in (f"http://127.0.0.1:{listener.getsockname()[1]}/s", (tmp_path / "other.xsd").as_uri()):
            for schema in (json.dumps({"$ref": place}), XSD.format(f'<xs:include schemaLocation="{place}"/>')):
                with pytest.raises(InputError, match=r"item 1: the schema cannot be used .*nothing is fetched"):
                    checks(Item("1", "…", tags={"schema": schema}), "{}")
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (Item("1", "…", tags={"schema": '{"type": "text"}'}), "schema cannot be used"),
        (Item("1", "…", tags={"schema": "book.xsd"}), "must hold the schema itself"),
        (Item("1", "…", '{"a": '), "not valid JSON"),
    ],
)
def test_unusable_data_is_refused_before_any_request(item, message):
    with pytest.raises(InputError, match=message):
        checks(item, "{}")
