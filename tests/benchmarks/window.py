"""How soon the window appears, and how each page and each tab of Results opens on a large record.

Usage: python -m tests.benchmarks.window [--responses 200000] [--tests 2] [--keep DIR]
"Opens" is until it is painted, "filled" until its background work ends, and "stall" the longest that the event loop
waited. "CPU" is the most that the GUI thread itself worked in one such wait, which a busy machine does not inflate.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from app.record.workspace import Workspace
from app.testing.outcomes import record_outcome
from app.testing.preparing import Order, prepare_test
from app.testing.responses import Marked, add_responses
from app.work.worker import Worker
from engines.evaluation.marking import Answer
from engines.models.interface import Response
from tests.support.chat_server import ChatServer
from tests.support.command import ROOT
from tests.support.files import write_jsonl

RUNS = 3
_LEAVE_WHEN_SHOWN = """
import os, sys
from PySide6.QtWidgets import QApplication, QMainWindow
QApplication.exec = lambda *_: (QApplication.processEvents(), os._exit(0))
"""
EMPTY = _LEAVE_WHEN_SHOWN + "application = QApplication([]); window = QMainWindow(); window.show(); application.exec()"
OURS = _LEAVE_WHEN_SHOWN + "import main; main.main()"


def reply(chance, run, item, skill):
    is_right = random.Random(item).random() * 0.8 + chance.random() * 0.2 < skill - item % 4 * 0.05
    value = str(item + 100 * is_right)
    response = Response(f"The sum is {value}.\nAnswer: {value}", seconds=chance.lognormvariate(-1, 0.4), alone=True)
    return Marked(run, item, response, Answer("ok", value, tallies={"correct": int(is_right)}))


def fill(folder, responses, tests):
    """Made-up replies go straight into the record."""
    count, chance = -(-responses // (tests * RUNS)), random.Random(0)
    rows = (
        {"id": f"q{n}", "input": f"What is {n} + 100?", "reference": n + 100, "ability": "abcd"[n % 4], "level": n % 5}
        for n in range(count)
    )
    with Workspace(folder, "benchmark") as workspace, Worker() as worker, ChatServer() as server:
        data = write_jsonl(folder / "sums.jsonl", rows)
        for number in range(tests):
            model = replace(server.source, name=f"model-{number}", declared_version=str(number))
            test = prepare_test(workspace, worker, Order(task="maths", data=data, model=model, runs=RUNS))
            skill = 0.75 + number % 5 * 0.03
            for run in range(1, RUNS + 1):
                add_responses(workspace, test.id, [reply(chance, run, item, skill) for item in range(count)])
            record_outcome(workspace, worker, test)


def launch_seconds(script, *arguments):
    def once():
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", script, *arguments], cwd=ROOT, check=True, capture_output=True)
        return time.perf_counter() - started

    return min(once() for _time in range(3))


def measure(window, name, action):
    from PySide6.QtCore import QEventLoop, QTimer

    loop, timer, ticks = QEventLoop(), QTimer(interval=2), []

    def tick():
        ticks.append((time.perf_counter(), time.thread_time()))

    def wait():
        tick()
        if window.desk.jobs.is_idle and len(ticks) > 4:
            loop.quit()

    tick()
    action()
    window.repaint()
    tick()
    timer.timeout.connect(wait)
    timer.start()
    loop.exec()
    timer.stop()
    waits = [(after[0] - before[0], after[1] - before[1]) for before, after in pairwise(ticks)]
    figures = (waits[0][0], ticks[-1][0] - ticks[0][0], *map(max, zip(*waits, strict=True)))
    print(f"{name:<34}" + "".join(f"{seconds * 1000:9.0f}" for seconds in figures), flush=True)


def measure_pages(folder):
    from PySide6.QtWidgets import QApplication

    from views.application import collect_garbage_on_this_thread
    from views.kit.theme import apply_theme
    from views.pages import PAGES
    from views.window import MainWindow

    application = QApplication([])
    apply_theme(application)
    collect_garbage_on_this_thread(application)
    window = MainWindow(Workspace(folder, "benchmark"))
    print(f"{'ms':<34}{'opens':>9}{'filled':>9}{'stall':>9}{'CPU':>9}")
    measure(window, "window", window.show)
    for name in dict.fromkeys(["results", *(name for name, *_rest in PAGES)]):
        measure(window, name, lambda name=name: window.show_page(name))
    measure(window, "results, again", lambda: window.show_page("results"))
    page = window.show_page("results")
    for place in (*range(1, page.tabs.count()), 0):
        measure(window, f"  {page.tabs.tabText(place)}", lambda place=place: page.tabs.setCurrentIndex(place))
    browser = page.browser
    measure(window, "  Item by item, again", lambda: page.tabs.setCurrentWidget(browser))
    measure(window, "    the last row", lambda: browser.table.selectRow(len(browser.table.rows) - 1))
    measure(window, "    a filter", lambda: browser.filter.setCurrentIndex(2))
    measure(window, "    a search", lambda: (browser.search.setText("is 77"), browser.search.returnPressed.emit()))
    window.desk.close()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--responses", type=int, default=200_000)
    parser.add_argument("--tests", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a folder in which the workspace is kept for the next time")
    options = parser.parse_args()
    if not os.environ.get("DISPLAY") and sys.platform == "linux":
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HENGJIAN_HOME"] = scratch
        folder = options.keep or Path(scratch) / "workspace"
        if not folder.exists():
            fill(folder, options.responses, options.tests)
        empty, ours = launch_seconds(EMPTY), launch_seconds(OURS, "--workspace", folder)
        print(f"First window {ours:.2f} s; an empty Qt window {empty:.2f} s; {ours / empty:.1f} times as long")
        measure_pages(folder)


if __name__ == "__main__":
    main()
