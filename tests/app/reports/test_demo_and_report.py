import json
import os
import random
import re
import subprocess

import pytest
from pypdf import PdfReader

from app.reports.checking import verify
from engines.findings import all_passed
from engines.reporting.identities import create_identity
from tests.support.chat_server import http_error
from tests.support.command import hengjian, hengjian_json
from tests.support.files import write_sums

NO_NETWORK = ["unshare", "--map-root-user", "--net"]


def pdf_text(path):
    return subprocess.check_output(["pdftotext", "-layout", path, "-"], text=True)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo, with an empty home and temporary folder and, where the system allows it, no network."""
    out, outside = tmp_path_factory.mktemp("demo"), tmp_path_factory.mktemp("outside")
    can_unshare = os.name == "posix" and subprocess.run([*NO_NETWORK, "true"], capture_output=True).returncode == 0
    prefix = [*(NO_NETWORK if can_unshare else []), "env", "-i", f"HOME={outside}", f"TMPDIR={outside}"]
    result = json.loads(hengjian("demo", "--out", out, "--no-window", "--json", prefix=prefix).stdout)
    return out, outside, result


def test_the_demo_tells_two_models_apart_and_writes_only_in_its_folder(demo):
    out, outside, result = demo
    large, small = (test["metrics"]["top1"] for test in result["tests"])
    assert 0.5 < small["value"] < small["high"] < large["low"]
    assert [(test["counts"]["ok"], test["deviations"]) for test in result["tests"]] == [(600, [])] * 2
    assert sorted(path.name for path in out.iterdir()) == ["report.pdf", "root.pem", "workspace"]
    assert list(outside.iterdir()) == []
    assert hengjian_json("verify", out / "workspace")["ok"]


def test_the_report_shows_the_results_in_embedded_fonts(demo):
    out, _outside, result = demo
    text, figure = pdf_text(out / "report.pdf"), result["tests"][1]["metrics"]["top1"]
    for expected in ("样例", "检测报告", "合成数据", "Sample report", f"{figure['low']:.1%} – {figure['high']:.1%}"):
        assert expected in text
    fonts = [
        font.get_object()
        for page in PdfReader(out / "report.pdf").pages
        for font in page["/Resources"]["/Font"].values()
    ]
    assert all("/FontFile2" in font["/FontDescriptor"] for font in fonts)


def test_the_report_is_trusted_only_under_its_own_root(demo, tmp_path):
    report = demo[0] / "report.pdf"
    assert hengjian_json("verify", report, "--trust", demo[0] / "root.pem")["ok"]
    assert "not trusted" in hengjian("verify", report, status=1).stdout
    (tmp_path / "other.pem").write_bytes(create_identity("Hengjian sample root (throwaway)").certificate_pem())
    assert "not trusted" in hengjian("verify", report, "--trust", tmp_path / "other.pem", status=1).stdout
    poppler = subprocess.run(["pdfsig", report], capture_output=True, text=True).stdout
    assert all(words in poppler for words in ("ETSI.CAdES.detached", "Signature is Valid", "Total document signed"))


def accepted_changes(demo, tmp_path, choose):
    """The offsets at which a changed byte goes unnoticed."""
    pdf, changed, accepted = (demo[0] / "report.pdf").read_bytes(), tmp_path / "changed.pdf", []
    _start, gap_start, gap_end, _length = map(int, re.search(rb"/ByteRange \[([\d ]+)\]", pdf)[1].split())
    padding = gap_start + len(pdf[gap_start : gap_end - 1].rstrip(b"0"))
    for offset in choose(range(len(pdf)), range(gap_start, padding), range(padding, gap_end)):
        changed.write_bytes(pdf[:offset] + (b"2" if pdf[offset] == ord("1") else b"1") + pdf[offset + 1 :])
        accepted += [offset - gap_start] * all_passed(verify(changed, [demo[0] / "root.pem"]))
    return accepted


def test_a_changed_byte_is_found_anywhere(demo, tmp_path):
    chance = random.Random(0)

    def some(*regions):
        return [offset for region in regions for offset in (region[0], region[-1], *chance.sample(region, 15))]

    assert accepted_changes(demo, tmp_path, some) == []
    (tmp_path / "longer.pdf").write_bytes((demo[0] / "report.pdf").read_bytes() + b"\n")
    hengjian("verify", tmp_path / "longer.pdf", "--trust", demo[0] / "root.pem", status=1)


@pytest.mark.extended
def test_every_byte_of_the_signature_itself_counts(demo, tmp_path):
    assert accepted_changes(demo, tmp_path, lambda _file, signature, _padding: signature[1::2]) == []


def test_a_lab_signs_with_its_own_identity(tmp_path, server, monkeypatch):
    monkeypatch.setenv("HENGJIAN_IDENTITY_PASSWORD", "correct horse")
    files = hengjian_json("identity", "--lab", "测试实验室", "--name", "签发人", "--out", tmp_path / "keys")
    name, workspace = '<b>模型</b> & <img src="x"/> 😀', ("--workspace", tmp_path / "w")
    run = ("run", "--task", "maths", "--data", write_sums(tmp_path / "s.jsonl", 3), "--model", server.url, *workspace)
    report = ("report", *workspace, "--identity", files["identity"], "--out", tmp_path / "r.pdf")
    server.script(http_error(400), "101")
    hengjian(*run, "--model-name", name, status=1)
    assert "not complete" in hengjian(*report, status=2).stderr
    hengjian("tests", "leave-out-failed", 1, *workspace, "--reason", "The gateway refuses it.")
    hengjian(*report)
    text = " ".join(pdf_text(tmp_path / "r.pdf").split())
    for expected in ('<b>模型</b> & <img src="x"/> [U+1F600]', "Items tested: 3", "gateway refuses it", "签发人"):
        assert expected in text
    assert hengjian_json("verify", tmp_path / "r.pdf", "--trust", files["root"])["ok"]
    monkeypatch.setenv("HENGJIAN_IDENTITY_PASSWORD", "wrong")
    assert "password is wrong" in hengjian(*report[:-1], tmp_path / "other.pdf", status=2).stderr
