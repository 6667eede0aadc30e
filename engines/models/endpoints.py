"""Servers' addresses and keys."""

import os
from urllib.parse import urlsplit

from engines.errors import InputError
from engines.i18n import _
from engines.models.interface import ModelSource

KEY_VARIABLE = "HENGJIAN_API_KEY"
KEYRING_SERVICE = "hengjian"


def base_url(url: str) -> str:
    """The URL as it is recorded. One that could carry a secret is refused without being echoed."""
    try:
        parts = urlsplit(url.strip())
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InputError(_("The server's address must look like http://host:port/v1."))
    if "@" in parts.netloc or parts.query or parts.fragment:
        message = _(
            "The server's address goes into the record, so it cannot hold a password or a query. "
            "Put the key in the environment variable {variable} or the system keyring.",
            variable=KEY_VARIABLE,
        )
        raise InputError(message)
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc}{path or '/v1'}"


def store_key(url: str, key: str) -> None:
    import keyring

    try:
        keyring.set_password(KEYRING_SERVICE, url, key)
    except keyring.errors.KeyringError:
        message = _(
            "This machine has no usable keyring. Put the key in the environment variable {variable}.",
            variable=KEY_VARIABLE,
        )
        raise InputError(message) from None


def _stored_key(url: str) -> str | None:
    import keyring

    try:
        return keyring.get_password(KEYRING_SERVICE, url)
    except keyring.errors.KeyringError:
        return None


def find_key(source: ModelSource) -> str:
    """The model's own variable, else the keyring's entry for its URL, else the general variable."""
    if source.key_variable and source.key_variable not in os.environ:
        raise InputError(_("The environment variable {variable} is not set.", variable=source.key_variable))
    key = os.environ.get(source.key_variable) or _stored_key(source.location) or os.environ.get(KEY_VARIABLE, "")
    if not (key.isascii() and key.strip().isprintable()):
        raise InputError(_("The key holds characters that cannot be sent in a header."))
    return key.strip()
