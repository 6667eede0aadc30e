"""Scoring observations, saving an entry, mixing noise, and reading a screen recording."""

import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile

from app.manual.entering import Entry, enter, open_steps
from app.record.workspace import Workspace
from app.testing.scoring import score_outputs
from app.work.worker import Worker
from engines.datasets.items import DataSet, Item, Media
from engines.models.interface import Response
from engines.settings import Settings
from engines.terminals.frames import frame_pictures, frame_times
from engines.terminals.noise import write_noisy
from tests.support.devices import device_test, record_device
from tests.support.files import write_jsonl
from tests.support.panels import ffmpeg

COUNTS = ("key_points", "key_points_wrong", "key_points_repeated", "todos", "todos_wrong", "todos_repeated")


@contextmanager
def timed(name):
    started = time.perf_counter()
    yield
    print(f"{name}: {time.perf_counter() - started:.3f} s", flush=True)


def main(folder):
    for size in (200, 10_000):
        items = [{"id": n, "input": f"call {n}", "reference": "a;b;c", "todos": "x;y"} for n in range(size)]
        seen = [{"id": n, "output": "s", "works": "yes", **dict.fromkeys(COUNTS, n % 3)} for n in range(size)]
        files = write_jsonl(folder / "calls.jsonl", items), write_jsonl(folder / "seen.jsonl", seen)
        with timed(f"score {size} call summaries"):
            score_outputs("taf254/8.1.1", *files, Settings())
        with Workspace(folder / f"lab{size}", "tester") as workspace, Worker() as worker:
            test = device_test(workspace, worker, record_device(workspace, worker), "8.2.4", items)
            entry = Entry(open_steps(workspace, test)[0], Response("s", observed={"verdict": "right"}))
            with timed(f"save one entry of {size}"), Worker() as fresh:
                enter(workspace, fresh, test, [entry])

    soundfile.write(clip := folder / "a.wav", np.sin(np.arange(80_000) / 5) / 2, 16_000)
    clips = tuple(Item(str(n), media=(Media("audio", "a.wav", str(clip)),)) for n in range(200))
    with timed("mix 200 clips of 5 s"):
        write_noisy(DataSet("clips", clips), "pink", 10, 0, folder / "noisy")

    path = ffmpeg("-f", "lavfi", "-i", "testsrc2=s=1080x2400:r=60:d=10", "-preset", "ultrafast", folder / "rec.mp4")
    with timed("list 600 frames of 1080 × 2400"):
        times = frame_times(path)
    with timed("decode 40 frames from the 401st"):
        frame_pictures(path, times, 401, 40)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HENGJIAN_HOME"] = scratch
        main(Path(scratch))
