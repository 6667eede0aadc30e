"""The public data sets' ordinary tables, as they are published. The counts are their publishers'."""

import pytest

from engines.datasets.loading import load_dataset
from engines.errors import InputError
from engines.evaluation.method import marking_method
from engines.files import read_text
from engines.settings import Settings
from engines.standards.catalogue import find_task
from tests.support.shared import DATA, needs_data

pytestmark = needs_data


@pytest.mark.parametrize(
    ("path", "task", "count", "first_id", "start", "reference"),
    [
        ("cmmlu", "question-answering", 656, "chinese_driving_rule/0", "《中华人民共和国", "B"),
        ("cmmlu/dev/logical.csv", "commonsense", 5, "0", "", None),
        ("gaokao-mcq/gpt-4-0314_2010-2022_History_MCQs.json", "question-answering", 287, "0", "", None),
        ("gsm8k", "maths", 1319, "1", "Janet", None),
        ("gsm8k/example_model_solutions.first250.jsonl", "maths", 250, "1", "Janet", None),
        ("humaneval/HumanEval.jsonl.gz", "45288.2/5.2.7", 164, "HumanEval/0", "from typing", None),
        ("asap-sentiment/dev_sample.csv", "text-classification", 100, "28729", "【正新", None),
        ("thucnews-titles/dev.100_per_class.txt", "text-classification", 1000, "1", "体验2D", "8"),
        ("wmt22/en-zh", "translation", 2037, "1", "", None),
        ("wmt22/zh-en/source.zh", "translation", 1875, "1", "", None),
        ("vicuna80-judge/vicuna_questions.jsonl", "45288.2/5.2.5", 80, "1", "How can I", ""),
        ("imagenet-photos", "45288.4/6.1.1", 200, "images/0c7ac4a8c9dfa802.jpg", "", "dung_beetle"),
    ],
)
def test_a_published_table_is_read_as_it_is(path, task, count, first_id, start, reference):
    dataset = load_dataset(DATA / path, find_task(task), Settings())
    marking_method(find_task(task), dataset, Settings())
    first = dataset.items[0]
    assert (len(dataset.items), first.id) == (count, first_id)
    assert first.input.startswith(start) and (first.input or first.media)
    assert reference in (None, first.reference)


def test_text_with_encoded_surrogates_is_refused():
    with pytest.raises(InputError, match="not valid text"):
        read_text(DATA / "weibo-ner" / "weiboNER.conll.dev")


def test_a_folder_of_splits_is_not_run_together():
    with pytest.raises(InputError, match=r"choose one .* dev_sample.csv, train_sample.csv"):
        load_dataset(DATA / "asap-sentiment", find_task("text-classification"), Settings())
