"""The field's own tools, with their results under this product's metric ids."""

import contextlib
import io
import warnings

from pycocoevalcap.cider.cider import Cider
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
    import trackeval

COCO_NAMES = {"ap": "AP", "ap50": "AP50", "ap75": "AP75", "ap_small": "APs", "ap_medium": "APm", "ap_large": "APl"}


def coco(truth_file, results_file, kind):
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        truth = COCO(str(truth_file))
        evaluation = COCOeval(truth, truth.loadRes(str(results_file)), kind)
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    names = [name for name in COCO_NAMES if kind != "keypoints" or name != "ap_small"]
    values = dict(zip(names, evaluation.stats, strict=False)) | {
        "ar": evaluation.stats[5 if kind == "keypoints" else 8]
    }
    return {name: value for name, value in values.items() if value >= 0}


def cider(references, outputs):
    return Cider().compute_score(references, {key: [text] for key, text in outputs.items()})[0]


def tracking(folder, lengths):
    quiet = {"PRINT_CONFIG": False}
    places = {"GT_FOLDER": str(folder / "truth"), "TRACKERS_FOLDER": str(folder), "TRACKERS_TO_EVAL": ["tracker"]}
    with warnings.catch_warnings(action="ignore"):
        data = trackeval.datasets.MotChallenge2DBox(quiet | places | {"SEQ_INFO": lengths, "SKIP_SPLIT_FOL": True})
        prepared = {
            name: data.get_preprocessed_seq_data(data.get_raw_seq_data("tracker", name), "pedestrian")
            for name in lengths
        }
        hota, clear, identity = (
            metric.combine_sequences({name: metric.eval_sequence(each) for name, each in prepared.items()})
            for metric in (trackeval.metrics.HOTA(), trackeval.metrics.CLEAR(quiet), trackeval.metrics.Identity(quiet))
        )
    return {"hota": hota["HOTA"].mean(), "mota": clear["MOTA"], "motp": clear["MOTP"], "idf1": identity["IDF1"]}
