"""Reading XML, and the numbers in it."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from engines.datasets.labels.common import number_in
from engines.errors import InputError
from engines.files import read_text
from engines.i18n import _


def read_xml(path: Path) -> Element:
    """The declared encoding is dropped: the text is decoded already, and editors often leave it wrong."""
    from defusedxml.ElementTree import fromstring

    try:
        root: Element = fromstring(re.sub(r"^\s*<\?xml[^>]*>", "", read_text(path)))
    except (ParseError, ValueError) as error:
        raise InputError(_("{path}: the file cannot be read ({cause}).", path=path, cause=error)) from None
    return root


def numbers_of(element: Element, *names: str) -> list[float]:
    """From its attributes or its children."""
    values = [element.get(name) or element.findtext(name) for name in names]
    if None in values:
        raise ValueError(_("an object has no “{field}”", field=names[values.index(None)]))
    return [number_in(value or "") for value in values]
