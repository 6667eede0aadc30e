"""No reply breaks a reader, or makes it slow."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines.answers.kind import Reply
from engines.answers.programs import code_in, program_for
from engines.datasets.items import Item
from tests.support.marking import marked

ITEMS = {
    "typed": ("extraction", Item("1", "张伟", {"人名": ["张伟"]})),
    "keywords": ("extraction", Item("1", "张伟", ["张伟"])),
    "relations": ("extraction", Item("1", "a b", [{"subject": "a", "predicate": "p", "object": "b"}])),
    "label": ("text-classification", Item("1", "…", "a")),
    "labels": ("text-classification", Item("1", "…", ["a", "b"])),
    "words": ("text-classification", Item("1", "张伟来", "张伟 来")),
    "tags": ("text-classification", Item("1", "张伟来", "张伟/nr 来/v")),
    "dialogue": ("dialogue", Item("1", '["a", "b"]')),
    "json": ("structured-output", Item("1", "…", "[1]", tags={"schema": '{"items": {"multipleOf": 2}}'})),
    "xml": ("structured-output", Item("1", "…", "<a/>")),
}
PIECES = [
    "[",
    "]",
    "{",
    "}",
    '"a"',
    '"人名"',
    '"text"',
    '"type"',
    '"start"',
    ":",
    ",",
    "1",
    "null",
    "张伟",
    "/",
    " ",
    "\n",
]
PIECES += ["```", "<a>", "</a>", "(", ")", "[]", "{}", "def f():", "答案:", '"']
values = st.recursive(
    st.sampled_from([None, 1, True, "a", "张伟", ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["人名", "text", "type", "start", "end", "role", "label"]), inner, max_size=4)
    ),
    max_leaves=6,
)
replies = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | values.map(repr)
STUB = Item("1", 'def f():\n    """Doc."""\n', tags={"test": "assert f()"})


def read_code(output):
    code = code_in(Reply(output.strip()), STUB)
    return program_for(STUB, code) if code and isinstance(code, str) else None


@given(replies)
def test_no_reply_breaks_a_reader(output):
    for task, item in ITEMS.values():
        assert marked(task, [item], [output])[0].status in ("ok", "unanswered")
    assert (program := read_code(output)) is None or program.parts


@pytest.mark.parametrize("piece", ["[", "[]", '"', "a/", "a", "a,", "(", " ", "\n", "```\n", "a: ", "def f():\n"])
def test_a_huge_repetitive_reply_is_read_in_linear_time(piece):
    output, started = f"x{piece * (30_000 // len(piece))}x", time.process_time()
    for task, item in ITEMS.values():
        marked(task, [item], [output])
    read_code(output)
    assert time.process_time() - started < 10  # Quadratic reading would take minutes.
