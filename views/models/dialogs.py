"""Adding a model."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from app.models.registry import add_local_model, add_served_model
from app.work.worker import Worker
from engines.i18n import _
from engines.models.endpoints import KEY_VARIABLE
from engines.models.interface import ModelSource
from engines.models.onnx_session import PROVIDERS
from views.desk import Desk
from views.kit.fields import Choice, FormDialog, PathField, line, required

Added = Callable[[ModelSource], object]


def local_model_dialog(parent: QWidget, desk: Desk, added: Added) -> FormDialog[ModelSource]:
    model = PathField(_("A folder, an .onnx file or a hub name"), files="*.onnx", folders=True)
    name = line(_("The folder's name"))
    folder = PathField(_("Your data folder"), files=None, folders=True)
    precision = Choice([("fp32", "fp32"), ("int4", "int4")])
    provider = Choice((full.removesuffix("ExecutionProvider"), name) for name, full in PROVIDERS.items())

    def prepare() -> Callable[[Worker], ModelSource]:
        target = folder.path() if folder.text() else None
        return partial(
            add_local_model,
            model=required(model),
            name=name.text().strip(),
            folder=target,
            precision=precision.value(),
            provider=provider.value(),
        )

    return FormDialog(
        parent,
        desk.jobs,
        title=_("Add a local model"),
        explanation=_(
            "An ONNX model stays where it is. Safetensors weights are converted. A hub name, such as "
            "microsoft/resnet-50, is downloaded, which needs a network."
        ),
        fields=[
            (_("Model"), model),
            (_("Name"), name),
            (_("Convert into"), folder),
            (_("Weight format"), precision),
            (_("Execution provider"), provider),
        ],
        action=_("Add"),
        prepare=prepare,
        done=added,
    )


def served_model_dialog(parent: QWidget, desk: Desk, added: Added) -> FormDialog[ModelSource]:
    url, served_name = line("http://192.168.1.20:8000/v1"), line(_("Needed if the server has several"))
    version, name = line(_("As the client declares it")), line(_("The name on the server"))
    key = line(_("Optional"), secret=True)

    def prepare() -> Callable[[Worker], ModelSource]:
        texts = [required(url), *(field.text().strip() for field in (name, served_name, version, key))]
        return lambda worker: add_served_model(worker, *texts)

    return FormDialog(
        parent,
        desk.jobs,
        title=_("Connect to an API"),
        explanation=_(
            "Any OpenAI-compatible chat server. A key typed here goes to the system keyring and never into the "
            "record. It can also come from the environment variable {variable}.",
            variable=KEY_VARIABLE,
        ),
        fields=[
            (_("Base URL"), url),
            (_("Model on the server"), served_name),
            (_("Declared version"), version),
            (_("API key"), key),
            (_("Name"), name),
        ],
        action=_("Add"),
        prepare=prepare,
        done=added,
    )
