import os
import subprocess
import sys

import pytest

from tests.support.command import ROOT


@pytest.mark.extended
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installation_outside_the_checkout_runs_the_demo(tmp_path, source):
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    project = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([programs / "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True)
        project = next(tmp_path.glob("*.whl"))
    subprocess.run([programs / "pip", "install", "-q", "-c", ROOT / "requirements.lock", project], check=True)
    subprocess.run([programs / "hengjian", "demo", "--no-window"], cwd=tmp_path, check=True)
    verify = [programs / "hengjian", "verify", "demo/report.pdf", "--trust", "demo/root.pem"]
    assert subprocess.run(verify, cwd=tmp_path).returncode == 0
