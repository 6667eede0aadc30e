"""Making the noisy counterpart of a speech data set."""

from pathlib import Path

from app.work.worker import Worker
from engines.i18n import _


def _mix(data: Path, noise: str, decibels: float, seed: int, folder: Path) -> int:
    from engines.datasets.loading import load_dataset
    from engines.settings import Settings
    from engines.standards.catalogue import find_task
    from engines.terminals.noise import write_noisy

    return write_noisy(load_dataset(data, find_task("device-asr"), Settings()), noise, decibels, seed, folder)


def mix_noise(worker: Worker, data: Path, noise: str, decibels: float, folder: Path, seed: int = 0) -> str:
    """Returns what was done, in words."""
    count = worker.call(_mix, data, noise, decibels, seed, folder.absolute())
    return _(
        "Clips mixed at {ratio:g} dB: {count}. Use {path} as a test's data.", ratio=decibels, count=count, path=folder
    )
