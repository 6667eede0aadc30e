"""The station's timing, from its own log: the real program under Xvfb, with nobody at the keys.

Usage: python -m tests.benchmarks.rating_station [--phases 200] [--clips 5]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from engines.datasets.items import Media
from engines.evidence import EvidenceStore
from engines.rating.cleaning import clean
from engines.rating.stimuli import Part
from tests.support.command import PROGRAM
from tests.support.desktop import Station, screen
from tests.support.panels import ffmpeg, pack_of, part_of, save_pack


def watch(path, is_enough, size):
    """Every trial is left to run out. The log is read seldom, so that the station has the machine to itself."""
    with (
        screen(size) as display,
        Station(display | {"HENGJIAN_HOME": str(path.parent)}, path, [*PROGRAM, "station", path]) as station,
    ):
        station.pass_checks()
        station.press("space")
        while not is_enough(station):
            assert station.process.poll() is None
            time.sleep(1)
        station.leave()
        return station


def phases(folder, count):
    parts = [Part(role="input", text="请用一句话概括下文。"), Part(role="output", text="这是一段用来计时的文字。" * 12)]
    pack = pack_of([parts] * count, text_seconds=0.001, scoring_seconds=0.15, blank_seconds=0.15)

    def ended(station):
        return [event for event in station.events("timed") if event["ran_out"]][:count]

    station = watch(save_pack(folder / "phases.hjpack", pack), lambda each: len(ended(each)) == count, "1366x768")
    errors = np.array([abs(event["actual"] - event["planned"]) * 1000 for event in ended(station)])
    print(f"{count} phases: {np.mean(errors <= 2):.1%} ended within 2 ms of their deadline", end="; ")
    print("median {:.2f} ms, 99th percentile {:.2f} ms, worst {:.2f} ms".format(*np.percentile(errors, [50, 99, 100])))


def clips(folder, count):
    encoding = ("-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p", "-b:v", "8M")
    source = ffmpeg("-f", "lavfi", "-i", "testsrc2=s=1920x1080:r=30:d=3", *encoding, folder / "clip.mp4")
    store = EvidenceStore(folder / "store")
    part = part_of("output", "video", clean(Media("video", source.name, str(source)), store))
    path = save_pack(
        folder / "clips.hjpack", pack_of([[part]] * (count + 1), scoring_seconds=0.5, blank_seconds=1), store
    )
    station = watch(path, lambda each: len(each.events("played", "fault")) >= count, "1920x1080")
    first_frames = {event["trial"]: event["actual"] for event in station.events("timed") if event["phase"] == "loading"}
    for event in station.events("played")[:count]:
        first, late = first_frames[event["trial"]] * 1000, event["start_delay"] * 1000
        print(f"1080p30: first frame {first:.1f} ms after the blank, the next {late:.1f} ms late", end="; ")
        print(f"{event['shown']} shown and {event['decoded']} decoded of {event['frames']} frames")
    print(f"Faults: {len(station.events('fault'))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--phases", type=int, default=200)
    parser.add_argument("--clips", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        phases(Path(scratch), options.phases)
        clips(Path(scratch), options.clips)
