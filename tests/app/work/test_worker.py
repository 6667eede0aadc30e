import os
import time

import pytest

from app.work.worker import Crashed
from engines.errors import InputError
from engines.i18n import _, using_language


def count_then_hang():
    yield from (1, 2)
    time.sleep(60)


def refuse():
    raise InputError(_("A reason is needed."))


def test_a_hang_is_ended_after_what_came_before_it(worker):
    first_child, received = worker.call(os.getpid), []
    with pytest.raises(Crashed, match="no sign of life"):
        for values in worker.stream(count_then_hang, patience=3):
            received += values
    assert received == [1, 2]
    assert worker.call(os.getpid) not in (first_child, os.getpid())


def test_an_input_error_arrives_in_the_callers_language(worker):
    with using_language("zh"), pytest.raises(InputError, match="请填写理由"):
        worker.call(refuse)
