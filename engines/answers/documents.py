"""Checking JSON and XML. Nothing is fetched and no entity is expanded, for a document or for a schema."""

import json
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any, NoReturn

from engines.answers.embedded import container

_XSD = "{http://www.w3.org/2001/XMLSchema}"


class Invalid(ValueError):
    """Its text says where and why, in the parser's words."""


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def parse_json(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise Invalid(error) from None


def parse_xml(text: str) -> Any:
    from lxml import etree

    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(text.strip().encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise Invalid(error.msg) from None
    declared = root.getroottree().docinfo.internalDTD
    if (declared is not None and declared.entities()) or next(root.iter(etree.Entity), None) is not None:
        raise Invalid("<!ENTITY> is not allowed")
    return root


PARSERS: dict[str, Callable[[str], Any]] = {"json": parse_json, "xml": parse_xml}


def _references(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        yield from (target for key in ("$ref", "$dynamicRef") if isinstance(target := schema.get(key), str))
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from _references(part)


def _json_checker(text: str) -> Callable[[Any], str]:
    import jsonschema
    from referencing import Registry, Resource
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    def multiple_of(_validator: Any, step: Any, value: Any, _schema: Any) -> Iterator[Any]:
        # In binary fractions, 19.99 is no multiple of 0.01.
        if type(value) in (int, float) and (ratio := Decimal(str(value)) / Decimal(str(step))) != ratio.to_integral():
            yield jsonschema.ValidationError(f"{value} is not a multiple of {step}")

    schema = container(text) or parse_json(text)
    if not isinstance(schema, dict):
        raise Invalid("a schema is a JSON object")
    draft = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
    registry: Registry[Any] = Registry()  # An empty one retrieves nothing.
    try:
        draft.check_schema(schema)
        resolver = registry.resolver_with_root(Resource.from_contents(schema, DRAFT202012))
        for target in _references(schema):
            resolver.lookup(target)
    except jsonschema.SchemaError as error:
        raise Invalid(error.message) from None
    except Unresolvable as error:
        raise Invalid(f"$ref {error.ref} is not in the schema, and nothing is fetched") from None
    exact = jsonschema.validators.extend(draft, {"multipleOf": multiple_of})
    validator = exact(schema, registry=registry, format_checker=draft.FORMAT_CHECKER)

    def first_fault(document: Any) -> str:
        try:
            return next((f"{error.json_path}: {error.message}" for error in validator.iter_errors(document)), "")
        except RecursionError:
            return "nested too deeply"

    return first_fault


def _xml_checker(text: str) -> Callable[[Any], str]:
    from lxml import etree

    root = parse_xml(text)
    for element in root.iter(*(_XSD + name for name in ("include", "import", "redefine", "override"))):
        if element.get("schemaLocation") is not None:
            raise Invalid(f"{element.get('schemaLocation')} is not in the schema, and nothing is fetched")
    try:
        schema = etree.XMLSchema(root)
    except etree.XMLSchemaParseError as error:
        raise Invalid(error) from None
    return lambda document: "" if schema.validate(document) else str(schema.error_log[0].message)


@lru_cache(maxsize=256)
def schema_checker(form: str, schema: str) -> Callable[[Any], str]:
    """For a JSON Schema or an XSD: a function that gives a document's first fault, or nothing."""
    return _xml_checker(schema) if form == "xml" else _json_checker(schema)


def content_of(document: Any) -> Any:
    """Equal for documents that differ only in layout, or in the order of keys and attributes."""
    if isinstance(document, dict):
        return {key: content_of(value) for key, value in document.items()}
    if isinstance(document, list):
        return [*map(content_of, document)]
    if hasattr(document, "tag"):
        texts = [(text or "").strip() for text in (document.text, document.tail)]
        return document.tag, dict(document.attrib), texts, [*map(content_of, document)]
    return isinstance(document, bool), document  # true is not 1
