"""Seeded random cases against the field's own tools."""

import warnings

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_masks
from scipy.spatial.transform import Rotation
from skimage.metrics import structural_similarity
from sklearn.metrics import accuracy_score, jaccard_score, roc_auc_score

from engines.datasets.loading import load_dataset
from engines.datasets.predictions import load_predictions
from engines.evaluation.marking import mark
from engines.evaluation.method import marking_method
from engines.metrics.metric import all_metrics
from engines.metrics.ssim import whole_ssim, windowed_ssim
from engines.settings import Settings
from engines.standards.catalogue import find_task
from engines.vision import masks, review
from tests.support import vision_oracles as oracles
from tests.support.vision import random_captions, random_coco, random_tracks, score, tables, write, write_mot

seeds = pytest.mark.parametrize("seed", range(5))


def agrees(found, wanted):
    assert {name: found[name] for name in wanted} == pytest.approx(wanted, abs=1e-9)


def coco_files(folder, truth, results):
    return write(folder / "truth.json", truth), write(folder / "results.json", results)


@seeds
def test_box_ap_with_crowds_ties_and_more_than_a_hundred_detections(tmp_path, seed):
    false = 250 if seed == 0 else 6
    files = coco_files(tmp_path, *random_coco(np.random.default_rng(seed), 12, 3, 6, false, digits=1))
    agrees(score("6.1.4", *files), oracles.coco(*files, "bbox"))


@seeds
def test_mask_ap(tmp_path, seed):
    truth, results = random_coco(np.random.default_rng(seed), 6, 2, 5, 3, side=320)
    for entry in (*truth["annotations"], *results):
        x, y, width, height = entry["bbox"]
        entry["segmentation"] = [[x, y, x + width, y + height / 3, x + width, y + height, x, y + height]]
    for entry in results:
        with warnings.catch_warnings(action="ignore"):
            counts = coco_masks.frPyObjects(entry["segmentation"], 320, 320)[0]["counts"].decode()
        entry["segmentation"] = {"size": [320, 320], "counts": counts}
        del entry["bbox"]
    files = coco_files(tmp_path, truth, results)
    agrees(score("6.1.3", *files), oracles.coco(*files, "segm"))


@seeds
def test_keypoint_ap(tmp_path, seed):
    generator = np.random.default_rng(seed)
    truth, results = random_coco(generator, 8, 1, 4, 22)
    layout = generator.random((17, 2))
    for entry in (*truth["annotations"], *results):
        seen = 2 * (generator.random(17) < generator.choice([0, 0.7, 1], p=[0.15, 0.45, 0.4]))
        entry["keypoints"] = np.c_[entry["bbox"][:2] + layout * entry["bbox"][2:], seen].ravel().tolist()
        entry["num_keypoints"] = int(np.count_nonzero(seen))
    for entry in results:
        del entry["bbox"]
    files = coco_files(tmp_path, truth, results)
    agrees(score("6.2.3", *files), oracles.coco(*files, "keypoints"))


def marked(task, files):
    task = find_task(task)
    dataset = load_dataset(files[0], task, Settings())
    method, outputs = (
        marking_method(task, dataset, Settings())[0],
        load_predictions(files[1], dataset, task, Settings())[0],
    )
    return dataset.items, mark([(item, outputs[item.id]) for item in dataset.items], method), method


@seeds
def test_a_resample_scores_as_the_images_repeated_would(tmp_path, seed):
    generator = np.random.default_rng(seed)
    truth, results = random_coco(generator, 15, 3, 5, 5, digits=9)
    items, answers, _method = marked("45288.4/6.1.4", coco_files(tmp_path, truth, results))
    weights = generator.multinomial(15, np.full(15, 1 / 15), 120).astype(float)
    copies = [(int(item.id), copy) for item, count in zip(items, weights[0], strict=True) for copy in range(int(count))]

    def repeated(entries, key):
        return [
            each | {key: number}
            for number, (image, _copy) in enumerate(copies)
            for each in entries
            if each[key] == image
        ]

    annotations = [each | {"id": number} for number, each in enumerate(repeated(truth["annotations"], "image_id"), 1)]
    again = truth | {"images": repeated(truth["images"], "id"), "annotations": annotations}
    for name, value in oracles.coco(
        *coco_files(tmp_path / "again", again, repeated(results, "image_id")), "bbox"
    ).items():
        estimate = all_metrics()[name].estimator([answer.tallies for answer in answers])
        assert estimate(weights[:1])[0] == pytest.approx(value, abs=1e-9)
        assert estimate(weights)[0] == pytest.approx(value, abs=2e-3)  # COCO's own rounding of recalls such as 0.35


def test_what_the_reviewer_sees_adds_up_to_the_result(tmp_path):
    files = coco_files(tmp_path, *random_coco(np.random.default_rng(1), 40, 3, 12, 40, side=200))
    items, answers, method = marked("45288.4/6.1.4", files)
    tallies = [answer.tallies for answer in answers]
    for item, answer in zip(items, answers, strict=True):
        matches = review.item_matches(item, answer.value, method)
        outcomes = [each.outcome for each in (*matches.found, *matches.truths)]
        assert [outcomes.count(name) for name in ("tp", "fp", "fn")] == [
            2 * answer.tallies["tp"],
            answer.tallies["fp"],
            answer.tallies["fn"],
        ]
    assert {name for row in tallies for name in review.errors_of(row)} == {
        "missed",
        "class",
        "location",
        "duplicate",
        "background",
    }
    counts = np.array(review.confusion(tallies).counts)
    right, false, missed = (sum(row[name] for row in tallies) for name in ("tp", "fp", "fn"))
    assert (counts.trace(), counts[:-1].sum(), counts[:, :-1].sum()) == (right, right + missed, right + false)
    assert counts.min() >= 0
    assert np.mean([curve.area for curve in review.pr_curves(tallies).values()]) == pytest.approx(
        score("6.1.4", *files)["map"]
    )


@seeds
def test_tracking_with_distractors_and_switches(tmp_path, seed):
    generator = np.random.default_rng(seed)
    sequences = {f"s{number}": random_tracks(generator, 40, 3 + 6 * number, side=150) for number in range(3)}
    write_mot(tmp_path, sequences)
    agrees(
        score("6.2.4", tmp_path / "truth", tmp_path / "tracker"),
        oracles.tracking(tmp_path, dict.fromkeys(sequences, 40)),
    )


@seeds
@pytest.mark.parametrize("alignment", ["se3", "sim3"])
def test_trajectory_error(tmp_path, monkeypatch, seed, alignment):
    monkeypatch.setenv("HOME", str(tmp_path))  # evo writes its settings there.
    from evo.core import sync
    from evo.tools.file_interface import read_tum_trajectory_file

    generator = np.random.default_rng(seed)
    times, path = np.arange(200) / 30, generator.normal(size=(200, 3)).cumsum(axis=0)
    kept = np.sort(generator.choice(200, 300 if seed % 2 else 60))
    mirrored = path[kept] * (1, 1, -1 if seed == 4 else 1)
    estimate = Rotation.random(rng=generator).apply(mirrored) * 1.3 + generator.normal(5, 0.2, (len(kept), 3))
    files = tmp_path / "gt.txt", tmp_path / "found.txt"
    for file, at, positions in zip(
        files, (times, np.sort(times[kept] + generator.normal(0, 0.007, len(kept)))), (path, estimate), strict=True
    ):
        np.savetxt(file, np.c_[at, positions, np.tile([0, 0, 0, 1], (len(at), 1))])
    true, found = sync.associate_trajectories(*map(read_tum_trajectory_file, files), max_diff=0.01)
    found.align(true, correct_scale=alignment == "sim3")
    wanted = np.sqrt(((found.positions_xyz - true.positions_xyz) ** 2).sum(axis=1).mean())
    agrees(score("B.2.3", *files, alignment=alignment), {"ate": wanted})


@seeds
def test_ssim(seed):
    generator = np.random.default_rng(seed)
    one = generator.integers(0, 256, (generator.integers(11, 700), generator.integers(11, 40)), np.uint8)
    other = np.clip(one + generator.normal(0, 30, one.shape), 0, 255).astype(np.uint8)
    settings = {"use_sample_covariance": False, "data_range": 255}
    assert windowed_ssim(one, other) == pytest.approx(
        structural_similarity(one, other, gaussian_weights=True, sigma=1.5, **settings)
    )
    one, other = one[:11, :11], other[:11, :11]
    assert whole_ssim(one, other) == pytest.approx(structural_similarity(one, other, win_size=11, **settings))


@seeds
def test_cider(tmp_path, seed):
    references, outputs = random_captions(np.random.default_rng(seed), 30, 25)
    outputs["0"] = ""
    agrees(
        score("A.1.1", *tables(tmp_path, references.values(), outputs.values())),
        {"cider": oracles.cider(references, outputs)},
    )


@seeds
def test_semantic_masks(tmp_path, seed):
    generator = np.random.default_rng(seed)
    true, found = (generator.choice(values, (4, 9, 7)).astype(np.uint8) for values in ([0, 1, 2, 255], [0, 1, 3]))
    for name, pictures in (("true", true), ("found", found)):
        (tmp_path / name).mkdir()
        for number, picture in enumerate(pictures):
            Image.fromarray(picture).save(tmp_path / name / f"{number}.png")
    wanted = {
        "miou": jaccard_score(true[true < 255], found[true < 255], average="macro"),
        "pixel_accuracy": np.mean(
            [accuracy_score(one[one < 255], other[one < 255]) for one, other in zip(true, found, strict=True)]
        ),
    }
    agrees(score("6.1.2", tmp_path / "true", tmp_path / "found"), wanted)


@seeds
def test_runs_of_pixels(seed):
    generator = np.random.default_rng(seed)
    lengths = np.exp(generator.uniform(0, 10, 30)).astype(int)
    pixels = np.repeat(np.arange(30) % 2, lengths)[:, None]
    assert masks.run_ends(masks.encode(pixels)).tolist() == lengths.cumsum().tolist()


@seeds
def test_auroc_with_ties(tmp_path, seed):
    generator = np.random.default_rng(seed)
    labels = generator.integers(0, 2, 50)
    scores = (labels * 0.3 + generator.random(50)).round(1)
    files = tables(tmp_path, labels.tolist(), [{"score": each} for each in scores.tolist()])
    agrees(
        score("6.1.6", *files),
        {"auroc": roc_auc_score(labels, scores), "accuracy": accuracy_score(labels, scores >= 0.5)},
    )
