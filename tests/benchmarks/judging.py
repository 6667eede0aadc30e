"""python -m tests.benchmarks.judging: combining scores, and a cross-evaluation over servers that reply at once."""

import os
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from app.judging.preparing import JudgingOrder, answer_questions, prepare_judging
from app.judging.reading import findings_of
from app.judging.running import run_judging
from app.record.workspace import Workspace
from app.testing.preparing import Order
from app.work.worker import Worker
from tests.support.chat_server import ChatServer
from tests.support.command import hengjian
from tests.support.judging import named, peer, questions
from tests.support.panels import SUMMARY


@contextmanager
def timed(name):
    started, used = time.perf_counter(), sum(os.times()[:4])
    yield
    print(f"{name}: {time.perf_counter() - started:.2f} s, CPU {sum(os.times()[:4]) - used:.2f} s", flush=True)


def combining(folder, models, count):
    scores = np.random.default_rng(0).integers(1, 6, (models, models, count))
    rows = (f"m{judge},m{model},{question},{score}\n" for (judge, model, question), score in np.ndenumerate(scores))
    (folder / "scores.csv").write_text("judge,model,question,score\n" + "".join(rows))
    with timed(f"judge combine, {scores.size} rows"):
        hengjian("judge", "combine", folder / "scores.csv", "--json")


def crossing(folder, count):
    with ExitStack() as stack, Workspace(folder / f"workspace-{count}", "benchmark") as workspace:
        orders = []
        for name, quality in (("alpha", 4), ("bravo", 3), ("gamma", 2)):
            server = stack.enter_context(ChatServer())
            server.reply = peer(name, quality)
            orders.append(Order(task=SUMMARY, data=questions(folder, count), model=named(server, name), runs=1))
        with Worker() as worker:
            order = answer_questions(workspace, worker, orders, JudgingOrder(mode="cross"))
        with timed(f"judging, {6 * count} verdicts (the servers' time included)"), Worker() as worker:
            stored = prepare_judging(workspace, worker, order)
            run_judging(workspace, worker, stored)
        with timed("  its figures"):
            findings_of(workspace, stored)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HENGJIAN_HOME"] = scratch
        combining(Path(scratch), 3, 1)
        combining(Path(scratch), 10, 2000)
        crossing(Path(scratch), 20)
        crossing(Path(scratch), 500)
