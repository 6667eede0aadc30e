"""Totals, notes, licences and the like, which stand beside the items."""

import pytest
from PIL import Image

from engines.datasets.loading import load_dataset
from engines.datasets.predictions import load_predictions
from engines.errors import InputError
from engines.settings import Settings
from engines.standards.catalogue import find_task


def write(folder, files):
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (4, 4)).save(path) if name.endswith(".png") else path.write_text(text, "utf-8")
    return path


def load(path, task="maths", **settings):
    return load_dataset(path, find_task(task), Settings(**settings))


@pytest.mark.parametrize(
    "table",
    [
        "题目,答案\na,2\nb,5\n合计,7",
        "题目,答案\na,2\nb,5\n合 计：,共2题\n备注：内部使用,",
        "question,answer\na,2\nb,5\nAverage,3.5\nTOTAL,7",
        "序号,题目,答案,得分\n1,a,2,1\n2,b,5,0\n总计,,—,50%\n制表人：甲,,审核人：乙,",
        "序号,题目,答案,分值\n1,a,2,10\n小计,,,10\n2,b,5,20\n小计,,,20\n,合计,,30",
        "题目,答案\na,2\nb,5\n共2题,",
    ],
)
def test_totals_and_closing_notes_are_no_items(tmp_path, table):
    items = load(write(tmp_path, {"sums.csv": table})).items
    assert [(item.input, item.reference) for item in items] == [("a", "2"), ("b", "5")]


@pytest.mark.parametrize(
    "table", ["input,reference\na,2\nTotal,合计", "id,input,reference\n1,a,2\n2,Total,9", "input,reference\nSum,9\na,2"]
)
def test_an_item_may_say_total(tmp_path, table):
    assert len(load(write(tmp_path, {"items.csv": table})).items) == 2


def test_a_total_that_may_be_an_item_is_refused(tmp_path):
    with pytest.raises(InputError, match="row 4: this looks like a row of totals"):
        load(write(tmp_path, {"sums.csv": "input,reference\na,2\nb,5\nTotal,9"}))


def test_a_folder_gives_its_one_data_file(tmp_path):
    beside = {"LICENSE.txt": "MIT", "README.md": "News", "card.json": '{"rows": 2}', "class.txt": "sport\ngame"}
    write(tmp_path, beside | {"news.txt": "Goal\t0\nLevel up\t1"})
    found = load(tmp_path, "text-classification")
    assert ([item.input for item in found.items], found.classes) == (["Goal", "Level up"], ("sport", "game"))
    write(tmp_path, {"more.txt": "Match\t0"})
    with pytest.raises(InputError, match=r"choose one .*: more\.txt, news\.txt"):
        load(tmp_path, "text-classification")
    write(tmp_path, {"sums.json": '[{"question": "1+1", "answer": 2}]'})
    assert [item.input for item in load(tmp_path).items] == ["1+1"]


def test_the_parts_of_a_set_are_not_its_classes(tmp_path):
    write(tmp_path, {"JPEGImages/a.png": "", "SegmentationClass/a.png": ""})
    with pytest.raises(InputError, match="no items"):
        load(tmp_path, "45288.4/6.1.1")


def test_a_folder_name_is_no_caption_and_pictures_alone_can_be_rated(tmp_path):
    write(tmp_path, {"monday/a.png": "", "tuesday/b.png": ""})
    with pytest.raises(InputError, match="no items"):
        load(tmp_path, "45288.2/5.2.10")
    (item,) = load(tmp_path / "monday", "45288.2/5.2.10").items
    assert (item.id, item.reference, item.media[0].kind) == ("a.png", None, "image")


def outputs(folder, name, text, **settings):
    data = load(write(folder, {"data.csv": "id,text,label\n1,a,cat\n2,b,dog"}), "text-classification", **settings)
    runs = load_predictions(write(folder, {name: text}), data, find_task("text-classification"), Settings())
    return [{item: response.output for item, response in run.items()} for run in runs]


def test_outputs_in_other_usual_shapes(tmp_path):
    plain = [{"1": "cat", "2": "cat"}]
    assert outputs(tmp_path, "a.json", '{"2": "cat", "1": "cat"}') == plain
    assert outputs(tmp_path, "a.csv", "编号,预测值\n1.0,cat\n2.0,cat") == plain
    ranked = outputs(tmp_path, "a.csv", "id,Top-2,Top-1\n1,dog,cat\n2,,dog")
    assert ranked == [{"1": '["cat","dog"]', "2": '["dog"]'}]


def test_outputs_that_would_be_misread_are_refused(tmp_path):
    with pytest.raises(InputError, match="row 4: some rows name their run"):
        outputs(tmp_path, "a.csv", "id,run,output\n1,1,cat\n2,1,dog\n1,,cat")
    with pytest.raises(InputError, match="the outputs number the classes"):
        outputs(tmp_path, "a.csv", "id,output\n1,0\n2,1")
    assert outputs(tmp_path, "a.csv", "id,output\n1,0\n2,1", classes="cat,dog") == [{"1": "0", "2": "1"}]


def test_a_second_header_is_no_item(tmp_path):
    (item,) = load(write(tmp_path, {"sums.csv": "题目,答案\nQuestion,Answer\na,2"})).items
    assert item.input == "a"
    assert len(load(write(tmp_path, {"words.csv": "原文,译文\n问题,question\na,b"})).items) == 2
