"""Runs and sittings take turns on a machine, since a busy one spoils a sitting's timing.

Each holds a lock file in the user's data folder. The system frees the lock if its holder is killed.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from app.preferences import data_folder
from engines.errors import InputError
from engines.i18n import _


def _is_held(path: Path) -> bool:
    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True


@contextmanager
def _turn(activity: str, refusals: dict[str, str]) -> Iterator[None]:
    folder = data_folder() / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "turns"):
        for other, refusal in refusals.items():
            if any(map(_is_held, folder.glob(f"{other}-*"))):
                raise InputError(refusal)
        paths = (folder / f"{activity}-{number}" for number in count())
        held = FileLock(next(path for path in paths if not _is_held(path))).acquire()
    with held:
        yield


def _sitting_refusal() -> dict[str, str]:
    return {"sitting": _("A rater is sitting at this machine. Try again when the sitting is over.")}


def turn_to_run() -> AbstractContextManager[None]:
    """Held while a model runs. Any number of runs may hold it together."""
    try:
        data_folder().mkdir(parents=True, exist_ok=True)
    except OSError:  # An account with no home, as a script's may be, cannot hold a sitting either.
        return nullcontext()
    return _turn("run", _sitting_refusal())


def turn_to_sit() -> AbstractContextManager[None]:
    refusal = _("A test is running on this machine, and would spoil the timing. Stop it or let it finish.")
    return _turn("sitting", {"run": refusal, **_sitting_refusal()})
