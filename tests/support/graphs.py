"""Tiny ONNX graphs and videos whose right answers are known by construction."""

import cv2
import msgspec
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

PLAIN = {"kind": "image", "resize": "stretch", "size": 64, "divide_by": 255, "mean": 0, "std": 1}
LETTERBOX = PLAIN | {"resize": "letterbox"}


def write_graph(
    folder, nodes, outputs, description=None, shape=(1, 3, 64, 64), constants=None, notes=None, inputs=("x",)
):
    """`nodes` are (operator, inputs, output, attributes)."""
    made = [helper.make_node(operator, sources, [name], **attributes) for operator, sources, name, attributes in nodes]
    graph = helper.make_graph(
        made,
        "test",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in inputs],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in (constants or {}).items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    helper.set_model_props(model, notes or {})
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(model, folder / "model.onnx")
    if description:
        (folder / "model.toml").write_bytes(
            msgspec.toml.encode(dict(zip(("input", "output"), description, strict=True)))
        )
    return folder


def constant_graph(folder, tensors, description=None, **options):
    """Gives the same tensors, whatever it is shown."""
    constants = {f"c{number}": np.asarray(tensor, np.float32) for number, tensor in enumerate(tensors)}
    nodes = [("Identity", [name], f"y{name}", {}) for name in constants]
    return write_graph(folder, nodes, [node[2] for node in nodes], description, constants=constants, **options)


def mean_graph(folder, axes, description, **options):
    """Gives the mean of its input over the axes."""
    return write_graph(
        folder, [("ReduceMean", ["x"], "y", {"axes": axes, "keepdims": 0})], ["y"], description, **options
    )


def write_video(path, frames, rate=25):
    """From RGB arrays of one size."""
    writer = None
    for frame in frames:
        writer = writer or cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), rate, frame.shape[1::-1])
        writer.write(np.ascontiguousarray(frame[..., ::-1]))
    writer.release()
    return path


def flat_frames(colours, size=(64, 48)):
    return (np.full((*size[::-1], 3), colour, np.uint8) for colour in colours)
