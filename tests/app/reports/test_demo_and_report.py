import json
import os
import subprocess

import pytest
from pypdf import PdfReader

from engines.reporting.identities import create_identity
from tests.support.command import hengjian, hengjian_json
from tests.support.reports import pdf_text

NO_NETWORK = ["unshare", "--map-root-user", "--net"]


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
    assert [path for path in outside.rglob("*") if path.is_file() and ".local/share/hengjian" not in str(path)] == []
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
    assert poppler.count("Signature is Valid") == 3
