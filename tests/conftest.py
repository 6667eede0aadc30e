import multiprocessing
import os

import pytest
from hypothesis import settings

from app.record.workspace import Workspace
from app.work.worker import Worker
from engines.i18n import set_language
from tests.support.chat_server import ChatServer

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_settings(tmp_path, monkeypatch):
    """No test sees the user's models, keys or language, or leaves a worker behind."""
    monkeypatch.setenv("HENGJIAN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HENGJIAN_LANGUAGE", "en")
    monkeypatch.setenv("HENGJIAN_OPERATOR", "tester")
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.delenv("HENGJIAN_API_KEY", raising=False)
    set_language("en")
    yield
    assert not multiprocessing.active_children()


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "workspace", "tester") as opened:
        yield opened


@pytest.fixture
def worker():
    with Worker() as started:
        yield started


@pytest.fixture
def server():
    with ChatServer() as running:
        yield running
