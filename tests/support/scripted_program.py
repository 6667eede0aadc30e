"""A vendor's program whose every reply a test can script, and which logs what it is asked."""

import hashlib
import json
import sys
from pathlib import Path

from engines.datasets.items import Media
from engines.datasets.media import media_kind_of
from engines.models.media_parts import content_of
from engines.models.sources import local_source
from tests.support.files import read_jsonl

_PROGRAM = """
import hashlib, json, shutil, sys
from pathlib import Path

script = json.loads(Path("script.json").read_text())
print(json.dumps({"ready": True}), flush=True)
for line in sys.stdin:
    asked = json.loads(line)
    files = [file for turn in asked["messages"] for file in turn["media"]]
    for file in files:
        file["sha256"] = hashlib.sha256(Path(file["path"]).read_bytes()).hexdigest()
    with open("asked.jsonl", "a") as log:
        print(json.dumps(asked), file=log)
    if asked["wants"] == "embedding" and files:
        output = [script.get(file["sha256"]) for file in files]
    else:
        texts = [turn["text"] for turn in asked["messages"][::-1] if turn["role"] == "user"]
        said = [script[key] for text in texts for key in script if key in text]
        output = (said or [script[files[0]["sha256"]]])[0]
    if isinstance(output, dict) and "file" in output:
        reply = {"file": shutil.copy(output["file"], asked["folder"])}
    else:
        reply = {"output": output}
    print(json.dumps({"id": asked["id"], **reply}), flush=True)
"""


def as_sent(path, kind=None):
    """The key for a file in a script."""
    return hashlib.sha256(content_of(Media(kind or media_kind_of(path), path.name, str(path)))).hexdigest()


def scripted(folder, script):
    """A key is words of the latest prompt that has any, or `as_sent` of a file. A reply that is a path is that file."""
    folder.mkdir(parents=True, exist_ok=True)
    replies = {key: {"file": str(reply)} if isinstance(reply, Path) else reply for key, reply in script.items()}
    (folder / "script.json").write_text(json.dumps(replies))
    (folder / "vendor.py").write_text(_PROGRAM)
    command = json.dumps([sys.executable, "-IS", "vendor.py"])
    (folder / f"{folder.name}.toml").write_text(f'command = {command}\ninputs = ["text", "image", "audio", "video"]')
    return local_source(folder / f"{folder.name}.toml")


def asked_of(source):
    return read_jsonl(Path(source.location).with_name("asked.jsonl"))


def kinds_in(turn):
    return [file["purpose"] or file["kind"] for file in turn["media"]]
