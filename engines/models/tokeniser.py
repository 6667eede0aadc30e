"""A local model's own tokeniser."""

from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from engines.errors import InputError
from engines.files import read_text
from engines.i18n import _


def read_tokenizer(folder: Path) -> Any:
    """It neither cuts nor pads, whatever its file asks for."""
    path = folder / "tokenizer.json"
    text = read_text(path)
    try:
        tokenizer = Tokenizer.from_str(text)
    except Exception as error:  # tokenizers raises the bare class.
        raise InputError(_("{path}: the file cannot be read ({cause}).", path=path, cause=error)) from None
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
