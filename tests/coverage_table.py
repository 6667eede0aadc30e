"""Writes docs/coverage.md from the catalogue: `python -m tests.coverage_table`."""

from itertools import groupby
from pathlib import Path

from engines.standards.catalogue import all_tasks

PAGE = Path(__file__).parent.parent / "docs" / "coverage.md"


def coverage_table():
    lines = [
        "# Coverage",
        "",
        "Every task, by clause. `python -m tests.coverage_table` writes this page from the catalogue.",
    ]
    for designation, tasks in groupby(all_tasks(), key=lambda task: task.standard.designation):
        lines += [
            "",
            f"## {designation}",
            "",
            "| Task | 名称 | Name | From → to | Metrics | Rubric |",
            "|" + " --- |" * 6,
        ]
        for task in tasks:
            metrics = ", ".join(task.metrics)
            cells = [
                task.id,
                task.name.zh,
                task.name.en,
                f"{', '.join(task.inputs)} → {task.output}",
                metrics,
                task.rubric,
            ]
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(coverage_table(), "utf-8")
