"""Writing a vision model's description, and trying it on one file before a run."""

import base64
import io
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from PIL import Image

from app.models.registry import add_local_model, registered_models
from app.testing.viewing import Frame, picture_of
from app.work.worker import Worker
from engines.datasets.items import Media
from engines.datasets.media import media_kind_of, open_image
from engines.errors import InputError
from engines.files import read_text, write_atomically
from engines.i18n import _
from engines.models.described.description import as_toml, description_file_of, parse_description
from engines.models.described.drafts import blank_description, ports_of
from engines.models.described.driver import DescribedModel
from engines.models.described.finding import find_description
from engines.models.described.preprocessing import fitted
from engines.models.interface import ModelSource
from engines.models.sources import DESCRIBED, folder_of, onnx_file_of
from engines.vision.drawing import drawn
from engines.vision.marks import SURE_ENOUGH, Mark, coloured, found_marks, traced
from models_local import REFERENCE_MODELS


class Draft(Struct, frozen=True):
    graph: Path
    text: str  # empty if nothing describes the model, and no style was chosen
    origin: str
    ports: list[str]
    is_form: bool = False


class Preview(Struct, frozen=True):
    output: Any
    seconds: float
    lines: list[str]
    frame: Frame  # the picture with the output, and beside it the picture as the model gets it


def _source(graph: Path) -> ModelSource:
    return ModelSource(kind=DESCRIBED, name=graph.stem, location=str(graph))


def graph_of(model: str) -> Path:
    """From a registered name, a folder or an .onnx file."""
    location = next((source.location for source in registered_models() if source.name == model), model)
    if not Path(location).exists():
        raise InputError(_("{path}: there is no such file or folder.", path=location))
    return onnx_file_of(location).absolute()


def draft_description(model: str, style: str = "") -> Draft:
    """The model's own description, or the inferred one. With a style, a form to fill in."""
    graph = graph_of(model)
    own, ports = description_file_of(graph), ports_of(graph) if graph.suffix != ".toml" else []
    if style:
        return Draft(
            graph,
            blank_description(graph, style),
            _("A form: check each value with the model's maker."),
            ports,
            is_form=True,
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


def _check(graph: Path, text: str) -> None:
    DescribedModel(_source(graph), parse_description(text, description_file_of(graph)))


def adopt(worker: Worker, draft: Draft, text: str) -> ModelSource:
    """Saves a description with which the model loads, and registers the model if it is not yet.

    One that is unchanged is not written: that would make it another model, whose tests could not resume.
    """
    worker.call(_check, draft.graph, text)
    if text != draft.text or draft.is_form:
        _write(draft.graph, text)
    places = (draft.graph, folder_of(str(draft.graph)))
    known = (source for source in registered_models() if Path(source.location) in places)
    return next(known, None) or add_local_model(worker, str(draft.graph))


def save_picture(seen: Preview, path: Path, inputs: list[Path]) -> None:
    if path.suffix.lower() != ".png" or (path.exists() and any(map(path.samefile, inputs))):
        raise InputError(_("{path}: name a .png file other than the input.", path=path))
    picture = seen.frame.pictures[0]
    image = Image.frombytes("RGB", picture.pixels_size, picture.pixels).resize(picture.size)
    drawn(image, seen.frame.marks).save(encoded := io.BytesIO(), "PNG", compress_level=1)
    write_atomically(path, encoded.getvalue())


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


def _first_picture(file: Media) -> Image.Image:
    if file.kind != "video":
        return open_image(file.path, file.name)
    from engines.datasets.video import frame_at

    return frame_at(file.path, file.name, 0)


def preview(graph: Path, text: str, files: list[Path]) -> Preview:
    """Through the same code as a run. A model of pictures is shown only the first frame of a video."""
    model = DescribedModel(_source(graph), parse_description(text, description_file_of(graph)))
    media = [Media(media_kind_of(file) or "image", str(file), str(file)) for file in files]
    pictures = list(map(_first_picture, media))
    takes_video = model.description.input.MEDIUM == "video"
    if takes_video and (still := next((file for file in media if file.kind != "video"), None)):
        raise InputError(_("{path}: the model takes a video.", path=still.name))
    response = model.respond_to([*media] if takes_video else [*pictures])
    if response.output is None:
        raise InputError(response.fault)
    output = msgspec.json.decode(response.output)
    marks = [traced(mark) for mark in coloured(found_marks(output)) if mark.score is None or mark.score >= SURE_ENOUGH]
    seen = picture_of(_("As the model gets it"), fitted(pictures[-1], model.description.input)[0])
    heat = base64.b64decode(output.get("heat", "")) if isinstance(output, dict) else b""
    frame = Frame([picture_of(files[-1].name, pictures[-1]), seen], marks, heat=heat)
    return Preview(output, response.seconds or 0, _lines(output, marks), frame)
