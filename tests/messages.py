"""The translatable messages.

`python -m tests.messages` prints those that lack Chinese, as PO entries; `--prune` first drops unused and doubled ones.
"""

import sys
from pathlib import Path

import polib
from babel.messages.extract import extract_from_dir

from engines.i18n import chinese_messages

ROOT = Path(__file__).parent.parent


def source_messages():
    """Each message, with the first file that uses it."""
    found = {}
    for package in ("engines", "app", "views"):
        for file, _line, message, *_rest in extract_from_dir(ROOT / package, keywords={"_": None, "N_": None}):
            found.setdefault(message if isinstance(message, str) else message[0], f"{package}/{file}")
    return found


def prune(wanted):
    for path in sorted((ROOT / "resources/translations/zh").glob("*.po")):
        catalogue = polib.pofile(str(path), wrapwidth=0)
        catalogue[:] = [entry for entry in catalogue if wanted.pop(entry.msgid, None)]
        catalogue.save()


if __name__ == "__main__":
    messages = source_messages()
    if "--prune" in sys.argv:
        prune(dict(messages))
    for message, file in messages.items():
        if not chinese_messages().get(message):
            print(polib.POEntry(msgid=message, occurrences=[(file, "")]).__unicode__(wrapwidth=0))
