"""What the demo agrees to test: pictures of shapes for classifiers, or the starter suites for a text model."""

import secrets

from msgspec.structs import replace

from app.commissions.conformance import conformance_of
from app.commissions.freezing import freeze
from app.commissions.opening import open_commission, today, with_standards_of
from app.commissions.records import Commission, Plan, PlannedTask, Terms
from app.commissions.surveying import survey_all
from app.library.storing import Kept, record_data, store_dataset
from app.record.records import Stored
from app.record.workspace import Workspace
from app.work.worker import Worker
from engines.datasets.starters.suites import all_suites
from engines.errors import InputError
from engines.evidence import EvidenceStore
from engines.i18n import _
from engines.models import sources
from engines.models.interface import ModelSource, Traits
from engines.settings import Settings
from engines.standards.decisions import Limit
from models_local import REFERENCE_MODELS

SHAPES_TASK, SHAPES_POOL, SHAPES_DRAWN, SHAPES_LIMIT = "45288.4/6.1.1", 2000, 200, 0.8
# For each ability. A small model on two cores then takes a few minutes for all the suites.
QUICK_DRAW, QUICK_LONG_DRAW, QUICK_TOKENS = 4, 1, 160
# The sample report is in both languages, and these are stored as someone would have typed them.
CLIENT, PLACE = "样例委托方 Sample client", "本机 This computer"
LIMIT_SOURCE, REASON = "样例限值 An example limit", "演示，从简 A demonstration, kept short"


def _traits(model: ModelSource) -> Traits:
    return sources.driver_of(model).traits(model)


def _store_shapes(store: EvidenceStore) -> Kept:
    from engines.datasets.starters.pictures import shapes

    return store_dataset(store, shapes(SHAPES_POOL, secrets.randbits(32)), SHAPES_TASK)[0]


def _shapes_terms(workspace: Workspace, worker: Worker, models: list[ModelSource], sample: int | None) -> Terms:
    data = record_data(workspace, worker.call(_store_shapes, workspace.evidence))
    limit = Limit(metric="top1", value=SHAPES_LIMIT, source=LIMIT_SOURCE)
    planned = PlannedTask(task=SHAPES_TASK, data=data.value.label, sample=sample or SHAPES_DRAWN, limits=(limit,))
    return Terms(models=tuple(models), tasks=(planned,), decision_rule="guard_band")


def _starter_terms(model: ModelSource, sample: int | None) -> Terms:
    # A served model may reason at length, and runs on its own hardware.
    is_capped = not sample and "://" not in model.location
    tasks = (
        PlannedTask(
            task=suite.task,
            data=suite.name,
            sample=sample or (QUICK_LONG_DRAW if suite.subject.key == "long-text" else QUICK_DRAW),
            by_ability=True,
            runs=1,
            settings=Settings(max_new_tokens=QUICK_TOKENS if is_capped else None),
        )
        for suite in all_suites()
    )
    return Terms(models=(model,), tasks=tuple(tasks))


def sample_plan(
    workspace: Workspace, worker: Worker, model: ModelSource | None, sample: int | None, runs: int | None
) -> Stored[Plan]:
    """Opens a commission, and freezes its plan. Without a model, it is for the reference models."""
    traits = worker.call(_traits, model) if model else None
    if model and traits and traits.answers is None and "text" in traits.inputs:
        terms = _starter_terms(model, sample)
    elif not traits or "image" in traits.inputs:
        models = [model] if model else [*map(sources.local_source, REFERENCE_MODELS.values())]
        terms = _shapes_terms(workspace, worker, models, sample)
    else:
        raise InputError(_("The demo has items for text models and image classifiers only."))
    terms = replace(terms, tasks=tuple(replace(planned, runs=runs or planned.runs) for planned in terms.tasks))
    surveys = survey_all(workspace, worker, terms)
    found = conformance_of(terms, surveys)
    if found.problems:
        raise InputError("\n".join(found.problems))
    terms = replace(terms, reasons={shortfall.deviation.code: REASON for shortfall in found.shortfalls})
    details = Commission(
        client=CLIENT,
        item=", ".join(each.name for each in terms.models),
        received=today(),
        place=PLACE,
    )
    return freeze(
        workspace, worker, open_commission(workspace, with_standards_of(details, terms)), terms, surveys=surveys
    )
