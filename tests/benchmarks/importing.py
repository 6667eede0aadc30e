"""Imports a large table in each format, and prints the time and the peak memory.

python -m tests.benchmarks.importing [ROWS] [--peers] [--window]
"""

import csv
import json
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import psutil

from tests.support.command import PROGRAM
from tests.support.workbooks import write_workbook

HEADER = ["id", "题目", "A", "B", "C", "D", "答案", "能力项", "来源"]
PEERS = {
    "csv": "import pandas; pandas.read_csv(path, dtype=str, keep_default_na=False)",
    "jsonl": "import pandas; pandas.read_json(path, lines=True, dtype=False)",
    "xlsx": "import pandas; pandas.read_excel(path, dtype=str, keep_default_na=False)",
}


def make_rows(count):
    """Every question and option is different, as in a real bank."""
    chance = random.Random(0)
    text = "".join(chr(chance.randrange(0x4E00, 0x5E00)) for _character in range(1_000_000))

    def words(length):
        start = chance.randrange(len(text) - length)
        return text[start : start + length]

    return [
        [number, words(60), *(words(9) for _option in "ABCD"), chance.choice("ABCD"), chance.choice("abcd"), "题库"]
        for number in range(1, count + 1)
    ]


def write_tables(folder, rows):
    with (folder / "bank.csv").open("w", encoding="gbk", newline="") as file:
        csv.writer(file).writerows([HEADER, *rows])
    lines = (json.dumps(dict(zip(HEADER, row, strict=True)), ensure_ascii=False) for row in rows)
    (folder / "bank.jsonl").write_text("\n".join(lines), "utf-8")
    write_workbook(folder / "bank.xlsx", [HEADER, *rows], zipfile.ZIP_DEFLATED)


def measure(command):
    """Wall seconds, CPU seconds, and the peak MB of the process and its children together."""
    started, peak, cpu = time.perf_counter(), 0, {}
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
        except psutil.Error:
            pass
        time.sleep(0.02)
    errors = process.communicate()[1]
    assert process.returncode == 0, errors.decode()
    return f"{time.perf_counter() - started:5.1f} s  {sum(cpu.values()):5.1f} CPU s  {peak / 1e6:4.0f} MB"


def through_window(path, folder):
    """The longest that the window's event loop waits, from choosing the file until its items are listed."""
    from PySide6.QtWidgets import QApplication

    from app.record.workspace import Workspace
    from views.window import MainWindow

    application = QApplication.instance() or QApplication(["benchmark", "-platform", "offscreen"])
    window = MainWindow(Workspace(folder, "benchmark"))
    window.show()
    page = window.show_page("data")
    page.detail.tabs.setCurrentWidget(page.detail.items)
    dialog, pauses = page.open_import(str(path)), []

    def wait(until):
        started = last = time.perf_counter()
        while not until():
            time.sleep(0.005)
            application.processEvents()
            pauses.append(time.perf_counter() - last)
            last += pauses[-1]
        return last - started

    dialog.task.choose("45288.2/5.1.6")
    previewed = wait(lambda: dialog.items.table.rows)
    dialog.action.click()
    imported = wait(lambda: page.table.rows)
    wait(lambda: page.detail.items.items.table.rows)
    window.close()
    return f"{imported:5.1f} s  preview {previewed:.1f} s  longest pause {max(pauses) * 1000:.0f} ms"


def main():
    count = next((int(argument) for argument in sys.argv[1:] if argument.isdigit()), 100_000)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_tables(folder, make_rows(count))
        for suffix, peer in PEERS.items():
            path = folder / f"bank.{suffix}"
            command = [*PROGRAM, "data", "import", path, "--task", "commonsense", "--workspace", folder / suffix]
            print(f"{suffix:5} {count} rows, {path.stat().st_size / 1e6:.0f} MB")
            print(f"  command line           {measure(command)}", flush=True)
            if "--window" in sys.argv:
                print(f"  window                 {through_window(path, folder / f'window-{suffix}')}", flush=True)
            if "--peers" in sys.argv:
                code = f"path = {str(path)!r}; {peer}".replace(
                    "dtype=str, ", "dtype=str, encoding='gbk', ", suffix == "csv"
                )
                print(f"  pandas, reading alone  {measure([sys.executable, '-c', code])}", flush=True)


if __name__ == "__main__":
    main()
