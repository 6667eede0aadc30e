"""A JSON or XML document, checked for syntax, against a schema and against the expected content."""

import re
from collections.abc import Sequence

from engines.answers.documents import PARSERS, Invalid, content_of, schema_checker
from engines.answers.embedded import bracketed, fenced_blocks
from engines.answers.kind import NO_ANSWER, Kind, Method, Reply, Tallies, Unread
from engines.answers.tags import tag_of
from engines.datasets.items import DataSet, Item, as_text
from engines.errors import InputError
from engines.i18n import _
from engines.standards.deviations import Deviation

_FORMAT_NAME = re.compile(r"(?<![a-z])(json|xml|yaml|toml|csv|html|markdown)(?![a-z])", re.IGNORECASE)
_ELEMENT = re.compile(r"<\?xml|<!DOCTYPE|<[^\W\d]")


def schema_of(item: Item) -> str:
    return tag_of(item, "schema", "jsonschema", "xsd", "模式")


def format_of(item: Item) -> str:
    """From its own column, else the schema, the reference, or the only format that the instruction names."""
    if named := tag_of(item, "format", "格式"):
        return named.lower()
    if sample := schema_of(item) or as_text(item.reference).strip():
        return {"<": "xml", "{": "json", "[": "json"}.get(sample[0], "")
    mentioned = {name.lower() for name in _FORMAT_NAME.findall(item.input)}
    return mentioned.pop() if len(mentioned) == 1 else ""


def read(reply: Reply, item: Item, method: Method) -> str | Unread:
    """The last code block of the format, else what stands between the reply's prose. It is never repaired."""
    form, text = format_of(item), reply.text
    blocks = [] if text.startswith(("{", "[", "<")) else [block for block in fenced_blocks(text) if block.text]
    if blocks := [block for block in blocks if block.language == form] or [
        each for each in blocks if not each.language
    ]:
        return NO_ANSWER if reply.is_cut and not blocks[-1].is_closed else blocks[-1].text.strip()
    if reply.is_cut:
        return NO_ANSWER
    if form == "xml":
        start = _ELEMENT.search(text)
        return text[start.start() : text.rfind(">") + 1] or text if start else NO_ANSWER
    if form != "json":
        return text
    longest = max(bracketed(text), key=len, default="")
    before, after = text.partition(longest)[::2] if longest else ("", "")
    # Further JSON beside it is a fault of the document, and no prose.
    is_among_prose = not re.match(r'\s*[,:\]}{\["]', after) and not re.search(r'"\s*:\s*$', before)
    return (longest if is_among_prose else text) or NO_ANSWER


def _tallies(item: Item, answer: str | None) -> Tallies:
    if (form := format_of(item)) not in PARSERS:
        return {}
    schema, expected = schema_of(item), as_text(item.reference).strip()
    checks = {"syntax_valid": 0} | ({"schema_valid": 0} if schema else {}) | ({"content_match": 0} if expected else {})
    if answer is None:
        return {**checks, "correct": 0}
    try:
        document = PARSERS[form](answer)
    except Invalid as error:
        return {**checks, "correct": 0, "fault": str(error)[:300]}
    checks["syntax_valid"] = 1
    fault = schema_checker(form, schema)(document) if schema else ""
    if schema:
        checks["schema_valid"] = int(not fault)
    if expected:
        checks["content_match"] = int(_is_same(document, PARSERS[form](expected)))
    # With no expected content, passing the checks does not make it right.
    verdict = {"correct": int(all(checks.values()))} if expected or fault else {}
    return {**checks, **verdict, **({"fault": fault[:300]} if fault else {})}


def _is_same(document: object, expected: object) -> bool:
    try:
        return bool(content_of(document) == content_of(expected))
    except RecursionError:
        return False


def prepare(method: Method, dataset: DataSet, items: Sequence[Item]) -> tuple[Method, list[Deviation]]:
    checked = [item for item in items if format_of(item) in PARSERS]
    for item in checked:
        form, where = format_of(item), dataset.locate(item)
        try:
            if schema := schema_of(item):
                schema_checker(form, schema)
        except Invalid as error:
            raise InputError(_("{where}: the schema cannot be used ({cause}).", where=where, cause=error)) from None
        try:
            if expected := as_text(item.reference).strip():
                PARSERS[form](expected)
        except Invalid as error:
            message = _(
                "{where}: the reference is not valid {form} ({cause}).", where=where, form=form.upper(), cause=error
            )
            raise InputError(message) from None
    for item in items:
        if schema_of(item) and not format_of(item):
            raise InputError(_("{where}: the schema cell must hold the schema itself.", where=dataset.locate(item)))
    unchecked = len(items) - len(checked)
    return method, [Deviation("format_not_checked", {"count": unchecked})] if unchecked else []


def _prompt_fields(item: Item, method: Method) -> dict[str, str]:
    schema, name = schema_of(item), "XML Schema" if format_of(item) == "xml" else "JSON Schema"
    return {"schema": f"{name}:\n{schema}" if schema and schema not in item.input else ""}


KIND = Kind(
    prepare=prepare,
    prompt_fields=_prompt_fields,
    read=read,
    compare=lambda pairs, method: [_tallies(item, answer) for item, answer in pairs],
    ideal_reply=lambda item, method: as_text(item.reference),
    needs_reference=False,
    is_excerpt=True,
)
