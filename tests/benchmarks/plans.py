"""What a plan costs apart from its model: checking, freezing, running and resuming, on a server that answers at once.

Usage: python -m tests.benchmarks.plans [--tasks 5] [--items 200] [--pool 100000]
The first task draws from a large pool. The same tests as one command each stand beside the plan's single command.
"""

import argparse
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from app.commissions.conformance import conformance_of
from app.commissions.plan_export import plan_text
from app.commissions.records import PlannedTask, Terms
from app.commissions.surveying import survey_all
from app.work.worker import Worker
from tests.support.chat_server import ChatServer
from tests.support.command import hengjian
from tests.support.files import write_sums
from tests.support.plans import BASIC, DETAILS, REASONS


@contextmanager
def timed(name):
    started = time.perf_counter()
    yield
    print(f"{name:<44}{time.perf_counter() - started:8.3f} s")


def main():
    parser = argparse.ArgumentParser()
    for name, default in (("--tasks", 5), ("--items", 200), ("--pool", 100_000)):
        parser.add_argument(name, type=int, default=default)
    sizes = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ChatServer() as server:
        folder = Path(scratch)
        pools = [sizes.pool, *(sizes.items + number for number in range(1, sizes.tasks))]
        files = [write_sums(folder / f"{size}.jsonl", size) for size in pools]
        tasks = tuple(PlannedTask(task=BASIC, data=str(file), sample=sizes.items) for file in files)
        terms = Terms(model_type="text", models=(server.source,), tasks=tasks, reasons=REASONS)
        (plan := folder / "plan.toml").write_text(plan_text(DETAILS, terms), "utf-8")
        with Worker() as worker, timed("Reading the data for the live check"):
            surveys = survey_all(None, worker, terms)
        with timed("The live check after an edit"):
            conformance_of(terms, surveys)
        with timed(f"run PLAN.toml ({sizes.tasks * sizes.items * 3} calls)"):
            hengjian("run", plan, "--workspace", folder / "plan")
        with timed("The same again (stored)"):
            hengjian("run", plan, "--workspace", folder / "plan")
        with timed("The same tests, one command each"):
            for file in files:
                single = ("--task", BASIC, "--data", file, "--sample", sizes.items, "--model", server.url)
                hengjian("run", *single, "--workspace", folder / "single")


if __name__ == "__main__":
    main()
