"""Whether a model can be asked a task's items at all, found out before any request."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from engines.answers.kind import kind_name_of, kind_named
from engines.datasets.items import DataSet, Item
from engines.datasets.streams import streams_of
from engines.errors import InputError
from engines.i18n import _
from engines.models.interface import Traits
from engines.settings import Settings
from engines.standards.catalogue import Task


def is_encoder(traits: Traits) -> bool | None:
    """None for a model that can be asked for either embeddings or answers."""
    if traits.answers:
        return "identity" in traits.answers
    return None if traits.embeds else False


def _hears_videos(task: Task, settings: Settings) -> bool:
    return "sound_track" in task.options and settings.option("sound_track") == "sent"


def _check_sound_tracks(items: Sequence[Item]) -> None:
    unheard = (item for item in items if all(file.kind != "audio" for file in item.media))
    videos = {file.path: file.name for item in unheard for file in item.media if file.kind == "video"}
    with ThreadPoolExecutor(8) as threads:
        found = threads.map(streams_of, videos)
        silent = [name for name, each in zip(videos.values(), found, strict=True) if each.frames and not each.has_sound]
    if silent:
        message = _(
            "This task needs sound. Videos with no sound track: {count} ({names}).",
            count=len(silent),
            names=", ".join(silent[:8]),
        )
        raise InputError(message)


def check_model(task: Task, dataset: DataSet, items: Sequence[Item], settings: Settings, traits: Traits) -> None:
    given = [{file.kind for file in item.media if not file.is_reference} for item in items]
    inputs = {*task.inputs} & {"text"} | set().union(*given)  # An item may hold a video where its task names images.
    inputs |= {"audio"} if _hears_videos(task, settings) else set()
    kinds = {kind_name_of(item, task.answers) for item in items}
    compared = {name for name in kinds if kind_named(name).from_vectors}
    cannot_answer = traits.answers and kinds - set(traits.answers) - (compared if is_encoder(traits) else set())
    if cannot_answer or not inputs <= set(traits.inputs):
        message = _("This kind of model cannot do the task “{task}” on {path}.", task=task.label, path=dataset.source)
        raise InputError(message)
    if compared and "text" in task.inputs:  # Each item is a text or a file, and all of the pool's are sought among.
        items = [item for item in dataset.items if not item.input]
        given = [{file.kind for file in item.media} for item in items]
    elif lacking := next((item for item in items if "text" in task.inputs and not item.input.strip()), None):
        raise InputError(_("{where}: the input is empty.", where=dataset.locate(lacking)))
    if set(task.inputs) - {"text"} and not all(given):
        where = dataset.locate(items[given.index(set())])
        raise InputError(_("{where}: its image, audio or video was not found.", where=where))
    if _hears_videos(task, settings):
        _check_sound_tracks(items)
