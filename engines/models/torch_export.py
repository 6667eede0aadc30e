"""Loading transformers' weights and writing a part of a model as ONNX. It needs the convert extra."""

import logging
import shutil
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers


def load_weights(loader: str, folder: Path, **options: Any) -> Any:
    """By the transformers class of that name. Neither pickles nor a repository's own code are ever run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model, report = getattr(transformers, loader).from_pretrained(
        folder, use_safetensors=True, trust_remote_code=False, dtype=torch.float32, output_loading_info=True, **options
    )
    # They would be filled at random. These two serve only in training, or for an output that is not exported.
    if missing := [
        key for key in report["missing_keys"] if not key.endswith("masked_spec_embed") and "pooler." not in key
    ]:
        raise ValueError(f"no weights for {min(missing)}")
    return model.eval()


class _Part(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any, compute: Callable[..., Any]) -> None:
        super().__init__()
        self.model, self._compute = model, compute

    def forward(self, *inputs: Any) -> Any:
        return self._compute(self.model, *inputs)


def export_graph(
    model: Any,
    compute: Callable[..., Any],
    examples: Mapping[str, Any],
    outputs: Sequence[str],
    path: Path,
    open_axes: Mapping[int, str] | None = None,
) -> None:
    """`compute(model, *inputs)` gives the outputs. `open_axes` names the axes of every input that may vary."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # It warns of torchvision, which is not needed.
    with warnings.catch_warnings(action="ignore"):  # torch's, about its own code
        program = torch.onnx.export(
            _Part(model, compute).eval(),
            tuple(examples.values()),
            input_names=list(examples),
            output_names=list(outputs),
            dynamic_shapes=(tuple(dict(open_axes) for _name in examples),) if open_axes else None,
            verbose=False,
        )
    for node in program.model.graph:
        node.metadata_props.clear()  # Stack traces would put this machine's paths into the model's hash.
    path.parent.mkdir(exist_ok=True)
    program.save(path)


def copy_files(folder: Path, target: Path, patterns: Iterable[str]) -> None:
    """Those that exist."""
    for file in (file for pattern in patterns for file in folder.glob(pattern)):
        copy = target / file.relative_to(folder)
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(file, copy)
