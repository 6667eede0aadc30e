import csv
import re
import subprocess

from msgspec.structs import replace
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from app.reports.exporting import export_results
from app.testing.preparing import Order, prepare_test
from app.testing.running import run_test
from tests.support.files import write_sums
from tests.support.reports import issue, pdf_text, set_up_lab

NAME = '=HYPERLINK("x") <b>模型</b> & <img src="x"/> 😀'
LONG = "长文本😀，" * 7998 + "Answer: 101"


def test_markup_a_formula_an_emoji_and_a_long_reply(workspace, worker, server, tmp_path):
    replies = {0: "=1+1", 1: LONG, 2: "#N/A", 3: "\x1b[31m_x0041_\r\n<b>"}
    server.reply = lambda prompt: replies[int(re.search(r"is (\d)", prompt)[1])]
    order = Order(
        task="maths", data=write_sums(tmp_path / "s.jsonl", 4), model=replace(server.source, name=NAME), runs=1
    )
    test = prepare_test(workspace, worker, order)
    run_test(workspace, worker, test)

    for name in ("r.xlsx", "r.csv"):
        export_results(workspace, worker, [test], tmp_path / name)
    book = load_workbook(tmp_path / "r.xlsx")
    assert {cell.data_type for sheet in book for row in sheet for cell in row} <= {"s", "n", "b"}
    result = dict(zip(*book["Results"].values, strict=True))
    assert (result["Model"], result["Mean"], result["n"]) == (NAME, 0.25, 4)
    outputs = [[unescape(part) for part in row[8:] if part] for row in list(book["Responses"].values)[1:]]
    assert ["".join(parts) for parts in outputs] == list(replies.values())
    assert all(len(part.encode("utf-16-le")) <= 2 * 32767 for part in outputs[1])
    (row,) = csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines())
    assert (row["Model"], row["Mean"]) == (f"'{NAME}", "0.25")

    set_up_lab(workspace)
    path = issue(workspace, worker, [test], remarks=LONG, languages=("zh",))[1]
    text = pdf_text(path).replace(" ", "")
    assert NAME.replace("😀", "[U+1F600]").replace(" ", "") in text
    assert text.count("[U+1F600]，") == 7998
    assert "Answer:101" in text
    lines = subprocess.check_output(["pdftotext", "-raw", path, "-"], text=True)
    assert not re.search("^[，。、；：？！）》”]", lines, re.MULTILINE)
