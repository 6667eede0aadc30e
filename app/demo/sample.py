"""A whole sample commission, with real inference and no network."""

import secrets
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from app.record.workspace import Workspace
from app.reports.sample import issue_sample
from app.testing.outcomes import Standing, standing_of
from app.testing.preparing import Order, prepare_test
from app.testing.running import Progress, run_test
from app.work.worker import Worker
from engines.errors import InputError
from engines.files import write_atomically
from engines.i18n import _
from engines.models.interface import ModelSource
from engines.models.sources import local_source
from models_local import REFERENCE_MODELS

TASK, POOL, SAMPLE = "45288.4/6.1.1", 2000, 200


@dataclass(frozen=True)
class Demo:
    workspace: Path
    report: Path
    root: Path
    tests: list[Standing]


def _write_pool(folder: Path) -> None:
    from engines.datasets.shapes import write_pool

    write_pool(folder, POOL, secrets.randbits(32))


def run_demo(
    worker: Worker, out: Path, operator: str, model: ModelSource | None, report: Callable[[Progress], None]
) -> Demo:
    """Run again on the same folder, it adds new tests to the workspace and replaces the sample report."""
    report_file, root_file, marker = out / "report.pdf", out / "root.pem", out / "workspace" / "sample"
    if not marker.exists() and any(path.exists() for path in (report_file, root_file, marker.parent)):
        raise InputError(_("{path} exists already. Choose another folder.", path=out))
    write_atomically(marker, b"")
    with Workspace(out / "workspace", operator) as workspace:
        with tempfile.TemporaryDirectory(dir=out) as scratch:
            pool = Path(scratch) / "shapes"
            worker.call(_write_pool, pool)
            models = [model] if model else map(local_source, REFERENCE_MODELS.values())
            orders = [Order(task=TASK, data=pool, model=each, sample=SAMPLE, is_synthetic=True) for each in models]
            tests = [prepare_test(workspace, worker, order) for order in orders]
        for test in tests:
            run_test(workspace, worker, test, report)
        issue_sample(workspace, worker, tests, report_file, root_file)
        return Demo(workspace.folder, report_file, root_file, [standing_of(workspace, test) for test in tests])
