"""Phones and other terminals (T/TAF 254)."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.commands.tests import NumberArgument
from app.cli.session import WorkspaceOption, columns, open_workspace, show
from engines.errors import InputError
from engines.i18n import _

Features = Annotated[
    list[str] | None,
    typer.Option(metavar="CLAUSES[=NOTE]", help=_("Test items by clause, with commas between, or “all”.")),
]


def record(
    name: Annotated[str, typer.Argument(help=_("The name to register it under."))],
    model: Annotated[str | None, typer.Option(help=_("Device model"))] = None,
    serial: Annotated[str | None, typer.Option(help=_("Serial number"))] = None,
    system: Annotated[str | None, typer.Option(help=_("System version"))] = None,
    apps: Annotated[str | None, typer.Option(help=_("App versions"))] = None,
    network: Annotated[str | None, typer.Option(help=_("Network state"))] = None,
    photo: Annotated[list[Path] | None, typer.Option(help=_("A photo of the device"))] = None,
    supported: Features = None,
    not_supported: Features = None,
    not_tested: Features = None,
    folder: WorkspaceOption = None,
) -> None:
    from msgspec.structs import replace

    from app.devices.records import SUPPORT_NAMES, Device, Feature, devices
    from app.devices.registering import device_facts, device_tasks, find_feature, save_device
    from app.work.worker import Worker
    from engines.datasets.items import Media

    features: dict[str, Feature] = {}
    for support, listed in zip(SUPPORT_NAMES, (supported, not_supported, not_tested), strict=True):
        for clauses, _sign, note in (each.partition("=") for each in listed or []):
            feature = Feature(support, note.strip())
            if clauses.strip().lower() == "all":  # Items that are named keep their own state.
                features = {task.id: feature for task in device_tasks()} | features
            else:
                features |= {find_feature(name).id: feature for name in clauses.replace("，", ",").split(",")}
    given = {"model": model, "serial": serial, "system": system, "apps": apps, "network": network}
    photos = tuple(Media("image", path.name, str(path.absolute())) for path in photo or [])
    with open_workspace(folder, create=True) as workspace, Worker() as worker:
        before = devices(workspace).get(name, Device(name=name, model=""))
        device = replace(before, **{key: value for key, value in given.items() if value is not None})
        device = replace(device, photos=photos or before.photos, features=before.features | features)
        device = save_device(workspace, worker, device)
    declared = [(f"{task.clause} {task.name}", str(device.features.get(task.id, "—"))) for task in device_tasks()]
    show(device, lambda: columns([*device_facts(device), *declared]))


def compare(
    names: Annotated[list[str] | None, typer.Argument(help=_("The devices; all if none is named."))] = None,
    folder: WorkspaceOption = None,
) -> None:
    from app.devices.comparing import compare_workspace

    with open_workspace(folder) as workspace:
        found = compare_workspace(workspace, names or [])
    if unknown := [name for name in names or [] if not any(each.startswith(name) for each in found.devices)]:
        raise InputError(_("There is no device “{name}”.", name=unknown[0]))
    rows = [
        [line.item, line.data, line.indicator, *(" ".join(cell.split()) for cell in line.cells)] for line in found.lines
    ]
    show(found, lambda: columns([[_("Test item"), _("Data"), _("Metric"), *found.devices], *rows]))


def classes(number: NumberArgument, folder: WorkspaceOption = None) -> None:
    from app.devices.comparing import class_header, class_rows
    from app.testing.outcomes import find_test, standing_of

    with open_workspace(folder) as workspace:
        rows = [class_header(), *class_rows(workspace, standing_of(workspace, find_test(workspace, number)))]
    show(rows, lambda: columns(rows))


def mix(
    data: Annotated[Path, typer.Option(help=_("Speech with its transcripts."))],
    snr: Annotated[float, typer.Option(help=_("Signal-to-noise ratio (dB)"))],
    out: Annotated[Path, typer.Option(metavar="DIR", help=_("Where to write the files."))],
    noise: Annotated[str, typer.Option(help=_("pink, white, or a sound file"))] = "pink",
    seed: Annotated[int, typer.Option(min=0, help=_("Seed"))] = 0,
) -> None:
    from app.devices.mixing import mix_noise
    from app.work.worker import Worker

    with Worker() as worker:
        done = mix_noise(worker, data, noise, snr, out, seed)
    show({"data": out}, lambda: [done])


def frames(
    recording: Path,
    first: Annotated[int | None, typer.Argument(help=_("The start frame. Frames count from 1."))] = None,
    last: Annotated[int | None, typer.Argument(help=_("The end frame."))] = None,
) -> None:
    from engines.terminals.frames import frame_times, timing_of

    times = frame_times(recording)
    if first is None:
        show(times, lambda: [f"{number}\t{time:.6f}" for number, time in enumerate(times, 1)])
    else:
        timing = timing_of(times, first, first if last is None else last, recording.name)
        show(timing, lambda: [str(timing)])


def register(program: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help=_("Test phones and other terminals against T/TAF 254."))
    group.command(help=_("Record a device and its declared features, or change or show its record."))(record)
    group.command(help=_("Show devices' results side by side."))(compare)
    group.command(help=_("Show a test's figures for each class or type of intent."))(classes)
    group.command(help=_("Mix speech with noise at a set ratio, as a new data set."))(mix)
    group.command(help=_("List a recording's frame times, or give the time between two frames."))(frames)
    program.add_typer(group, name="devices")
