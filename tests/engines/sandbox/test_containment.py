"""Each program is bounded by itself, so that it is harmless even if the sandbox fails."""

import socket
import time

import pytest

from engines.sandbox.running import Execution, Limits, Program, run_program
from tests.support.sandbox import needs_sandbox

pytestmark = needs_sandbox


def run(source, tests="assert True", seconds=5):
    return run_program(Program((source,), tests), Limits(seconds, 256))


def test_a_loop_and_a_sleep_are_ended():
    start = time.monotonic()
    assert run("import time\nwhile time.process_time() < 20: pass", seconds=1).outcome == "timed_out"
    assert run("import time\ntime.sleep(60)", seconds=1).outcome == "timed_out"
    assert time.monotonic() - start < 30


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("import os\nfor _ in range(20):\n    if not os.fork(): os._exit(0)", "PermissionError"),
        ("import subprocess, sys\nsubprocess.run([sys.executable, '-c', ''])", "PermissionError"),
        ("kept = [bytearray(10 << 20) for _ in range(60)]", "MemoryError"),
        ("import os\nos.memfd_create('more')", "PermissionError"),
        (
            "import tempfile\nfiles = [tempfile.TemporaryFile() for _ in range(40)]\n"
            "for file in files: file.write(bytes(1 << 20))",
            "No space",
        ),
        ("import os\nopen(os.__file__, 'a')", "Error"),
        (
            "import threading, time\nthreading.stack_size(1 << 16)\n"
            "for _ in range(200): threading.Thread(target=time.sleep, args=[3], daemon=True).start()",
            "can't start new thread",
        ),
    ],
    ids=["fork", "spawn", "memory", "shared memory", "disk", "library", "threads"],
)
def test_resources_are_limited(source, fault):
    execution = run(source)
    assert execution.outcome == "failed"
    assert fault in execution.fault


def test_a_socket_reaches_nothing():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        assert run(f"import socket\nsocket.create_connection({listener.getsockname()}, 2)").outcome == "failed"
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_users_files_and_environment_are_not_there(tmp_path, monkeypatch):
    monkeypatch.setenv("HENGJIAN_API_KEY", "secret")
    tests = f"assert not any(map(os.path.exists, {[str(tmp_path), __file__, '/etc/passwd', '/proc/1']}))\n"
    assert run("import os", tests + "assert 'HENGJIAN_API_KEY' not in os.environ and os.getuid()") == Execution(
        "passed"
    )


def test_output_is_thrown_away_and_a_few_threads_and_files_are_allowed():
    source = (
        "import threading\nthreading.Thread(target=int).start()\nopen('f', 'w').write('x')\nprint('x' * (40 << 20))"
    )
    assert run(source) == Execution("passed")


@pytest.mark.parametrize(
    "leave", ["sys.exit(0)", "os._exit(0)", "print('passed'); os.write(3, b'passed'); os._exit(0)"]
)
def test_leaving_early_is_no_pass(leave):
    assert run(f"import os, sys\n{leave}").outcome == "failed"
    assert run(f"import os, sys\ndef f():\n    {leave}", "assert f() == 1").outcome == "failed"


@pytest.mark.parametrize(
    "tests",
    [
        "def test_one():\n    assert f() == 1",
        "if __name__ == '__main__':\n    assert f() == 1",
        "import unittest\nclass T(unittest.TestCase):\n    def test(self): self.assertEqual(f(), 1)\nunittest.main()",
    ],
)
def test_tests_are_really_called(tests):
    assert [run(f"def f(): return {value}", tests).outcome for value in (1, 2)] == ["passed", "failed"]
