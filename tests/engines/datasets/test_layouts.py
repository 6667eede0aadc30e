"""Tables and folders in the other shapes that people keep them in."""

import csv
import datetime
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from engines.datasets.items import Item
from engines.datasets.layout import Layout
from engines.datasets.loading import load_dataset
from engines.datasets.predictions import load_predictions
from engines.datasets.tables import delimited_table, read_table
from engines.errors import InputError
from engines.settings import Settings
from engines.standards.catalogue import find_task
from tests.support.workbooks import write_parts, write_workbook

TWO = (Item("1", "一加一？", "2"), Item("2", "二加二？", "4"))
COLUMNS = {"question": ["一加一？", "二加二？"], "answer": [2, 4]}


def load(path, content=None, task="commonsense", **layout):
    if content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_dataset(path, find_task(task), Settings(), Layout(**layout)).items


@pytest.mark.parametrize(
    "document",
    [
        COLUMNS,
        {name: dict(enumerate(cells)) for name, cells in COLUMNS.items()},
        {"columns": [*COLUMNS], "data": [*zip(*COLUMNS.values(), strict=True)]},
        {item.id: {"question": item.input, "answer": item.reference} for item in TWO},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_json_by_column_or_by_id_is_not_taken_for_one_item(tmp_path, document, indent):
    assert load(tmp_path / "a.json", json.dumps(document, indent=indent)) == TWO


def test_a_fault_in_a_json_document_is_named_by_its_line(tmp_path):
    with pytest.raises(InputError, match="row 3: this is not valid JSON"):
        load(tmp_path / "a.json", '[\n{"input": "问", "reference": 1},\n{"input": "题" "reference": 2}\n]')


@pytest.mark.parametrize(
    "content",
    [
        "input,reference\n今天天气,好\n明天".encode()[:-1],
        ("input,reference\n" + "今天天气很好，适合出门散步,好\n" * 9).encode("gbk")[:-2],
        "題目,答案\n這是什麼東西，請問你知道嗎,測試\n".encode("big5"),
        "input,reference\na,b\n".encode("utf-16-le"),
    ],
    ids=["cut UTF-8", "cut GBK", "Big5", "UTF-16 with no mark"],
)
def test_damaged_text_is_refused_and_not_read_as_another_encoding(tmp_path, content):
    with pytest.raises(InputError, match="not valid text"):
        load(tmp_path / "a.csv", content)


def test_an_instruction_or_a_passage_is_part_of_the_input(tmp_path):
    rows = "instruction,input,answer\n翻译,hello,你好\n问好,,你好\n"
    assert [item.input for item in load(tmp_path / "a.csv", rows)] == ["翻译\n\nhello", "问好"]
    assert load(tmp_path / "a.csv", "text,question,answer\n甲比乙高。,谁高？,甲\n")[0].input == "甲比乙高。\n\n谁高？"


def test_a_category_is_the_answer_only_when_classifying(tmp_path):
    assert load(tmp_path / "a.csv", "text,category\n进球了,体育\n", "text-classification")[0].reference == "体育"
    with pytest.raises(InputError, match="reference_column"):
        load(tmp_path / "a.csv")


def test_columns_can_be_chosen_under_a_title_or_with_no_header(tmp_path):
    rows, chosen = "一加一？,2\n二加二？,4\n", {"input": "问", "reference": "答"}
    assert load(tmp_path / "a.csv", "题库,\n问,答\n" + rows, columns=chosen) == TWO
    assert load(tmp_path / "a.csv", rows, has_header=False, columns={"input": "#1", "reference": "#2"}) == TWO
    assert load(tmp_path / "a.csv", "index,题目,答案\n0,一加一？,2\n0,二加二？,4\n", columns={"id": "-"})[1].id == "2"
    (tmp_path / "a.csv").write_text("Bank of 2026\nfoo,bar\nIs it?,no\n")
    assert read_table(tmp_path / "a.csv").columns == ["foo", "bar"]


def test_choices_with_no_header_keep_their_first_row(tmp_path):
    first, _second = load(tmp_path / "a.csv", "Sky?,red,blue,B\nGrass?,green,pink,A\n")
    assert first == Item("1", "Sky?", "B", {"A": "red", "B": "blue"})


@pytest.mark.parametrize("cell", ['["红", "蓝"]', "['红', '蓝']", "红|蓝", "红\n蓝", "A. 红 B. 蓝", "A、红\nB、蓝"])
def test_options_in_one_cell(tmp_path, cell):
    path = write_workbook(tmp_path / "a.xlsx", [["题目", "选项", "答案"], ["天？", cell, "B"]])
    assert load(path)[0].options == {"A": "红", "B": "蓝"}


def test_options_that_cannot_be_split_are_not_dropped(tmp_path):
    with pytest.raises(InputError, match="row 2: the options"):
        load(tmp_path / "a.csv", "题目,选项,答案\n天？,红 蓝,B\n")


def test_text_and_labels_with_no_header(tmp_path):
    items = load(tmp_path / "a.txt", '"进""球"\t"8"\n"涨停"\t"2"\n', "text-classification")
    assert items == (Item("1", '进"球', "8"), Item("2", "涨停", "2"))
    with pytest.raises(InputError, match="no header"):
        load(tmp_path / "a.txt", "进球,8\n涨停,2\n", "text-classification")


def test_stray_quotation_marks_do_not_join_tab_separated_rows(tmp_path):
    items = load(tmp_path / "a.tsv", 'input\treference\n"Go\tyes\nHe is 6"\tno\n')
    assert [item.input for item in items] == ['"Go', 'He is 6"']


@given(st.lists(st.text('ab 中",;|\t\n', min_size=1).filter(str.strip), min_size=1), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_writes_is_read_back(texts, delimiter):
    written = io.StringIO()
    rows = [["id", "input", "reference"], *([place, text, "x"] for place, text in enumerate(texts))]
    csv.writer(written, delimiter=delimiter, lineterminator="\n").writerows(rows)
    assert [cells["input"] for _number, cells in delimited_table(None, written.getvalue(), ()).rows] == texts


def test_a_workbook_with_merged_cells_dates_and_several_sheets(tmp_path):
    book = openpyxl.Workbook()
    rows = [["题库"], ["能力项", "*题目", "答案（必填）"], ["a", "何时？", datetime.date(2024, 3, 1)]]
    for row in (*rows, [None, "几点？", datetime.time(8, 30)], ["b", "对吗？", True], [None, "多少？", -7]):
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.active.merge_cells("A3:A4")
    book.active["C4"].number_format, book.active["C6"].number_format = "h:mm", "000"
    book.save(path := tmp_path / "a.xlsx")
    expected = [("a", "2024-03-01"), ("a", "8:30"), ("b", "TRUE"), ("", "-007")]
    assert [(item.ability, item.reference) for item in load(path)] == expected
    book.copy_worksheet(book.active).title = "二"
    book["二"]["B3"] = "哪天？"
    book.save(path)
    with pytest.raises(InputError, match=r"several sheets .*Sheet, 二"):
        load(path)
    assert load(path, sheet="二")[0].input == "哪天？"


HEADER = '<row><c t="inlineStr"><is><t>input</t></is></c><c t="inlineStr"><is><t>reference</t></is></c></row>'


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ('<c s="1"><v>45352</v></c>', "2024年3月1日"),
        ('<c s="2"><v>45352</v></c>', "3月1日"),
        ('<c t="s"><v>0</v></c>', "H2O\nis"),
        ("<c><v>110101199003074518</v></c>", "110101199003074518"),
        ("<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>", "0.3"),
    ],
)
def test_cells_as_chinese_excel_writes_them(tmp_path, cell, shown):
    rich = "<si><r><t>H</t></r><r><t>2</t></r><r><t>O_x000D_\nis</t></r><rPh><t>shuǐ</t></rPh></si>"
    rows = f"{HEADER}<row><c><v>1</v></c>{cell}</row>"
    assert load(write_parts(tmp_path / "a.xlsx", rows, rich, formats=(31, 58)))[0].reference == shown


def test_a_formula_in_error_is_no_answer(tmp_path):
    rows = f'{HEADER}<row r="9"><c><v>1</v></c><c t="e"><f>VLOOKUP()</f><v>#N/A</v></c></row>'
    with pytest.raises(InputError, match="row 9: a formula gives #N/A"):
        load(write_parts(tmp_path / "a.xlsx", rows))


@pytest.mark.parametrize(
    ("source", "reference", "chosen"),
    [
        ("source.en", "reference.zh", 0),
        ("test.src", "test.tgt", 1),
        ("news.en", "news.zh", 1),
        ("原文.txt", "译文.txt", 0),
    ],
)
def test_parallel_text(tmp_path, source, reference, chosen):
    (tmp_path / source).write_text("One\nTwo\n")
    (tmp_path / reference).write_bytes("第一句\r\n第二句\r\n\r\n".encode("gbk"))
    path = tmp_path / (source, reference)[chosen]
    assert load(path, task="translation") == (Item("1", "One", "第一句"), Item("2", "Two", "第二句"))
    (tmp_path / source).write_text("One\nTwo\nThree\nFour\n")
    with pytest.raises(InputError, match="numbers of lines differ"):
        load(path, task="translation")


def test_a_folder_for_each_class_of_text(tmp_path):
    for name, text in {
        "体育/1.txt": "进球了",
        "财经/1.txt": "涨停了",
        "__MACOSX/1.txt": "?",
        "财经/.old/2.txt": "?",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode("gbk"))
    expected = (Item("体育/1.txt", "进球了", "体育"), Item("财经/1.txt", "涨停了", "财经"))
    assert load(tmp_path, task="text-classification") == expected


def test_splits_are_not_taken_for_classes(tmp_path):
    for name in ("train/cat", "val/cat"):
        (tmp_path / name).mkdir(parents=True)
        Image.new("L", (4, 4)).save(tmp_path / name / "a.png")
    with pytest.raises(InputError, match="train, val"):
        load(tmp_path, task="45288.4/6.1.1")


def test_further_pictures_and_masks_follow_the_main_one(tmp_path):
    for name in "abc":
        Image.new("L", (4, 4)).save(tmp_path / f"{name}.png")
    (item,) = load(tmp_path / "a.csv", "mask,image_2,image,label\nc.png,b.png,a.png,cat\n", "45288.4/6.1.1")
    assert [(file.name, file.purpose) for file in item.media] == [("a.png", ""), ("b.png", ""), ("c.png", "mask")]


def test_outputs_are_scored_without_the_pictures_but_the_library_needs_them(tmp_path):
    path, task = tmp_path / "a.csv", find_task("45288.4/6.1.1")
    assert load(path, "file,label\nimages/a.jpg,cat\n", task.id) == (Item("images/a.jpg", reference="cat"),)
    (tmp_path / "out.csv").write_text("id,output\na,dog\n")
    (outputs,) = load_predictions(tmp_path / "out.csv", load_dataset(path, task, Settings()), task, Settings())
    assert list(outputs) == ["images/a.jpg"]
    with pytest.raises(InputError, match="is missing"):
        load(path, task=task.id, needs_media=True)
