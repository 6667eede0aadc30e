"""A program. Python with tests is run in the sandbox; the rest is left to raters."""

import ast
import os
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from engines.answers.embedded import fenced_blocks, python_tree
from engines.answers.kind import NO_ANSWER, Kind, Method, Reply, Tallies, Unread
from engines.answers.programs import PYTHON, code_in, entry_point_of, program_for, solution_of, tests_of
from engines.answers.tags import tag_of
from engines.datasets.items import DataSet, Item
from engines.errors import InputError
from engines.i18n import _
from engines.sandbox.running import Limits, run_program, sandbox_fault
from engines.standards.deviations import Deviation

MOST_AT_ONCE = 8
# HumanEval-X names the language in the id. A language column may also name the language of the question.
_IN_ID = re.compile(r"(CPP|Java|JavaScript|Go|Rust)/", re.IGNORECASE)
_SPOKEN = ("zh", "en", "zh-cn", "chinese", "english", "中文", "英文")


def language_of(item: Item) -> str:
    named = tag_of(item, "programminglanguage", "编程语言", "language", "lang", "语言")
    if named and named.lower() not in _SPOKEN:
        return named
    return found[1] if (found := _IN_ID.match(item.id)) else ""


def is_runnable(item: Item) -> bool:
    return language_of(item).lower().replace(" ", "") in PYTHON and bool(tests_of(item))


def _check_tests(item: Item, where: str) -> None:
    """Tests that could never pass, or never fail, would give a figure that says nothing of the model."""
    tree = python_tree(tests := tests_of(item))
    if not tree:
        message = _(
            "{where}: the tests are not valid Python. Name any other language in a column “language”.", where=where
        )
        raise InputError(message)
    if not re.search("assert|raise", tests):
        raise InputError(_("{where}: the tests assert nothing.", where=where))
    if program_for(item, "pass").calls_check and not entry_point_of(item):
        raise InputError(_("{where}: name the function under test in a column “entry_point”.", where=where))
    for node in [node for source in (tree, python_tree(item.input)) if source for node in ast.walk(source)]:
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for name in [node.module or ""] if isinstance(node, ast.ImportFrom) else names:
            if name.partition(".")[0] not in (*sys.stdlib_module_names, "solution"):
                message = _(
                    "{where}: it needs {name}. The sandbox has only Python's standard library.", where=where, name=name
                )
                raise InputError(message)


def prepare(method: Method, dataset: DataSet, items: Sequence[Item]) -> tuple[Method, list[Deviation]]:
    runnable = [*filter(is_runnable, items)]
    for item in runnable:
        _check_tests(item, dataset.locate(item))
    deviations = [Deviation("code_only_rated", {"count": count})] if (count := len(items) - len(runnable)) else []
    if runnable and (fault := sandbox_fault()):
        deviations.append(Deviation("no_sandbox", {"cause": fault}))
    return method, deviations


def read(reply: Reply, item: Item, method: Method) -> str | Unread:
    if is_runnable(item):
        return code_in(reply, item)
    blocks = fenced_blocks(reply.text)
    return NO_ANSWER if reply.is_cut else "\n\n".join(block.text for block in blocks) or reply.text


def compare(pairs: Sequence[tuple[Item, str | None]], method: Method) -> list[Tallies]:
    limits = Limits(method.settings.option("time_limit"), method.settings.option("memory_limit"))

    def tallies(item: Item, code: str | None) -> Tallies:
        if not is_runnable(item):
            return {}
        if not code:
            return {"passed": 0, "correct": 0}
        execution = run_program(program_for(item, code), limits)
        if execution.outcome == "not_run":
            return {"passed": 0, "not_run": 1, "fault": execution.fault}
        passed = int(execution.outcome == "passed")
        return {"passed": passed, "correct": passed} | ({} if passed else {"fault": execution.fault})

    with ThreadPoolExecutor(min(MOST_AT_ONCE, os.cpu_count() or 1)) as threads:
        return list(threads.map(lambda pair: tallies(*pair), pairs))


def _prompt_fields(item: Item, method: Method) -> dict[str, str]:
    """The tests are never shown, so the name that they call must be."""
    name, is_chinese = entry_point_of(item) if is_runnable(item) else "", method.input_language == "zh"
    naming = f"函数名须为 {name}。" if is_chinese else f"Name the function {name}."
    language = language_of(item) or ("Python" if is_runnable(item) else "")
    return {"language": f"{language} " if language else "", "naming": naming if name not in item.input else ""}


KIND = Kind(
    prepare=prepare,
    prompt_fields=_prompt_fields,
    read=read,
    compare=compare,
    ideal_reply=lambda item, method: solution_of(item),
    needs_reference=False,
    is_excerpt=True,
)
