"""Times scoring from files against the field's tools: python -m tests.benchmarks.vision_scoring [boxes|captions|tracks]

Hengjian's time includes its 95% intervals; the others' is for the bare value. Imports are left out of both.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.support import vision_oracles as oracles
from tests.support.vision import random_captions, random_coco, random_tracks, score, write_mot


def race(title, peer, theirs, ours):
    seconds = []
    for work in (ours, theirs):
        start = time.process_time()
        value = work()
        seconds.append(time.process_time() - start)
        print(
            f"{title}: {'Hengjian' if work is ours else peer} {seconds[-1]:.2f} s of CPU, value {value:.9f}", flush=True
        )
    print(f"{title}: {seconds[1] / seconds[0]:.1f} times as fast")


def boxes(folder):
    truth, results = random_coco(np.random.default_rng(0), images=5000, classes=80, objects=7.3, false=27.5)
    (folder / "truth.json").write_text(json.dumps(truth))
    (folder / "results.json").write_text(json.dumps(results))
    title = f"5,000 images, {len(truth['annotations']):,} objects, {len(results):,} detections"
    del truth, results
    files = folder / "truth.json", folder / "results.json"
    race(title, "pycocotools", lambda: oracles.coco(*files, "bbox")["ap"], lambda: score("6.1.4", *files)["ap"])


def captions(folder):
    references, outputs = random_captions(np.random.default_rng(0), images=5000, words=3000)
    rows = [{"image_id": key, "caption": text} for key, texts in references.items() for text in texts]
    (folder / "references.json").write_text(json.dumps(rows))
    (folder / "candidates.json").write_text(json.dumps([{"image_id": key, "caption": outputs[key]} for key in outputs]))
    race(
        "5,000 captions (ours with BLEU and ROUGE-L; the peer without its tokeniser)",
        "pycocoevalcap",
        lambda: oracles.cider(references, outputs),
        lambda: score("A.1.1", folder, folder)["cider"],
    )


def tracks(folder):
    generator = np.random.default_rng(0)
    sequences = {f"s{number}": random_tracks(generator, frames=750, tracks=80) for number in range(7)}
    write_mot(folder, sequences)
    race(
        f"7 videos, {sum(len(true) for true, _found in sequences.values()):,} true boxes",
        "TrackEval",
        lambda: oracles.tracking(folder, dict.fromkeys(sequences, 750))["hota"],
        lambda: score("6.2.4", folder / "truth", folder / "tracker")["hota"],
    )


if __name__ == "__main__":
    import scipy.optimize  # noqa: F401

    for name in sys.argv[1:] or ("boxes", "captions", "tracks"):
        with tempfile.TemporaryDirectory() as scratch:
            {"boxes": boxes, "captions": captions, "tracks": tracks}[name](Path(scratch))
