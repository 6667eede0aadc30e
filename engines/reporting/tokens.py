"""Keys that stay on a PKCS#11 token."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct

from engines.errors import InputError
from engines.i18n import _


class Token(Struct, frozen=True):
    """Where a key is, with the PIN that opens it. It lives only in memory."""

    module: Path  # the vendor's library
    label: str = ""  # needed only if several tokens are present
    key: str = ""  # needed only if the token holds several
    pin: str = ""

    def __repr__(self) -> str:
        return f"Token({self.module}, {self.label!r}, {self.key!r})"


def _only(found: list[Any], wanted: str, message: str) -> Any:
    matching = [each for each in found if wanted in ("", each.label)]
    if len(matching) != 1:
        raise InputError(message.format(found=", ".join(each.label for each in found) or "—"))
    return matching[0]


@contextmanager
def token_signer(token: Token) -> Iterator[Any]:
    """A pyHanko signer, for as long as the session is open."""
    import pkcs11
    from asn1crypto import x509
    from pkcs11 import Attribute, ObjectClass
    from pyhanko.sign.pkcs11 import PKCS11Signer

    try:
        tokens = [each for each in pkcs11.lib(str(token.module)).get_tokens() if each.label]
        device = _only(tokens, token.label, _("Name one token by its label. Those present: {found}"))
        with device.open(user_pin=token.pin) as session:
            keys = list(session.get_objects({Attribute.CLASS: ObjectClass.PRIVATE_KEY}))
            key = _only(keys, token.key, _("Name one key by its label. Those on the token: {found}"))
            stored = list(session.get_objects({Attribute.CLASS: ObjectClass.CERTIFICATE}))
            certificates = [(each[Attribute.ID], x509.Certificate.load(each[Attribute.VALUE])) for each in stored]
            own = next((each for key_id, each in certificates if key_id == key.id and not each.ca), None)
            if own is None:
                raise InputError(_("The token holds no certificate for the key “{key}”.", key=key.label))
            yield PKCS11Signer(
                session,
                signing_cert=own,
                ca_chain=[each for _key_id, each in certificates if each.ca],
                key_id=key.id or None,
                key_label=key.label or None,
                use_raw_mechanism=own.public_key.algorithm == "ec",  # Few tokens hash for ECDSA.
            )
    except (pkcs11.PinIncorrect, pkcs11.PinLenRange):
        raise InputError(_("The PIN is wrong. A token locks itself after a few tries.")) from None
    except pkcs11.PKCS11Error as error:
        cause = str(error) or type(error).__name__
        raise InputError(_("{path}: the token cannot be used ({cause}).", path=token.module, cause=cause)) from None
