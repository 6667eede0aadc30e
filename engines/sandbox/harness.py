"""Runs inside the sandbox, with the standard library alone: a program, then its tests.

It reports the job's password only after the last test, so a program that exits early cannot pass.
"""

import marshal
import os
import sys
from typing import Any

NOBODY = 65534


def _run_tests(source: str, entry_point: str, calls_check: bool, names: dict[str, Any]) -> None:
    """Plain assertions, HumanEval's `check(candidate)`, `test_…` functions and unittest cases."""
    if "unittest" in source:
        import unittest

        vars(unittest)["main"] = lambda *arguments, **options: None  # It would exit; the cases are run below.
    before = dict(names)
    names["__name__"] = "__main__"
    exec(compile(source, "tests", "exec", dont_inherit=True), names)
    if calls_check:
        names["check"](before[entry_point] if entry_point in before else eval(entry_point, before))
    for name, value in [(name, value) for name, value in names.items() if before.get(name) is not value]:
        if name.startswith("test") and hasattr(value, "__code__") and not value.__code__.co_argcount:
            value()
        elif "unittest" in source and isinstance(value, type) and issubclass(value, unittest.TestCase):
            result = unittest.defaultTestLoader.loadTestsFromTestCase(value).run(unittest.TestResult())
            for case, _trace in (*result.errors, *result.failures):
                raise AssertionError(str(case))


def main() -> None:
    if not os.getuid():  # Limits on threads do not bind root.
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    password, parts, tests, entry_point, calls_check = marshal.loads(sys.stdin.buffer.read())
    report, nowhere, write, leave = os.dup(1), os.open(os.devnull, os.O_RDWR), os.write, os._exit
    for stream in range(3):
        os.dup2(nowhere, stream)
    module = sys.modules["solution"] = type(sys)("solution")
    if any("random" in source for source in (*parts, tests)):
        __import__("random").seed(0)  # Tests that draw their cases give the same verdict each time.
    write(report, b"started\n")
    try:
        for part in parts:
            exec(compile(part, "solution", "exec", dont_inherit=True), vars(module))
        _run_tests(tests, entry_point, calls_check, vars(module))
    except BaseException as error:
        write(report, f"{type(error).__name__}: {error}"[:300].encode(errors="replace"))
    else:
        write(report, password.encode())
    leave(0)


if __name__ == "__main__":
    main()
