"""Structural similarity (GB/T 45288.4 C.1.10) and PSNR of two pictures of one size."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

WINDOW, _SIGMA = 11, 1.5
_C1, _C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
_ROWS_AT_ONCE = 256


def _formula(mean: Any, other_mean: Any, squares: Any, product: Any) -> Any:
    """`squares` is the mean of x² + y², and `product` that of xy."""
    mean_product, mean_squares = mean * other_mean, mean**2 + other_mean**2
    structure = (2 * (product - mean_product) + _C2) / (squares - mean_squares + _C2)
    return (2 * mean_product + _C1) / (mean_squares + _C1) * structure


def _moments(one: NDArray[Any], other: NDArray[Any]) -> tuple[NDArray[np.float64], ...]:
    x, y = one.astype(np.float64), other.astype(np.float64)
    return x, y, x * x + y * y, x * y


def whole_ssim(one: NDArray[Any], other: NDArray[Any]) -> float:
    """As printed: the whole picture is one window."""
    strips = (slice(top, top + _ROWS_AT_ONCE) for top in range(0, len(one), _ROWS_AT_ONCE))
    sums = np.sum([[each.sum() for each in _moments(one[rows], other[rows])] for rows in strips], axis=0)
    return float(_formula(*sums / one.size))


def windowed_ssim(one: NDArray[Any], other: NDArray[Any]) -> float:
    """Wang's: the mean over the Gaussian windows that lie wholly inside the picture."""
    import cv2

    total, edge = 0.0, WINDOW // 2
    for top in range(0, len(one) - 2 * edge, _ROWS_AT_ONCE):
        rows = slice(top, top + _ROWS_AT_ONCE + 2 * edge)
        means = (cv2.GaussianBlur(each, (WINDOW, WINDOW), _SIGMA) for each in _moments(one[rows], other[rows]))
        total += _formula(*(mean[edge:-edge, edge:-edge] for mean in means)).sum()
    return float(total / math.prod(side - 2 * edge for side in one.shape))


def mean_squared_error(one: NDArray[Any], other: NDArray[Any]) -> float:
    import cv2

    return float(cv2.norm(one, other, cv2.NORM_L2SQR) / one.size)
