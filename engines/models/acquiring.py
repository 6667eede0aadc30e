"""Fetching a model from the hub, and converting safetensors weights to ONNX. Both happen only on request."""

import subprocess
import sys
import tempfile
import threading
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from engines.errors import InputError, explain
from engines.files import read_structured
from engines.i18n import _

_DESCRIPTIONS = ["*.json", "*.jinja", "*.txt", "*.model"]
_IMAGE_HEADS = ("ForImageClassification", "ForObjectDetection", "ForSemanticSegmentation")


def _keep_progress_bars_local() -> None:
    """tqdm's default lock is a system semaphore, which a worker that is ended would leak."""
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())


def _require_converter() -> None:
    if not all(map(find_spec, ("torch", "transformers", "onnxruntime_genai", "onnxscript"))):
        message = _(
            "This model has safetensors weights. To convert them, install the extra from the project's folder: "
            'pip install --constraint requirements.lock ".[convert]"'
        )
        raise InputError(message)


def fetch(repository: str) -> Path:
    """Downloads the weights that can be used here, and never a repository's code or pickles."""
    from huggingface_hub import list_repo_files, snapshot_download

    _keep_progress_bars_local()
    try:
        files = list_repo_files(repository)
        if "genai_config.json" in files:
            weights = ["*.onnx", "*.onnx.data"]
        elif "preprocessor_config.json" in files and {"model.onnx", "onnx/model.onnx"} & set(files):
            weights = ["model.onnx*", "onnx/model.onnx*"]
        else:
            _require_converter()
            weights = ["model*.safetensors"]
        return Path(snapshot_download(repository, allow_patterns=_DESCRIPTIONS + weights))
    except InputError:
        raise
    except Exception as error:  # The hub client passes on its HTTP library's errors.
        cause = explain(error).splitlines()[0][:300]
        message = _("“{name}” is no folder here, and the hub did not give it ({cause}).", name=repository, cause=cause)
        raise InputError(message) from None


def _convert_language_model(folder: Path, target: Path, precision: str) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        builder = [sys.executable, "-m", "onnxruntime_genai.models.builder", "-e", "cpu", "-p", precision]
        places = ["-i", str(folder.absolute()), "-o", str(target), "-c", scratch]
        # Only the last position's logits are needed; a repository's own code is never run.
        options = ["--extra_options", "prune_lm_head=true", "hf_token=false", "hf_remote=false"]
        done = subprocess.run(builder + places + options, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise RuntimeError(done.stderr.strip().rpartition("\n")[2])


def _convert_image_model(folder: Path, target: Path) -> None:
    from engines.models.exporting import export

    export(folder, target)


def convert(folder: Path, target: Path, precision: str) -> None:
    """Writes the ONNX model to `target`, a new folder."""
    _require_converter()
    _keep_progress_bars_local()
    architectures = " ".join(read_structured(folder / "config.json", dict[str, Any]).get("architectures") or [])
    is_language_model = "ForCausalLM" in architectures
    if not is_language_model and not any(head in architectures for head in _IMAGE_HEADS):
        raise InputError(_("{path}: a “{name}” model cannot be converted.", path=folder, name=architectures))
    try:
        if is_language_model:
            _convert_language_model(folder, target, precision)
        else:
            with warnings.catch_warnings(action="ignore", category=FutureWarning):  # torch's, about its own code
                _convert_image_model(folder, target)
    except InputError:
        raise
    except Exception as error:  # Exporters fail in many ways.
        raise InputError(_("{path}: the conversion failed ({cause}).", path=folder, cause=str(error)[:400])) from None
