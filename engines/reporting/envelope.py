"""A signature cannot cover the bytes that hold it, so each of those is checked for what it must be."""

import hashlib
from collections.abc import Iterable

from asn1crypto import cms


def digest_of_certificates(certificates: Iterable[bytes]) -> str:
    """A signer puts this among the bytes that are signed, which pins the certificates that are not."""
    return hashlib.sha256(b"".join(sorted(set(certificates)))).hexdigest()


def is_untouched(spelled: bytes, certificates_digest: str) -> bool:
    """Of `<hex digits>`, as the file has them. The signed attributes and the signature's value check each other."""
    try:
        content = cms.ContentInfo.load(bytes.fromhex(spelled[1:-1].decode()))
        signed = content["content"]
        (signer,), certificates = signed["signer_infos"], [each.chosen for each in signed["certificates"]]
        named = (signer["sid"].chosen["issuer"].dump(), signer["sid"].chosen["serial_number"].native)
        algorithm, digest = signer["signature_algorithm"], signer["digest_algorithm"]
        return bool(
            digest_of_certificates(each.dump() for each in certificates) == certificates_digest
            and named in [(each.issuer.dump(), each.serial_number) for each in certificates]
            and (content["content_type"].native, signed["version"].native, signer["version"].native)
            == ("signed_data", "v1", "v1")
            and dict(signed["encap_content_info"].native) == {"content_type": "data", "content": None}
            and [each.dump() for each in signed["digest_algorithms"]] == [digest.dump()]
            and dict(digest.native) == {"algorithm": "sha256", "parameters": None}
            and algorithm["algorithm"].native in ("sha256_rsa", "sha256_ecdsa")
            and algorithm["parameters"].native is None
            and spelled.decode() == f"<{content.dump(force=True).hex().upper().ljust(len(spelled) - 2, '0')}>"
        )
    except (ValueError, TypeError, KeyError, AttributeError):
        return False
