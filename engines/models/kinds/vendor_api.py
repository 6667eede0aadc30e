from pathlib import Path

from engines.i18n import N_
from engines.models.vendor_files import has_key

KIND, TITLE, DRIVER = "vendor api", N_("Vendor's API"), "engines.models.served.templated"
ORDER = 1


def recognises(path: Path) -> bool:
    return has_key(path, "url")
