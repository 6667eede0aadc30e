"""`python -m tests.benchmarks.reports`: a report of about 100 pages on 28,800 responses, and what follows it.

The peer is ReportLab's own tables and paragraphs on the same blocks, with no cover, charts or PDF/A.
"""

import io
import random
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from xml.sax.saxutils import escape

import psutil
from pypdf import PdfReader
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from app.record.backup import back_up
from app.record.workspace import Workspace
from app.reports.archive import write_archive
from app.reports.checking import verify
from app.reports.composing import compose
from app.reports.exporting import export_results
from app.reports.subject import gather
from app.testing.preparing import Order, prepare_test
from app.testing.running import run_test
from app.work.worker import Worker
from engines.findings import all_passed
from engines.models.interface import ModelSource
from engines.models.sources import IMPORTED
from engines.reporting import blocks
from engines.reporting.document import render
from engines.reporting.typesetting import REGULAR, TEXT_WIDTH, printable
from tests.support.files import write_jsonl, write_sums
from tests.support.reports import issue, set_up_lab

TESTS, ITEMS, RUNS = 96, 100, 3


@contextmanager
def timed(name):
    def cpu():
        process = psutil.Process()
        return sum(sum(each.cpu_times()[:4]) for each in (process, *process.children()))

    start, start_cpu = time.perf_counter(), cpu()
    yield
    print(f"{name:<52}{time.perf_counter() - start:6.2f} s  (CPU {cpu() - start_cpu:.2f} s)")


def scored_tests(workspace, folder):
    chance, tests = random.Random(0), []
    with Worker() as worker:
        for number in range(TESTS):
            data = write_sums(folder / f"sums{number % 10}.jsonl", ITEMS + number % 10)
            rows = (
                {"id": f"q{item}", "run": run + 1, "output": f"Answer: {item + 100 * (chance.random() < 0.8)}"}
                for run in range(RUNS)
                for item in range(ITEMS)
            )
            outputs = str(write_jsonl(folder / "outputs.jsonl", rows))
            model = ModelSource(kind=IMPORTED, name=f"model {number}", location=outputs)
            task = ("maths", "question-answering")[number // 10 % 2]
            tests.append(prepare_test(workspace, worker, Order(task=task, data=data, model=model)))
            run_test(workspace, worker, tests[-1])
    return tests


def with_reportlabs_flowables(document):
    style = ParagraphStyle("cell", fontName=REGULAR, fontSize=8.5, leading=12.5, wordWrap="CJK")

    def paragraph(text):
        return Paragraph(escape(printable(text)).replace("\n", "<br/>"), style)

    story = []
    for block in (block for part in document.parts for block in part.blocks):
        if isinstance(block, blocks.Grid | blocks.Facts) and block.rows:
            rows = [block.header, *block.rows] if isinstance(block, blocks.Grid) else block.rows
            shares = block.shares if isinstance(block, blocks.Grid) else (1, 4)
            widths = [TEXT_WIDTH * share / sum(shares) for share in shares]
            story.append(Table([[*map(paragraph, row)] for row in rows], widths, [None] * len(rows), repeatRows=1))
        elif isinstance(block, blocks.Text | blocks.Heading):
            story.append(paragraph(block.text))
    SimpleDocTemplate(io.BytesIO()).build(story)


def main():
    with tempfile.TemporaryDirectory() as scratch, Workspace(Path(scratch) / "workspace", "benchmark") as workspace:
        folder, roots = Path(scratch), [set_up_lab(workspace)]
        tests = scored_tests(workspace, folder)
        with Worker() as worker:
            with timed("Prepare, review and approve, from a cold start"):
                entry, report = issue(workspace, worker, tests, languages=("zh", "en"))
            print(f"Pages: {len(PdfReader(report).pages)}")
            with timed("Export to XLSX, with every response"):
                export_results(workspace, worker, tests, folder / "results.xlsx")
        document = compose(gather(workspace, entry.request, entry.draft.value.basis))
        render(document)
        with timed("Rendering alone"):
            render(document)
        with timed("Peer: ReportLab's flowables"):
            with_reportlabs_flowables(document)
        with timed("Verify the report"):
            assert all_passed(verify(report, roots))
        with timed("Write the evidence archive"):
            write_archive(workspace, entry, folder / "evidence.zip")
        with timed("Recompute every figure from it"):
            assert all_passed(verify(folder / "evidence.zip", roots))
        with timed("Back up and verify the workspace"):
            assert all_passed(back_up(workspace, folder / "backup.zip"))


if __name__ == "__main__":
    main()
