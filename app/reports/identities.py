"""A first signing identity, for a lab that has no certificate authority."""

from pathlib import Path

from engines.errors import InputError
from engines.files import write_atomically
from engines.i18n import _
from engines.reporting.identities import create_identity

MIN_PASSWORD_LENGTH = 8


def create_lab_identity(folder: Path, lab: str, person: str, password: str) -> tuple[Path, Path]:
    """Writes the person's PKCS#12 file and the root certificate that verifiers trust, and returns their paths."""
    if len(password) < MIN_PASSWORD_LENGTH:
        raise InputError(_("The password needs at least {count} characters.", count=MIN_PASSWORD_LENGTH))
    identity_file, root_file = folder / "identity.p12", folder / "root.pem"
    if existing := next((path for path in (identity_file, root_file) if path.exists()), None):
        raise InputError(_("{path} exists already. Choose another folder.", path=existing))
    root = create_identity(lab)
    write_atomically(identity_file, create_identity(person, root).locked(password), private=True)
    write_atomically(root_file, root.certificate_pem())
    return identity_file, root_file
