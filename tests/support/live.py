"""Small media files, and tests of a live model on them."""

import numpy as np
import soundfile
from PIL import Image

from app.testing.preparing import Order, prepare_test
from app.testing.running import run_test
from engines.settings import parse_settings
from tests.support.panels import ffmpeg


def picture(path, colour="red", size=(100, 100)):
    Image.new("RGB", size, colour).save(path)
    return path


def tone(path, pitch=440):
    soundfile.write(path, np.sin(2 * np.pi * pitch * np.arange(4000) / 8000) / 2, 8000)
    return path


def clip(path, colour="red", pitch=440, rate=10):
    """Half a second; silent with no pitch."""
    sound = ("-f", "lavfi", "-i", f"sine={pitch}:d=0.5") if pitch else ()
    return ffmpeg("-f", "lavfi", "-i", f"color={colour}:s=64x48:r={rate}:d=0.5", *sound, "-c:v", "mpeg4", path)


def prepared(workspace, worker, task, data, model, runs=1, sample=None, **settings):
    order = Order(task=task, data=data, model=model, runs=runs, sample=sample, settings=parse_settings(settings))
    return prepare_test(workspace, worker, order)


def ran(workspace, worker, *order, **settings):
    test = prepared(workspace, worker, *order, **settings)
    return test, run_test(workspace, worker, test)


def values(result):
    return {name: figure.value for name, figure in result.metrics.items()}
