"""Issuing a signed report on finished tests."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import ClassVar

from filelock import FileLock

from app.record.records import Record, Stored
from app.record.workspace import Workspace
from app.testing.outcomes import Standing, standing_of
from app.testing.records import Launch, Test
from app.work.worker import Worker
from engines.discovery import modules_of
from engines.errors import InputError
from engines.files import write_atomically
from engines.i18n import Language, _, using_language
from engines.reporting.blocks import Block
from engines.reporting.content import ReportContent, TestSection
from engines.reporting.identities import Identity


class Report(Record, frozen=True, kw_only=True):
    KIND: ClassVar[str] = "report"
    number: str
    tests: tuple[int, ...]
    sha256: str  # of the signed file, which is kept as evidence
    signer: str
    is_sample: bool


def _section(workspace: Workspace, standing: Standing) -> TestSection:
    test = standing.test.value
    if not (standing.outcome and standing.result and standing.result.complete):
        raise InputError(_("Test {number} is not complete, so it cannot be reported.", number=test.number))
    launches = workspace.all(Launch, standing.test.id)
    return TestSection(
        number=test.number,
        model=test.model,
        method=test.method,
        result=standing.result,
        data_name=standing.data.name,
        data_sha256=standing.data.sha256,
        pool_size=standing.data.size,
        is_synthetic=standing.data.is_synthetic,
        seed=test.seed,
        operator=", ".join(dict.fromkeys(launch.operator for launch in launches)),
        started=launches[0].time,
        ended=standing.outcome.time,
        environments=tuple(launch.value.environment for launch in launches),
    )


def _chapters(workspace: Workspace, standings: list[Standing], language: Language) -> list[Block]:
    modules = sorted(modules_of("app.reports.chapters"), key=lambda module: module.ORDER)
    with using_language(language):
        return [block for module in modules for block in module.blocks(workspace, standings)]


def _render_and_sign(content: ReportContent, identity: Identity) -> bytes:
    from engines.reporting.document import render
    from engines.reporting.signing import sign

    return sign(render(content), identity)


def issue_report(
    workspace: Workspace,
    worker: Worker,
    tests: Sequence[Stored[Test]],
    identity: Identity,
    languages: Sequence[Language],
    *,
    is_sample: bool = False,
) -> Stored[Report]:
    if not tests:
        raise InputError(_("There is no complete test to report."))
    (workspace.folder / "locks").mkdir(exist_ok=True)
    with FileLock(workspace.folder / "locks" / "reports"):  # Numbers are consecutive.
        issued = datetime.now(UTC).astimezone()
        standings = [standing_of(workspace, test) for test in tests]
        sections = tuple(_section(workspace, standing) for standing in standings)
        chapters = {language: _chapters(workspace, standings, language) for language in languages}
        chain_length, chain_head = workspace.chain_head()
        content = ReportContent(
            number=f"{'SAMPLE' if is_sample else 'HJ'}-{issued.year}-{len(workspace.all(Report)) + 1:04}",
            issued=issued,
            operator=workspace.operator,
            signer=identity.name,
            is_sample=is_sample,
            languages=tuple(languages),
            chain_length=chain_length,
            chain_head=chain_head,
            tests=sections,
            chapters=chapters,
        )
        sha256 = workspace.evidence.put(worker.call(_render_and_sign, content, identity))
        report = Report(
            number=content.number,
            tests=tuple(test.id for test in tests),
            sha256=sha256,
            signer=identity.name,
            is_sample=is_sample,
        )
        with workspace.change("issue report") as change:
            change.add_evidence([sha256])
            return change.add(report)


def save_report(workspace: Workspace, report: Report, path: Path) -> None:
    write_atomically(path, workspace.evidence.get(report.sha256))
