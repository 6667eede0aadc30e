"""Each answer is worked out again here, from the item's text alone."""

import json
import re
from fractions import Fraction
from functools import cache

import jsonschema
import pytest
from lxml import etree

from engines.answers.kind import kind_of
from engines.datasets.coverage import ability_coverage
from engines.datasets.duplicates import count_duplicates
from engines.datasets.starters.suites import all_suites, find_suite, suite_named
from engines.errors import InputError
from engines.evaluation.marking import mark
from engines.evaluation.method import marking_method
from engines.models.interface import Response
from engines.settings import Settings
from engines.standards.catalogue import find_task

both_languages = pytest.mark.parametrize("language", ["zh", "en"])


@cache
def generated(name):
    return find_suite(name).generate()


@pytest.mark.parametrize("suite", all_suites(), ids=lambda suite: suite.name)
def test_a_suite_has_enough_different_items_and_its_references_are_marked_right(suite):
    dataset, task = generated(suite.name), find_task(suite.task)
    assert dataset.is_synthetic and count_duplicates(dataset.items) == 0
    assert [each.count for each in ability_coverage(task, dataset.items) if each.count and each.ability] == [200, 200]
    method = marking_method(task, dataset, Settings())[0]
    assert method.input_language == suite.language
    answers = mark(
        [(item, Response(kind_of(item, method).ideal_reply(item, method))) for item in dataset.items], method
    )
    assert {(answer.status, answer.tallies.get("correct")) for answer in answers} == {("ok", 1)}


def test_a_seed_fixes_the_items():
    assert suite_named("starter:maths-en-seed7").generate() == find_suite("maths-en", 7).generate()
    assert find_suite("maths-en", 7).generate().items != generated("maths-en").items
    assert suite_named("maths-en") is None
    with pytest.raises(InputError, match="starter:maths-zh"):
        suite_named("starter:poetry")


SOLUTIONS = {
    "change": lambda count, price, paid: paid - count * price,
    "boxes": lambda boxes, each, taken: boxes * each - taken,
    "sharing": lambda total, kept, teams: (total - kept) / teams,
    "discount": lambda price, percent: price * (100 - percent) / 100,
    "journey": lambda speed, hours, left: speed * hours + left,
    "working together": lambda first, second, total: total / (first + second),
    "comparison": lambda count, times, more: count + count * times + more,
}


@both_languages
def test_the_sums_come_out(language):
    for item in generated(f"maths-{language}").items:
        if item.ability == "a":
            expression = re.split("[:：]", item.input)[1].replace("×", "*").replace("÷", "/")
            value = eval(re.sub(r"[\d.]+", r"Fraction('\g<0>')", expression), {"Fraction": Fraction})
        else:
            numbers = [*map(Fraction, re.findall(r"\d+", item.input))]
            if (item.tags["form"], language) == ("comparison", "en"):
                numbers[1:] = numbers[:0:-1]
            value = SOLUTIONS[item.tags["form"]](*numbers)
            assert value > 0
        assert value == Fraction(item.reference), item


@both_languages
def test_every_mention_is_in_its_text_once_and_no_date_is_left_out(language):
    for item in generated(f"extraction-{language}").items:
        if item.ability == "b":
            mentions = [mention for found in item.reference.values() for mention in found]
            assert len(set(mentions)) == len(mentions) and all(mention in item.input for mention in mentions)
            assert len(re.findall(r"20\d\d", item.input)) == len(item.reference["日期" if language == "zh" else "date"])
        else:
            sentences = re.split("[.。]", item.input)[:-1]
            pairs = zip(sentences, item.reference, strict=True)
            assert all(head in sentence and tail in sentence for sentence, (head, _relation, tail) in pairs)


@both_languages
def test_a_long_text_has_its_answer_in_exactly_one_place(language):
    for item in generated(f"long-text-{language}").items:
        log, *staff, question = (part.split("\n") for part in item.input.split("\n\n"))
        (entry,) = [line for line in log if re.search(r"K\d{4}", question[0])[0] in line]
        if staff:
            listed = [re.fullmatch("(.+?)(?:在| works at )(.+?)(?:工作。|\\.)", line) for line in staff[0][1:]]
            assert [line[2] for line in listed if line[1] in entry] == [item.reference]
        else:
            assert item.reference in entry


@both_languages
def test_a_reference_document_meets_its_schema_and_says_what_the_prose_does(language):
    for item in generated(f"structured-{language}").items:
        if item.tags["format"] == "xml":
            document = etree.fromstring(item.reference)
            etree.XMLSchema(etree.fromstring(item.tags["schema"])).assertValid(document)
            values = [field.text for field in document]
        else:
            assert jsonschema.Draft202012Validator(json.loads(item.tags["schema"])).is_valid(item.reference)
            records = [item.reference, *item.reference.get("lines", [])]
            values = [str(value) for each in records for value in each.values() if type(value) in (str, int)]
            if "paid" in item.reference:
                assert item.reference["paid"] != bool(re.search("尚未|not paid", item.input))
        assert values and all(value in item.input for value in values)
