"""Masks, likeness of pictures, and captions."""

import numpy as np

from engines.i18n import N_
from engines.metrics.cider import cider
from engines.metrics.metric import Array, Estimator, Metric, Rows, mean_of, mean_of_known, ratio, share, sums_by_class


def _mean_iou(rows: Rows) -> Estimator:
    total = sums_by_class(rows, "class_overlaps", 2)
    return lambda weights: mean_of_known(ratio(*total(weights)))


def _decibels(squared_error: Array) -> Array:
    """Identical pictures have no finite value."""
    level: Array = 10 * np.log10(ratio(np.array(255.0**2), squared_error))
    return level


_BY_CLASS = N_("pixels pooled by class over the set, then the mean of the classes")
_POOLED = share("right_pixels", "pixels")

METRICS = (
    Metric(
        id="miou",
        name=N_("Mean IoU"),
        clause="GB/T 45288.4 C.1.2",
        needs="class_overlaps",
        reweigh=_mean_iou,
        reading=_BY_CLASS,
    ),
    Metric(
        id="region_iou",
        name=N_("IoU of the marked regions"),
        clause="GB/T 45288.4 C.1.2",
        needs="class_overlaps",
        shown_if="located",
        reweigh=_mean_iou,
        reading=N_("pixels pooled over the set"),
    ),
    Metric(
        id="pixel_accuracy",
        name=N_("Mean pixel accuracy"),
        clause="GB/T 45288.4 C.1.9",
        needs="pixels",
        formula=share("pixel_share", "has_pixels"),
        reading=N_("mean over images, ignored pixels left out"),
    ),
    Metric(
        id="pixel_accuracy_pooled",
        name=N_("Pixel accuracy, pooled"),
        clause="PASCAL VOC",
        needs="pixels",
        formula=_POOLED,
    ),
    Metric(
        id="accuracy_by_pixel",
        reported_as="accuracy",
        name=N_("Accuracy"),
        clause="GB/T 45288.2 A.1.1",
        needs="pixels",
        formula=_POOLED,
        reading=N_("a sample is a pixel; precision, recall and F1 leave out the background"),
    ),
    Metric(
        id="interactions",
        name=N_("Interactions to the target IoU"),
        clause="GB/T 45288.4 A.3",
        needs="interactions",
        formula=mean_of("interactions"),
        is_ratio=False,
        higher_is_better=False,
        reading=N_("target IoU {target_iou}; an item that never reaches it counts as {max_interactions}"),
    ),
    Metric(
        id="ssim",
        name=N_("SSIM, whole image"),
        clause="GB/T 45288.4 C.1.10",
        needs="ssim",
        formula=share("ssim", "compared"),
        covered="compared",
        is_ratio=False,
        reading=N_("as printed, on luma"),
        caution=N_("Outputs that are not of their reference's size, and so cannot be compared: {wrong_size}."),
    ),
    Metric(
        id="ssim_windowed",
        name=N_("SSIM, windowed"),
        clause="Wang et al. 2004",
        needs="ssim_windowed",
        formula=share("ssim_windowed", "compared"),
        covered="compared",
        is_ratio=False,
        reading=N_("11×11 Gaussian windows, on luma"),
    ),
    Metric(
        id="psnr",
        name=N_("PSNR (dB)"),
        clause="ITU-T J.340",
        needs="squared_error",
        formula=lambda sums: _decibels(ratio(sums["squared_error"], sums["compared"])),
        covered="compared",
        is_ratio=False,
        reading=N_("of the mean squared error of all pictures, in RGB"),
    ),
    Metric(
        id="cider",
        name=N_("CIDEr"),
        clause="GB/T 45288.4 C.1.12",
        needs="caption",
        reweigh=cider,
        is_ratio=False,
        reading=N_("CIDEr-D, with word frequencies from the tested items' references"),
    ),
)
