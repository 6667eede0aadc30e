"""The far side of a worker: a process that runs functions on request, and never outlives its parent."""

import logging
import os
import pickle
import queue
import signal
import threading
from collections.abc import Iterator
from multiprocessing.connection import Connection
from typing import Any

from engines.errors import InputError, explain
from engines.i18n import set_language

PAUSE, RESUME = b"pause", b"resume"


def serve(orders: "Connection[Any, Any]", events: "Connection[Any, Any]") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    if os.name == "posix":
        os.dup2(2, 1)  # A library's chatter must not spoil the parent's JSON.
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    may_go_on = threading.Event()
    may_go_on.set()

    def listen() -> None:
        try:
            while True:
                order = orders.recv_bytes()
                if order == PAUSE:
                    may_go_on.clear()
                elif order == RESUME:
                    may_go_on.set()
                else:
                    calls.put(order)
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            language, function, arguments = pickle.loads(calls.get())
            set_language(language)
            outcome = function(*arguments)
            if isinstance(outcome, Iterator):
                for value in outcome:
                    events.send(("value", value))
                    may_go_on.wait()
                outcome = None
            events.send(("end", outcome))
        except BrokenPipeError:
            os._exit(0)
        except (InputError, OSError) as error:
            events.send(("input error", explain(error)))
        except Exception as error:
            logging.getLogger("hengjian").debug("A worker's job failed", exc_info=True)
            events.send(("error", explain(error)))
