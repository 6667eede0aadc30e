"""The rubrics that a workspace uses: the bundled ones, and the lab's versions of them."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from app.rating.records import RubricVersion
from app.record.workspace import Workspace
from engines.errors import InputError
from engines.files import read_structured, write_atomically
from engines.i18n import _
from engines.metrics.metric import all_metrics
from engines.rating.rubrics import Name, Rubric, bundled_rubrics


def current_rubrics(workspace: Workspace) -> dict[str, Rubric]:
    return bundled_rubrics() | {stored.value.id: stored.value.rubric for stored in workspace.all(RubricVersion)}


def find_rubric(workspace: Workspace, rubric_id: str) -> Rubric:
    rubrics = current_rubrics(workspace)
    if rubric_id not in rubrics:
        raise InputError(
            _("There is no rubric “{name}”. The rubrics are: {known}.", name=rubric_id, known=", ".join(rubrics))
        )
    return rubrics[rubric_id]


def _check(rubric: Rubric) -> None:
    ids, metrics = [scale.id for scale in rubric.scales], [scale.metric for scale in rubric.scales if scale.metric]
    known = [metric.id for metric in all_metrics().values() if metric.needs == "vote"]
    if len(set(ids)) < len(ids) or len(set(metrics)) < len(metrics):
        raise InputError(_("Two indicators of the rubric have the same id or the same metric."))
    if unknown := [metric for metric in metrics if metric not in known]:
        raise InputError(_("“{text}” is none of: {known}.", text=unknown[0], known=", ".join(known)))
    for scale in rubric.scales:
        if not all(text.zh.strip() and text.en.strip() for text in (scale.name, scale.question, *scale.levels)):
            raise InputError(_("The indicator “{name}” needs every text in both languages.", name=scale.id))


def save_rubric(workspace: Workspace, rubric_id: str, rubric: Rubric) -> Rubric:
    """As the next version, unless nothing has changed. Panels keep the version that they were drawn with."""
    _check(rubric)
    with workspace.change("save rubric") as change:
        last = current_rubrics(workspace).get(rubric_id)
        if last and replace(rubric, version=last.version) == last:
            return last
        saved = replace(rubric, version=last.version + 1 if last else 1)
        return change.add(RubricVersion(id=rubric_id, rubric=saved)).value.rubric


def import_rubrics(workspace: Workspace, path: Path) -> dict[str, Rubric]:
    rubrics = read_structured(path, dict[Name, Rubric])
    try:
        for rubric in rubrics.values():
            _check(rubric)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return {rubric_id: save_rubric(workspace, rubric_id, rubric) for rubric_id, rubric in rubrics.items()}


def export_rubric(workspace: Workspace, rubric_id: str, path: Path) -> None:
    write_atomically(path, msgspec.toml.encode({rubric_id: find_rubric(workspace, rubric_id)}))


def rubric_source(rubric_id: str, rubric: Rubric) -> str:
    bundled = bundled_rubrics().get(rubric_id)
    if bundled and set(rubric.scales) <= set(bundled.scales):
        return _("The levels are in Hengjian's wording, not the standard's.")
    return _("The levels are in the lab's own wording.")
