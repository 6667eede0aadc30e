"""Writing a vision model's description, and trying it on one file before a run."""

import io
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from PIL import Image

from app.models.registry import registered_models
from engines.datasets.items import Media
from engines.datasets.media import media_kind_of, open_image
from engines.errors import InputError
from engines.files import read_text, write_atomically
from engines.i18n import _
from engines.models.described.description import as_toml, description_file_of, parse_description
from engines.models.described.drafts import blank_description, ports_of
from engines.models.described.driver import DescribedModel, traits_of
from engines.models.described.finding import find_description
from engines.models.described.preprocessing import fitted
from engines.models.interface import Message, Request
from engines.models.sources import onnx_file_of
from engines.settings import Settings
from engines.vision.drawing import drawn
from engines.vision.marks import Mark, found_marks
from models_local import REFERENCE_MODELS

SURE_ENOUGH = 0.25  # to be drawn; every object is still scored


class Draft(Struct, frozen=True):
    graph: Path
    text: str  # empty if nothing describes the model, and no style was chosen
    origin: str
    ports: list[str]


class Preview(Struct, frozen=True):
    output: Any
    seconds: float
    lines: list[str]
    marks: list[Mark]
    picture: bytes  # PNG
    seen: bytes  # the picture as the model gets it, before its values are scaled


def graph_of(model: str) -> Path:
    """From a registered name, a folder or an .onnx file."""
    location = next((source.location for source in registered_models() if source.name == model), model)
    if not Path(location).exists():
        raise InputError(_("{path}: there is no such file or folder.", path=location))
    return onnx_file_of(location).absolute()


def draft_description(model: str, style: str = "") -> Draft:
    """The model's own description, or the inferred one. With a style, a form to fill in."""
    graph = graph_of(model)
    own, ports = description_file_of(graph), ports_of(graph)
    if style:
        return Draft(
            graph, blank_description(graph, style), _("A form: check each value with the model's maker."), ports
        )
    if own.is_file():  # As it is, so that a faulty one can be mended.
        return Draft(graph, read_text(own), _("Read from {path}", path=own), ports)
    try:
        found = find_description(graph)
    except InputError as error:
        return Draft(graph, "", str(error), ports)
    if not found:
        return Draft(graph, "", _("Nothing describes this model yet. Choose a style of output to start from."), ports)
    return Draft(graph, as_toml(found[0]), _("Inferred from {path}", path=found[1]), ports)


def _write(graph: Path, text: str) -> Path:
    if graph.parent in REFERENCE_MODELS.values():
        raise InputError(_("A built-in model cannot be changed."))
    write_atomically(description_file_of(graph), text.encode())
    return description_file_of(graph)


def write_draft(draft: Draft) -> Path:
    """For the user to edit. It never replaces a description."""
    if description_file_of(draft.graph).exists():
        raise InputError(_("{path} exists already.", path=description_file_of(draft.graph)))
    return _write(draft.graph, draft.text)


def save_description(graph: Path, text: str) -> Path:
    """Only one with which the model loads."""
    DescribedModel(graph, parse_description(text, description_file_of(graph)))
    return _write(graph, text)


def _png(image: Image.Image) -> bytes:
    image.save(encoded := io.BytesIO(), "PNG", compress_level=1)
    return encoded.getvalue()


def save_picture(seen: Preview, path: Path, inputs: list[Path]) -> None:
    if path.suffix.lower() != ".png" or (path.exists() and any(map(path.samefile, inputs))):
        raise InputError(_("{path}: name a .png file other than the input.", path=path))
    write_atomically(path, _png(drawn(Image.open(io.BytesIO(seen.picture)), seen.marks)))


def _lines(output: Any, marks: list[Mark]) -> list[str]:
    if isinstance(output, list):
        return [f"{each['score']:.3f}  {each['label']}" for each in output]
    if "embeddings" in output:
        return [_("An embedding of {count} numbers", count=len(output["embeddings"][0]))]
    if "anomalous" in output:
        return [f"{output['score']:.3f}  {_('Anomalous') if output['anomalous'] else _('Normal')}"]
    total = _(
        "Objects: {count}. Those with a score under {limit} are not shown.",
        count=len(output["objects"]),
        limit=SURE_ENOUGH,
    )
    return [total, *(mark.caption for mark in marks)]


def preview(graph: Path, text: str, files: list[Path]) -> Preview:
    """Through the same code as a run. Of a video, the first frame is shown."""
    model = DescribedModel(graph, parse_description(text, description_file_of(graph)))
    media = tuple(Media(media_kind_of(file) or "image", str(file), str(file)) for file in files)
    if unfit := [file for file in media if file.kind not in traits_of(model.description).inputs]:
        raise InputError(_("{path}: the model does not take this kind of file.", path=unfit[0].name))
    steps = model.respond([Request((Message("user", "", media),))], Settings())
    ((_position, response),) = (pair for step in steps for pair in step)
    if response.output is None:
        raise InputError(response.fault)
    output = msgspec.json.decode(response.output)
    if media[-1].kind == "video":
        from engines.datasets.video import frame_at

        picture = frame_at(media[-1].path, media[-1].name, 0)
    else:
        picture = open_image(media[-1].path, media[-1].name)
    marks = [
        mark for mark in found_marks(output) if mark.frame <= 1 and (mark.score is None or mark.score >= SURE_ENOUGH)
    ]
    seen = fitted(picture, model.description.input)[0]
    return Preview(output, response.seconds or 0, _lines(output, marks), marks, _png(picture), _png(seen))
