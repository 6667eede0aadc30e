"""Trains the two reference classifiers on generated pictures. It needs the `convert` extra.

Usage: python -m models_local.train_shapes
"""

import json
import random
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from engines.datasets.shapes import SHAPES, SIZE, draw_shape
from models_local import REFERENCE_MODELS

SEED, PICTURES, BATCH = 1, 30_000, 128
# The channels of each convolution, and the passes over the pictures.
RECIPES = {"shapes-large": ((16, 32, 48, 64), 7), "shapes-small": ((8, 12, 16), 3)}


def network(widths: tuple[int, ...]) -> Any:
    layers = []
    for depth, (before, after) in enumerate(zip((3, *widths), widths, strict=False)):
        layers += [
            nn.Conv2d(before, after, 3, stride=2 if depth != 1 else 1, padding=1),
            nn.BatchNorm2d(after),
            nn.ReLU(),
        ]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(widths[-1], len(SHAPES)))


def train(model: Any, pictures: Any, labels: Any, passes: int) -> None:
    optimiser = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=passes * -(-len(labels) // BATCH))
    for _pass in range(passes):
        for batch in torch.randperm(len(labels)).split(BATCH):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(pictures[batch]), labels[batch]).backward()
            optimiser.step()
            schedule.step()


def save(model: Any, example: Any, folder: Path) -> None:
    program = torch.onnx.export(model.eval(), (example,), input_names=["pixel_values"], output_names=["logits"])
    for node in program.model.graph:
        node.metadata_props.clear()  # They hold this machine's paths.
    folder.mkdir(exist_ok=True)
    program.save(folder / "model.onnx")
    configs = {
        "config.json": {"id2label": dict(enumerate(SHAPES))},
        "preprocessor_config.json": {"size": {"height": SIZE, "width": SIZE}, "image_mean": 0.5, "image_std": 0.5},
    }
    for name, config in configs.items():
        (folder / name).write_text(json.dumps(config, indent=2) + "\n", "utf-8")


def main() -> None:
    chance, names = random.Random(SEED), list(SHAPES)
    labels = torch.arange(PICTURES) % len(names)
    drawn = np.stack([np.asarray(draw_shape(names[label], chance)) for label in labels.tolist()])
    pictures = torch.from_numpy(drawn).permute(0, 3, 1, 2) / 127.5 - 1
    for name, (widths, passes) in RECIPES.items():
        torch.manual_seed(SEED)
        model = network(widths)
        train(model, pictures, labels, passes)
        save(model, pictures[:1].contiguous(), REFERENCE_MODELS[name])


if __name__ == "__main__":
    main()
