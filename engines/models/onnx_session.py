"""Opening ONNX files."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from engines.errors import InputError
from engines.i18n import _

PROVIDERS = {
    "cpu": "CPUExecutionProvider",
    "cuda": "CUDAExecutionProvider",
    "directml": "DmlExecutionProvider",
    "openvino": "OpenVINOExecutionProvider",
    "cann": "CANNExecutionProvider",
}
ELEMENT_TYPES = {
    "tensor(float)": "float32",
    "tensor(float16)": "float16",
    "tensor(double)": "float64",
    "tensor(uint8)": "uint8",
    "tensor(bool)": "bool",
    "tensor(int32)": "int32",
    "tensor(int64)": "int64",
}


def _unloadable(path: Path, error: Exception) -> InputError:
    cause = str(error).rpartition(" failed:")[2].strip()[:400]
    return InputError(_("{path}: this is not a usable ONNX model ({cause}).", path=path, cause=cause))


def _provider_named(provider: str) -> str:
    import onnxruntime

    present = [name for name, full in PROVIDERS.items() if full in onnxruntime.get_available_providers()]
    if provider not in present:
        message = _(
            "The execution provider “{name}” is not installed here. Those that are: {names}.",
            name=provider,
            names=", ".join(present),
        )
        raise InputError(message)
    return PROVIDERS[provider]


def open_session(path: Path, provider: str = "") -> Any:
    """A provider that cannot take the model is an error: ONNX Runtime would quietly use the CPU."""
    import onnxruntime

    wanted = _provider_named(provider or "cpu")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Errors arrive as exceptions.
    options.intra_op_num_threads = int(os.environ.get("HENGJIAN_THREADS") or 0)  # 0 takes every core.
    try:
        session = onnxruntime.InferenceSession(path, options, providers=[wanted], enable_fallback=False)
    except Exception as error:  # ONNX Runtime's errors share no narrower class.
        raise _unloadable(path, error) from None
    if session.get_providers()[0] != wanted:
        raise InputError(_("{path}: the execution provider “{name}” did not take the model.", path=path, name=provider))
    return session


def refusal(path: Path, error: Exception) -> InputError:
    cause = " ".join(str(error).split())[:400]
    return InputError(_("{path}: the model refuses its input ({cause}).", path=path, cause=cause))


def run_graph(session: Any, path: Path, outputs: Sequence[str], feeds: Mapping[str, Any]) -> list[Any]:
    """With no `outputs` named, all of them."""
    try:
        return list(session.run(list(outputs) or None, feeds))
    except Exception as error:  # ONNX Runtime's errors share no narrower class.
        raise refusal(path, error) from None


def runtime_of(session: Any) -> dict[str, str]:
    import onnxruntime

    return {"onnxruntime": onnxruntime.__version__, "execution_provider": session.get_providers()[0]}


def read_graph(path: Path) -> Any:
    """The ONNX file's own content, without running it or reading the weight files that it refers to."""
    import onnx

    try:
        return onnx.load(path, format="protobuf", load_external_data=False)
    except Exception as error:
        raise _unloadable(path, error) from None


def external_data_files(path: Path) -> list[Path]:
    """The weight files that an ONNX file refers to."""
    graph = read_graph(path).graph
    names = {entry.value for tensor in graph.initializer for entry in tensor.external_data if entry.key == "location"}
    files = [path.parent / name for name in sorted(names)]
    if outside := [name for name in names if Path(name).is_absolute() or ".." in Path(name).parts]:
        raise InputError(_("{path}: the model refers to “{name}”, outside its folder.", path=path, name=outside[0]))
    return files
