"""A classification run beside its bare inference and transformers' pipeline, and memory over a long video.

Usage: python -m tests.benchmarks.vision_models [--items 200] [--minutes 2] [--no-peer]
Loading is left out on every side. Each works in a process of its own, so that their thread pools do not compete.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from app.record.workspace import Workspace
from app.testing.preparing import Order, prepare_test
from app.testing.running import run_test
from app.work.worker import Worker
from engines.datasets.items import Media
from engines.datasets.media import open_image
from engines.models import sources
from engines.models.described.finding import description_of
from engines.models.described.preprocessing import fitted, to_numbers
from engines.models.interface import Message, Request
from engines.models.onnx_session import open_session
from engines.settings import Settings
from tests.support.graphs import PLAIN, write_graph, write_video
from tests.support.hub import RESNET50, hub_model
from tests.support.shared import DATA

PHOTOS = DATA / "imagenet-photos"


def timed(work):
    started, used = time.perf_counter(), time.process_time()
    work()
    return np.array([time.perf_counter() - started, time.process_time() - used])


def bare(source, files):
    graph = sources.onnx_file_of(source.location)
    session, steps = open_session(graph), description_of(graph).input
    feeds = [{"pixel_values": to_numbers(fitted(open_image(file, file), steps)[0], steps)[None]} for file in files]
    return timed(lambda: [session.run(None, feed) for feed in feeds])


def pipeline(files):
    import transformers

    transformers.logging.disable_progress_bar()
    classify = transformers.pipeline("image-classification", RESNET50, device="cpu")
    return timed(lambda: [classify(file) for file in files])


def whole_run(source, count, folder):
    """Decoding, asking, marking, recording and scoring. Also returns the photographs that were drawn."""
    with Workspace(folder / "workspace", "benchmark") as workspace, Worker() as worker:
        order = Order(task="45288.4/6.1.1", data=PHOTOS, model=source, runs=1, sample=count)
        test = prepare_test(workspace, worker, order)
        before = worker.call(time.process_time)
        times = timed(lambda: run_test(workspace, worker, test))
        times[1] += worker.call(time.process_time) - before
        return times, [item.media[0].path for item in workspace.evidence.get_items(test.value.items)]


def peak_megabytes(model, video):
    request = Request((Message("user", "", (Media("video", video.name, str(video)),)),))
    steps = sources.load(sources.identify(sources.local_source(model))).respond([request], Settings())
    assert all(response.output for step in steps for _position, response in step)
    with Path("/proc/self/status").open() as status:  # getrusage's peak would include the parent's.
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def video_memory(folder, minutes):
    description = (PLAIN, {"style": "anomaly", "threshold": 2})
    model = write_graph(folder / "model", [("ReduceMean", ["x"], "y", {"axes": [1]})], ["y"], description)
    stripes = np.tile(np.arange(640, dtype=np.int32).astype(np.uint8)[None, :, None], (360, 1, 3))
    for frames in (100, round(minutes * 60 * 25)):
        video = write_video(folder / f"{frames}.mp4", (np.roll(stripes, step, 1) for step in range(frames)))
        with Worker() as worker:
            peak = worker.call(peak_megabytes, model, video)
        print(f"{frames} frames of 640 × 360 ({frames * stripes.size / 2**20:.0f} MB decoded): peak {peak:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=200)
    parser.add_argument("--minutes", type=float, default=2)
    parser.add_argument("--no-peer", action="store_true")
    options, source = parser.parse_args(), hub_model(RESNET50)
    with tempfile.TemporaryDirectory() as scratch:
        ours, files = whole_run(source, options.items, Path(scratch))
        print(f"A run of {len(files)} photographs: {ours[0]:.2f} s ({ours[1]:.2f} s of CPU)")
        sides = {"Bare inference": (bare, source, files)} | (
            {} if options.no_peer else {"transformers": (pipeline, files)}
        )
        for name, job in sides.items():
            with Worker() as worker:
                theirs = worker.call(*job)
            wall, cpu = ours / theirs
            print(f"{name}: {theirs[0]:.2f} s (CPU {theirs[1]:.2f}). The run takes {wall:.2f} times that ({cpu:.2f})")
        if options.minutes:
            video_memory(Path(scratch), options.minutes)


if __name__ == "__main__":
    main()
