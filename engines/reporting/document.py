"""The report as an unsigned PDF."""

import io
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any

from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, KeepTogether, PageBreak, PageTemplate

from engines.evaluation import description, wording
from engines.i18n import _, current_language, using_language
from engines.metrics.metric import all_metrics
from engines.reporting import blocks
from engines.reporting.charts import interval_bars
from engines.reporting.content import ReportContent, TestSection
from engines.reporting.typesetting import (
    ALERT,
    BOLD,
    MARGIN,
    MUTED,
    REGULAR,
    RULE,
    TEXT_WIDTH,
    facts,
    grid,
    paragraph,
    printable,
    register_fonts,
)

BARS_IN_A_CHART = 24


def _moment(time: datetime) -> str:
    return time.astimezone().strftime("%Y-%m-%d %H:%M %z")


def _opening(content: ReportContent) -> Iterator[Flowable]:
    yield paragraph(_("AI model test report"), "title")
    if content.is_sample:
        yield paragraph(_("Sample report, signed by a throwaway identity. It is evidence of nothing."), "alert")
    standards = {test.method.task.standard.id: test.method.task.standard for test in content.tests}
    yield facts(
        [
            (_("Report number"), content.number),
            (_("Issued"), _moment(content.issued)),
            (_("Models tested"), ", ".join(dict.fromkeys(test.model.source.name for test in content.tests))),
            (_("Standards"), "\n".join(f"{each.designation} {each.title}" for each in standards.values())),
            (_("Prepared by"), content.operator),
            (_("Digitally signed by"), content.signer),
        ]
    )


def _summary(content: ReportContent) -> Iterator[Flowable]:
    yield paragraph(_("Results"), "heading")
    rows, bars = [], []
    for test in content.tests:
        for metric, figure in test.result.metrics.items():
            name, value = wording.metric_name(metric), wording.number(metric, figure.value)
            task, model = test.method.task.label, test.model.source.name
            rows.append(
                [str(test.number), task, model, name, str(test.result.items), value, wording.interval(metric, figure)]
            )
            if all_metrics()[metric].is_ratio and figure.value is not None:
                bars.append((f"#{test.number} {name} · {model}", figure, value))
    header = [_("Test"), _("Task"), _("Model"), _("Metric"), _("Items"), _("Result"), _("95% interval")]
    yield grid(header, rows, (1.15, 3.9, 2.8, 2.6, 1.45, 1.5, 2.7), strong=5)
    yield from _block(blocks.Bars(bars))
    yield paragraph(
        _(
            "Each result is the mean of its runs. Intervals and whiskers show the uncertainty from the choice of "
            "items, at 95%. The standards set no pass mark, so no verdict is given."
        ),
        "note",
    )


def _deviations(content: ReportContent) -> Iterator[Flowable]:
    yield paragraph(_("Deviations from the standard method"), "heading")
    rows = [
        [str(test.number), deviation.message, deviation.clause]
        for test in content.tests
        for deviation in test.result.deviations
    ]
    yield grid([_("Test"), _("Deviation"), _("Clause")], rows, (1.15, 11.35, 3.6)) if rows else paragraph(_("None."))


def _test(test: TestSection) -> Iterator[Flowable]:
    result = test.result
    rows = [
        [
            wording.metric_name(metric),
            wording.run_values(metric, figure),
            wording.number(metric, figure.value),
            wording.interval(metric, figure),
            wording.metric_method(metric, test.method),
        ]
        for metric, figure in result.metrics.items()
    ]
    header = [_("Metric"), _("Each run"), _("Mean"), _("95% interval"), _("Method")]
    heading = paragraph(f"#{test.number}  {test.method.task.label} · {test.model.source.name}", "subheading")
    details = facts(
        [
            (_("Responses"), "\n".join([wording.counts_line(result.counts), *wording.warnings_of(result)])),
            (_("Latency"), wording.latency_line(result.latency) if result.latency else ""),
            *description.model_facts(test.model),
            *description.data_facts(test.data_name, test.data_sha256, is_synthetic=test.is_synthetic),
            (_("Items"), description.draw_line(result.items, test.pool_size, test.seed)),
            *description.method_facts(test.method),
            (_("Tested"), f"{_moment(test.started)} – {_moment(test.ended)} · {test.operator}"),
            (_("Environment"), "\n".join(dict.fromkeys(map(description.environment_line, test.environments)))),
        ]
    )
    yield KeepTogether([heading, grid(header, rows, (2.5, 4.1, 1.5, 2.7, 5.3), strong=2), details])


def _block(block: blocks.Block) -> Iterator[Flowable]:
    match block:
        case blocks.Heading(text, level):
            yield paragraph(text, "heading" if level == 1 else "subheading")
        case blocks.Text(text, is_note):
            yield paragraph(text, "note" if is_note else "body")
        case blocks.Facts(rows):
            yield facts(rows)
        case blocks.Grid(header, cells, shares):
            yield grid(header, cells, shares)
        case blocks.Bars(bars, top):
            for start in range(0, len(bars), BARS_IN_A_CHART):
                yield interval_bars(bars[start : start + BARS_IN_A_CHART], top)


def _story(content: ReportContent) -> Iterator[Flowable]:
    yield from _opening(content)
    yield from _summary(content)
    yield from _deviations(content)
    yield paragraph(_("The record"), "heading")
    yield paragraph(
        _(
            "Every figure can be recomputed from the responses in the lab's workspace, whose audit chain is "
            "tamper-evident. Check this file with: hengjian verify FILE --trust ROOT.pem"
        )
    )
    yield facts([(_("Chain entries"), str(content.chain_length)), (_("Chain head"), content.chain_head)])
    yield PageBreak()
    yield paragraph(_("Tests in detail"), "heading")
    for test in content.tests:
        yield from _test(test)
    for block in content.chapters[current_language()]:
        yield from _block(block)
    yield paragraph(_("— End of report —"), "note")


def _frame_page(content: ReportContent, pages: int, canvas: Any, _document: Any) -> None:
    width, height = A4
    canvas.setStrokeColor(RULE)
    canvas.setLineWidth(0.5)
    canvas.line(MARGIN, height - MARGIN + 8, width - MARGIN, height - MARGIN + 8)
    canvas.setFillColor(MUTED)
    canvas.setFont(REGULAR, 8)
    canvas.drawString(MARGIN, height - MARGIN + 14, "衡鉴 Hengjian")
    canvas.drawRightString(width - MARGIN, height - MARGIN + 14, printable(content.number))
    canvas.drawCentredString(width / 2, MARGIN / 2, f"{canvas.getPageNumber()} / {pages}")
    if content.is_sample:
        canvas.setFillColor(ALERT)
        canvas.setFont(BOLD, 9)
        canvas.drawCentredString(width / 2, height - MARGIN + 14, "样例 SAMPLE")


def _build(content: ReportContent, pages: int) -> tuple[bytes, int]:
    story: list[Flowable] = []
    for language in content.languages:
        with using_language(language):
            story += [PageBreak(), *_story(content)]
    pdf = io.BytesIO()
    frame = Frame(MARGIN, MARGIN, TEXT_WIDTH, A4[1] - 2 * MARGIN, 0, 0, 0, 0)
    template = PageTemplate(frames=[frame], onPageEnd=partial(_frame_page, content, pages))
    document = BaseDocTemplate(pdf, pagesize=A4, pageTemplates=[template], initialFontName=REGULAR)
    document.title, document.author, document.creator = content.number, content.operator, "Hengjian"
    document.build(story[1:], canvasmaker=Canvas)
    return pdf.getvalue(), document.page


def render(content: ReportContent) -> bytes:
    register_fonts()
    return _build(content, pages=_build(content, 0)[1])[0]
