"""Scoring vision files, and making random ones."""

import json

import numpy as np

from app.testing.scoring import score_outputs
from engines.settings import parse_settings


def result_of(task, data, predictions, **settings):
    task = task if "/" in task else f"45288.4/{task}"
    return score_outputs(task, data, predictions, parse_settings({name: str(each) for name, each in settings.items()}))


def score(task, data, predictions, **settings):
    return {name: figure.value for name, figure in result_of(task, data, predictions, **settings).metrics.items()}


def write(path, content):
    """Text as it is, a list of rows as JSON Lines if the name asks for that, and anything else as JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".jsonl":
        content = "".join(json.dumps(row) + "\n" for row in content)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def tables(folder, references, outputs, **columns):
    """An output of None is left out of the file."""
    items = [{"id": f"i{place}", "reference": each, **columns} for place, each in enumerate(references)]
    rows = [{"id": f"i{place}", "output": each} for place, each in enumerate(outputs) if each is not None]
    return write(folder / "items.jsonl", items), write(folder / "outputs.jsonl", rows)


def random_coco(generator, images, classes, objects, false, side=640, digits=3):
    """As in COCO, the first class is a third of the objects, some are crowds, and confidences tie."""
    shares = np.r_[classes / 2, np.ones(classes - 1)]
    annotations, results = [], []

    def boxes(count):
        sides = np.exp(generator.uniform(np.log(side / 80), np.log(side / 2), (count, 2)))
        return np.c_[generator.uniform(0, side - sides), sides].round(2)

    def labels(count):
        return (generator.choice(classes, count, p=shares / shares.sum()) * 2 + 1).tolist()

    numbers = generator.permutation(images * 3)[:images].tolist()
    for image in numbers:
        true = boxes(generator.poisson(objects))
        names = labels(len(true))
        for box, name in zip(true.tolist(), names, strict=True):
            entry = {"id": len(annotations) + 1, "image_id": image, "category_id": name, "bbox": box}
            annotations.append(entry | {"area": box[2] * box[3] * 0.7, "iscrowd": int(generator.random() < 0.04)})
        copies = np.repeat(np.arange(len(true)), generator.poisson(1.2, len(true)))
        near = abs(true[copies] + generator.normal(0, 0.06, (len(copies), 4)) * np.tile(true[copies, 2:], 2)).round(2)
        far = boxes(generator.poisson(false))
        scores = np.r_[generator.beta(4, 2, len(near)), generator.beta(1, 4, len(far))].round(digits).tolist()
        seen = [names[each] if generator.random() < 0.9 else labels(1)[0] for each in copies]
        found = zip(np.r_[near, far].tolist(), seen + labels(len(far)), scores, strict=True)
        results += [{"image_id": image, "category_id": name, "bbox": box, "score": each} for box, name, each in found]
    truth = {
        "info": {},
        "images": [
            {"id": each, "file_name": f"{each * 7 % 11}-{each}.jpg", "width": side, "height": side} for each in numbers
        ],
        "categories": [{"id": number * 2 + 1, "name": f"class {number}"} for number in range(classes)],
        "annotations": annotations,
    }
    return truth, results


def random_captions(generator, images, words):
    def sentence(topic):
        drawn = (generator.zipf(1.4, generator.integers(1, 20)) % words + topic * (generator.random() < 0.5)) % words
        return " ".join(f"w{number}" for number in drawn)

    references = {str(image): [sentence(image) for _each in range(5)] for image in range(images)}
    return references, {str(image): sentence(image) for image in range(images)}


def random_tracks(generator, frames, tracks, side=1000):
    """MOT17's rows, with distractors; and a tracker that drifts, drops boxes, swaps ids and sees ghosts."""
    true, found = [], []
    for track in range(1, tracks + 1):
        start, end = sorted(generator.integers(1, frames + 1, 2))
        steps = np.arange(start, end + 1)
        corner = generator.uniform(0, side, 2) + generator.normal(0, 3, (len(steps), 2)).cumsum(axis=0)
        boxes = np.c_[corner, np.tile(generator.uniform(40, 120, 2), (len(steps), 1))].round(2)
        marks = [(1, 1, 1), (0, 7, 1), (0, 3, 1)][generator.choice(3, p=[0.8, 0.1, 0.1])]
        true += [(frame, track, *box, *marks) for frame, box in zip(steps.tolist(), boxes.tolist(), strict=True)]
        for copy in range(1 + (generator.random() < 0.2)):
            names = track + 1000 * (generator.random(len(steps)) < 0.03).cumsum() + 500 * copy
            noisy = abs(boxes + generator.normal(0, 6, boxes.shape)).round(2)
            rows = zip(steps.tolist(), names.tolist(), noisy.tolist(), strict=True)
            found += [(frame, name, *box, 1, -1, -1, -1) for frame, name, box in rows if generator.random() < 0.85]
    return sorted(true), sorted(found)


def write_mot(folder, sequences):
    for name, sides in sequences.items():
        for path, rows in zip((f"truth/{name}/gt/gt.txt", f"tracker/data/{name}.txt"), sides, strict=True):
            write(folder / path, "".join(",".join(map(str, row)) + "\n" for row in rows))
