"""Ranking stored embeddings in both directions, beside scikit-learn and PyTorch, at the size of Flickr30k's test set.

Usage: python -m tests.benchmarks.retrieval [--images 1000] [--length 512]
Each side starts from the replies' JSON and ends with the hits in the first 10. Times are CPU seconds.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import msgspec
import numpy as np
import torch
from msgspec.structs import replace
from sklearn.neighbors import NearestNeighbors

from engines.datasets.items import DataSet, Item, Media
from engines.evaluation.asking import ask
from engines.evaluation.marking import mark
from engines.evaluation.method import asking_method
from engines.models.interface import Response, Traits
from engines.settings import parse_settings
from engines.standards.catalogue import find_task

K, TEXTS_AN_IMAGE = 10, 5


def hengjian(count, replies, folder):
    texts = [Item(f"t{n}", f"t{n}", [f"i{n // TEXTS_AN_IMAGE}"]) for n in range(count * TEXTS_AN_IMAGE)]
    matches = np.array([text.id for text in texts]).reshape(count, -1).tolist()
    items = (*texts, *(Item(f"i{n}", "", ids, media=(Media("image", f"i{n}"),)) for n, ids in enumerate(matches)))
    task, settings = find_task("image-text-retrieval"), parse_settings({"top_k": K})
    method, _deviations = asking_method(task, DataSet("pairs", items), items, settings, Traits(("text", "image")), 0)
    (folder / "gallery").write_bytes(msgspec.json.Encoder().encode_lines(enumerate(map(Response, replies))))
    method, started = replace(method, encoded=(str(folder / "gallery"),)), time.process_time()
    steps = ([(items[place], response) for place, response in step] for step in ask(None, items, method, settings, 0))
    return sum(answer.is_correct for pairs in steps for answer in mark(pairs, method)), time.process_time() - started


def with_scikit_learn(queries, gallery):
    return NearestNeighbors(n_neighbors=K, metric="cosine").fit(gallery).kneighbors(queries, return_distance=False)


def with_torch(queries, gallery):
    queries, gallery = (torch.nn.functional.normalize(torch.from_numpy(each)) for each in (queries, gallery))
    return (queries @ gallery.T).topk(K).indices.numpy()


def peer(nearest, count, replies):
    started = time.process_time()
    vectors = np.array([json.loads(reply)["embeddings"][0] for reply in replies], np.float32)
    texts, images, owners = vectors[:-count], vectors[-count:], np.arange(count * TEXTS_AN_IMAGE) // TEXTS_AN_IMAGE
    hits = (nearest(texts, images) == owners[:, None]).any(1).sum()
    hits += (owners[nearest(images, texts)] == np.arange(count)[:, None]).any(1).sum()
    return hits, time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=1000)
    parser.add_argument("--length", type=int, default=512)
    given, generator = parser.parse_args(), np.random.default_rng(0)
    images = generator.normal(size=(given.images, given.length))
    texts = images.repeat(TEXTS_AN_IMAGE, 0) + 8 * generator.normal(size=(len(images) * TEXTS_AN_IMAGE, given.length))
    replies = [json.dumps({"embeddings": [row]}) for row in np.r_[texts, images].astype(np.float32).tolist()]
    with tempfile.TemporaryDirectory() as scratch:
        hits, ours = hengjian(given.images, replies, Path(scratch))
    print(f"Hengjian: {hits} hits of {len(replies)} in {ours:.2f} s")
    for name, nearest in (("scikit-learn", with_scikit_learn), ("PyTorch", with_torch)):
        hits, theirs = peer(nearest, given.images, replies)
        print(f"{name}: {hits} hits in {theirs:.2f} s: {theirs / ours:.2f} times")


if __name__ == "__main__":
    main()
