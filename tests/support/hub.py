"""Real models from the hub, converted once by the product itself and kept in the user's cache."""

import hashlib
import tempfile
from pathlib import Path
from unittest import mock

import platformdirs
import pytest
from filelock import FileLock

from app.models.registry import add_local_model
from app.work.worker import Worker
from engines.errors import InputError
from engines.models import acquiring
from engines.models.sources import local_source

SMOLLM2, RESNET50, DETR = "HuggingFaceTB/SmolLM2-135M-Instruct", "microsoft/resnet-50", "facebook/detr-resnet-50"

# A change to a converter makes it convert anew.
_SOURCES = [
    file.read_bytes()
    for pattern in ("*/converting.py", "*/exporting.py", "torch_export.py")
    for file in sorted(Path(acquiring.__file__).parent.glob(pattern))
]
_CONVERTER = hashlib.sha256(b"".join(_SOURCES)).hexdigest()[:8]
CACHE = platformdirs.user_cache_path("hengjian-tests") / _CONVERTER


def hub_model(repository, precision="fp32"):
    name = f"{repository.rpartition('/')[2]}-{precision}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / f"{name}.lock"):
        if not (CACHE / name).exists():
            with (
                tempfile.TemporaryDirectory() as home,
                mock.patch.dict("os.environ", HENGJIAN_HOME=home),
                Worker() as worker,
            ):
                try:
                    worker.call(acquiring.fetch, repository)
                except InputError as error:
                    pytest.skip(f"{repository} cannot be fetched: {error}")
                add_local_model(worker, repository, name, CACHE, precision)
    return local_source(CACHE / name)
