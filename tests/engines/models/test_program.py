import json
import re
import sys

import psutil
import pytest

from engines.errors import InputError
from engines.models.sources import identify, local_source
from tests.support.asking import file_of, request, responses
from tests.support.command import ROOT
from tests.support.media_server import png

MOODY = """
import json, os, shutil, sys, time
print("SDK 1.0, licensed", flush=True)
print(json.dumps({"ready": True}), flush=True)
for line in sys.stdin:
    asked = json.loads(line)
    turn, reply = asked["messages"][-1], {"id": asked["id"]}
    if turn["text"] == "crash":
        sys.exit("device lost")
    if turn["text"] == "hang":
        time.sleep(60)
    if turn["text"] == "copy":
        reply["file"] = shutil.copy(turn["media"][0]["path"], os.path.join(asked["folder"], "made.png"))
    if turn["text"] == "outside":
        reply["file"] = __file__
    seen = "".join(value for value in os.environ.values() if value.startswith("sk-"))
    print(json.dumps({"output": turn["text"] + seen, **reply}), flush=True)
"""


def program(folder, code):
    (folder / "vendor.py").write_text(code, "utf-8")
    (folder / "vendor.toml").write_text(f"command = {json.dumps([sys.executable, 'vendor.py'])}")
    return local_source(folder / "vendor.toml")


def test_a_crash_or_a_hang_costs_one_item(tmp_path, monkeypatch):
    monkeypatch.setenv("HENGJIAN_API_KEY", "sk-very-secret")
    monkeypatch.setenv("OTHER_CLIENT", "sk-also-secret")
    before = set(psutil.Process().children())
    found = responses(program(tmp_path, MOODY), *map(request, ["一", "crash", "二", "hang", "三"]), timeout=1.5)
    assert [response.output for response in found] == ["一", None, "二", None, "三"]
    assert "device lost" in found[1].fault
    assert "no reply in time" in found[3].fault
    assert set(psutil.Process().children()) == before


def test_empty_fields_are_no_fault_and_a_malformed_reply_is_named_at_once(tmp_path):
    echo = """
import json, sys
print('{"ready": true}', flush=True)
for asked in map(json.loads, sys.stdin):
    print('{"id": %d, %s}' % (asked["id"], asked["messages"][-1]["text"]), flush=True)
"""
    replies = ['"output": "a", "error": null, "file": null, "finish": null', '"error": {"code": 7}']
    replies += ['"finish": "done"', '"output": [NaN]']
    good, failed, *malformed = responses(program(tmp_path, echo), *map(request, replies), timeout=10)
    assert (good.output, good.finish, failed.fault) == ("a", "stop", '{"code":7}')
    assert ["unknown form" in response.fault for response in malformed] == [True, True]


def test_files_go_through_the_requests_own_folder(tmp_path):
    picture = file_of(tmp_path, "image", png())
    made, outside = responses(
        program(tmp_path, MOODY), request("copy", picture, wants="image"), request("outside", wants="image")
    )
    assert (made.media[0].content[:4], outside.finish) == (b"\x89PNG", "fault")


def test_a_program_that_cannot_start_is_explained(tmp_path):
    with pytest.raises(InputError, match="No module named 'vendor_sdk'"):
        responses(program(tmp_path, "import vendor_sdk"), request("x"))


def test_the_programs_files_are_its_identity_and_its_folder_alone_runs_nothing(tmp_path):
    assert list(identify(program(tmp_path, MOODY)).files) == ["vendor.py", "vendor.toml"]
    with pytest.raises(InputError):
        local_source(tmp_path)


def test_the_manuals_example_works(tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/apis.md").read_text("utf-8"), re.DOTALL)[1]
    (tmp_path / "vendor_sdk.py").write_text("def load(path):\n    return str.upper\n")
    assert responses(program(tmp_path, example), request("abc"))[0].output == "ABC"
