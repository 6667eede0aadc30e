"""Local text embeddings beside transformers' pipeline, with all-MiniLM-L6-v2 on WMT22's English segments.

Usage: python -m tests.benchmarks.embeddings [--items 600]
Loading is left out on both sides, and the pipeline's better batch size counts. Each side has a process of its own.
"""

import argparse
import json
import time

import numpy as np

from app.work.worker import Worker
from engines.models import sources
from tests.support.hub import hub_model
from tests.support.local_models import asking, responses
from tests.support.shared import DATA


def hengjian(source, texts):
    model = sources.load(sources.identify(source))
    started = time.perf_counter()
    found = responses(model, [asking(text) for text in texts])
    return time.perf_counter() - started, np.array([json.loads(each.output)["embeddings"][0] for each in found])


def transformers(texts):
    from transformers import logging, pipeline

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    encode, seconds = pipeline("feature-extraction", "sentence-transformers/all-MiniLM-L6-v2"), []
    for size in (32, 1):  # The last has no padding, so its means are the ones to compare.
        started = time.perf_counter()
        means = np.array([each[0].mean(0) for each in encode(texts, batch_size=size, return_tensors=True)])
        seconds.append(time.perf_counter() - started)
    return min(seconds), means / np.linalg.norm(means, axis=1, keepdims=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=600)
    texts = (DATA / "wmt22/en-zh/source.en").read_text("utf-8").splitlines()[: parser.parse_args().items]
    with Worker() as worker:
        our_seconds, ours = worker.call(hengjian, hub_model("Xenova/all-MiniLM-L6-v2"), texts)
    with Worker() as worker:
        their_seconds, theirs = worker.call(transformers, texts)
    print(f"Hengjian {our_seconds:.1f} s, transformers {their_seconds:.1f} s: {their_seconds / our_seconds:.2f} times")
    print(f"Largest difference in {len(texts)} vectors: {np.abs(ours - theirs).max():.1e}")


if __name__ == "__main__":
    main()
